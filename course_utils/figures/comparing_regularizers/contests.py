"""Contests between methods: test errors split by split, and gaps to L2 with their intervals."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from course_utils.explorer import dropdown, explore, list_slider, slider
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import FAINT, GREY, INK, L1, L2, WASH
from course_utils.explorer.text import number
from course_utils.figures import marks
from course_utils.figures.comparing_regularizers.roles import ROLES
from course_utils.models.problem import Array

# From two methods' errors, seeds first, to the mean gap and its margin, both in percent.
Gap = Callable[..., tuple[Array, Array]]

SQUARE = 0.47 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def many_splits(errors: Array, methods: Sequence[str], gap: Gap) -> None:
    """`errors` is (splits, methods). `gap(errors, rival, paired)` compares with a rival."""
    rows, rival = np.arange(len(methods)), methods.index("L2")
    winners = errors.argmin(axis=1)

    @explore(splits=slider(3, len(errors), step=1, start=len(errors), label="splits"))
    def many_splits(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, sharey=True)
        _method_rows(left, methods)
        left.set(title="Each split crowns its own winner", xlabel="test error (mean squared)")
        left.set(xlim=(2750, 5250), xticks=[3000, 4000, 5000])
        left.xaxis.set_major_formatter("{x:,.0f}")
        right.set(title="Pairing shows the real gaps", xlim=(-13, 36))
        _gap_axis(right, [-10, 0, 10, 20, 30])
        key = "thin bars: paired\nwide bars: unpaired"
        marks.label(right, (36, rival), key, GREY, (-1, 0), True, fontsize=11)

        def frame(splits: int) -> str:
            seen, won = errors[:splits], winners[:splits]
            paths = [np.column_stack([split, rows]) for split in seen]
            marks.lines(left, paths[:-1], color=FAINT, linewidth=0.9)
            marks.lines(left, paths[-1:], color=INK, linewidth=1.6)
            for row in np.unique(won):
                best = seen[won == row, row]
                left.plot(best, np.full_like(best, row), **ROLES[methods[row]].point)
            mean, loose = gap(seen, seen[:, [rival]], paired=False)
            _, margin = gap(seen, seen[:, [rival]], paired=True)
            wide = np.delete(_bars(mean, loose), rival, axis=0)
            marks.lines(right, wide, color=FAINT, alpha=0.55, linewidth=14)
            _intervals(right, methods, mean, margin)
            return (
                f"{len(set(won))} of the {len(methods)} methods have won a split. "
                f"{_verdict(methods, mean, margin)}"
            )

        return frame


def who_wins_where(
    errors: Array,
    methods: Sequence[str],
    gap: Gap,
    sizes: Sequence[int],
    sigmas: Sequence[float],
    useful: Sequence[int],
) -> None:
    """`errors` is (seeds, methods, sizes, sigmas, useful)."""
    means, margins = gap(errors, errors[:, [methods.index("L2")]])
    lasso = methods.index("L1")
    sides = np.sign(means[lasso]) * (np.abs(means[lasso]) > margins[lasso])
    shades = {-1: (L1.color, 0.2), 0: (WASH, 1.0), 1: (L2.color, 0.2)}
    leaders = means.argmin(axis=0)
    cells = np.array([(j, i) for i in range(len(sigmas)) for j in range(len(useful))])

    @explore(
        inputs=list_slider(useful, start=useful[1], label="useful inputs"),
        m=list_slider(sizes, start=sizes[0], label="rows m"),
        sigma=dropdown(sigmas, start=sigmas[1], label="noise σ"),
        presets={
            "the bet pays": {"inputs": useful[0], "sigma": sigmas[0]},
            "the bet fails": {"inputs": useful[-1], "sigma": sigmas[0]},
            "rows to spare": {"m": sizes[-1]},
        },
    )
    def who_wins_where(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1, 1.1))
        left.set(title="The truth picks the family", ylabel="noise σ")
        left.set(xlabel=f"useful inputs, of {useful[-1]}", xlim=(-0.5, len(useful) - 0.5))
        left.set_xticks(range(len(useful)), map(str, useful))
        left.set_yticks(range(len(sigmas)), map(number, sigmas))
        left.set_ylim(-0.5, len(sigmas) - 0.05)
        left.spines[:].set_visible(False)
        left.tick_params(length=0)
        keys = (
            ("L1 beats L2", L1.color, 0.35),
            ("unclear", GREY, 2),
            ("L2 beats L1", L2.color, 3.65),
        )
        for text, color, x in keys:
            marks.label(left, (x, len(sigmas) - 0.28), text, color, fontsize=11, weight="bold")
        _method_rows(right, methods)
        right.set_xscale("asinh", linear_width=6)
        right.set(title="The framed square, in full", xlim=(-80, 320))
        _gap_axis(right, [-50, -10, 0, 10, 50, 200])

        def frame(inputs: int, m: int, sigma: float) -> str:
            size, i, j = sizes.index(m), sigmas.index(sigma), useful.index(inputs)
            colors = [shades[side] for side in sides[size].ravel()]
            squares = PolyCollection(list(cells[:, None] + SQUARE), facecolors=colors)
            left.add_collection(squares, autolim=False)
            for row in np.unique(leaders[size]):
                led = cells[leaders[size].ravel() == row]
                left.plot(*led.T, **{**ROLES[methods[row]].point, "markersize": 14})
            marks.area(left, SQUARE + np.array([j, i]), INK, opacity=0, edge=2.5)
            mean, margin = means[:, size, i, j], margins[:, size, i, j]
            _intervals(right, methods, mean, margin)
            return f"Lowest mean: {methods[leaders[size, i, j]]}. {_verdict(methods, mean, margin)}"

        return frame


def _method_rows(ax: Axes, methods: Sequence[str]) -> None:
    ax.set_yticks(range(len(methods)), methods, fontsize=12, weight="bold")
    ax.set_ylim(len(methods) - 0.5, -0.5)
    for label, name in zip(ax.get_yticklabels(), methods, strict=True):
        label.set_color(ROLES[name].color)


def _gap_axis(ax: Axes, ticks: Sequence[int]) -> None:
    ax.set_xticks(ticks, [f"{'+' * (tick > 0)}{number(tick)}%" for tick in ticks])
    ax.set_xlabel("test error against L2 (← better)")
    ax.minorticks_off()
    ax.grid(axis="y", color=WASH, linewidth=1)
    ax.set_axisbelow(True)
    ax.axvline(0, color=L2.color, linewidth=1.2, zorder=2.2)


def _bars(mean: Array, margin: Array) -> Array:
    ends = mean[:, None] + margin[:, None] * [-1, 1]
    return np.stack([ends, np.indices(ends.shape)[0]], axis=-1)


def _intervals(ax: Axes, methods: Sequence[str], mean: Array, margin: Array) -> None:
    colors = [ROLES[name].color for name in methods]
    marks.lines(ax, _bars(mean, margin), colors=colors, linewidth=3, zorder=3)
    for row, name in enumerate(methods):
        # No white edge, which would hide a short interval.
        point = ROLES[name].point
        ax.plot(mean[row], row, **{**point, "markersize": 0.8 * point["markersize"], "mew": 0})


def _verdict(methods: Sequence[str], mean: Array, margin: Array) -> str:
    better, worse = (
        ", ".join(np.array(methods)[clear]) or "none" for clear in (mean < -margin, mean > margin)
    )
    return f"Clearly better than L2: {better}. Clearly worse: {worse}."
