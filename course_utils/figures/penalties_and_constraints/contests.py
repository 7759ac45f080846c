"""Lesson 03's comparisons over many data sets."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from course_utils.explorer import explore, list_slider, picture, toggle
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import GREY, INK, L2, WASH
from course_utils.explorer.text import number
from course_utils.figures import marks
from course_utils.models.problem import Array


def two_prices(prices: Sequence[float], errors: Array) -> None:
    """`errors` (splits, n, n): the measurements' price picks the row, the products' the column."""
    mean, places = errors.mean(axis=0), np.arange(len(prices))
    one = int(np.diag(mean).argmin())
    row, column = divmod(int(mean.argmin()), len(prices))
    shared, separate = errors[:, one, one], errors[:, row, column]

    @picture
    def two_prices(fig: Figure) -> str:
        left, right = fig.subplots(1, 2, width_ratios=(1.9, 1))
        left.pcolormesh(places, places, np.log(mean - 0.9 * mean.min()), cmap="Greys", alpha=0.5)
        left.set(title="One α can search only the diagonal")
        left.set(xlabel="α for the products", ylabel="α for the measurements")
        left.set_xticks(places, map(number, prices))
        left.set_yticks(places, map(number, prices))
        square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2
        marks.lines(left, [square + i for i in places], color=INK, linewidth=1.2)
        marks.lines(left, [square + np.array([column, row])], color=L2.color, linewidth=3.5)
        for (i, j), error in np.ndenumerate(mean):
            weight = "bold" if (i, j) in ((one, one), (row, column)) else "normal"
            marks.label(left, (j, i), f"{error:,.0f}", fontsize=10.5, weight=weight)

        right.plot([shared, separate], "o-", color=L2.color, linewidth=1, markersize=5, alpha=0.6)
        right.set(title="Split by split", xlim=(-0.4, 1.4), ylabel="test error")
        right.set_xticks([0, 1], ["best single α", "best pair"])
        return (
            f"Mean test error is {shared.mean():,.0f} with the best single α and "
            f"{separate.mean():,.0f} with the best pair, which wins on "
            f"{np.sum(separate < shared)} of {len(errors)} splits."
        )


def large_against_small(
    results: Mapping[int, Sequence[Array]], at_best: Callable[[Array, bool], Array]
) -> None:
    """`results[degree]` holds the cut's errors, then the penalty's, each (runs, settings)."""
    degrees = list(results)
    tuned = {
        h: np.array([[at_best(e, h) for e in results[d]] for d in degrees]) for h in (False, True)
    }

    @explore(
        degree=list_slider(degrees, start=10, label="target degree"),
        hindsight=toggle(label="hindsight"),
        presets={"simple target": {"degree": 2}, "with hindsight": {"hindsight": True}},
    )
    def large_against_small(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1, 1.15))
        limits = (0.07, 4)
        for which in "xy":
            marks.log_axis(left, which, ticks=[0.1, 0.3, 1, 3])
        left.set(xlim=limits, ylim=limits, title="Each dot is one data set")
        left.set(xlabel="error of the best cut", ylabel="error of the large model")
        left.fill_between(limits, limits[0], limits, color=WASH)
        marks.label(left, (3.7, 0.078), "large wins", L2.color, (-1, 1), weight="bold")
        marks.label(left, (0.078, 3.7), "small wins", GREY, (1, -1), weight="bold")
        right.set(xlim=(0, degrees[-1] + 1), ylim=(0, 1.03), xticks=range(0, degrees[-1] + 1, 5))
        right.set(title="Large wins when the target is complex")
        right.set(xlabel="degree of the target", ylabel="runs that the large model wins")
        right.set_yticks([0, 0.5, 1], ["0%", "50%", "100%"])
        right.axhline(0.5, color=GREY, linewidth=0.8)

        def frame(degree: int, hindsight: bool) -> str:
            stop, errors = degrees.index(degree), tuned[hindsight]
            small, large = errors[stop]
            for runs, color in ((large < small, L2.color), (large >= small, GREY)):
                shown = np.minimum(errors[stop][:, runs], 0.96 * limits[1])
                left.plot(*shown, "o", color=color, markersize=5.5, alpha=0.7, mew=0)
            wins = np.mean(errors[:, 1] < errors[:, 0], axis=1)
            right.plot(degrees, wins, **L2.line, marker=".")
            right.plot(degree, wins[stop], **L2.point)
            return (
                f"The large model wins {np.sum(large < small)} of {len(small)} runs. Its median "
                f"out-of-sample error is {np.median(large):.2f}, against {np.median(small):.2f}."
            )

        return frame
