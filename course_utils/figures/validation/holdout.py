"""One validation set: why it is needed, and how large to make it."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from course_utils.explorer import explore, list_slider, picture, progress, slider
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import GREY, L2, TRAINING, TRUTH, VALIDATION, WASH
from course_utils.explorer.text import number
from course_utils.figures import marks
from course_utils.models.problem import Array

Points = tuple[Array, Array]

ALPHA_AXIS = "penalty strength α"
SIZES = (3, 6, 9, 12, 18, 24, 30, 36, 42, 48)


def training_favourite(
    training: Points, target: Points, fits: Array, alphas: Array, E_in: Array, E_out: Array
) -> None:
    """`fits` (points, n) are the curves at the target's x, one for each of n `alphas`."""

    @picture
    def training_favourite(fig: Figure) -> str:
        favourite, best = np.argmin(E_in), np.argmin(E_out)
        titles = ("The training error picks this fit…", "…and rejects this one")
        panels = fig.subplots(1, 2, sharey=True)
        for ax, stop, title in zip(panels, (favourite, best), titles, strict=True):
            _curve_axes(ax, training, target, title)
            ax.plot(target[0], fits[:, stop], **L2.line)
            scores = {
                f"fit at α = {number(alphas[stop], 2)}": L2.color,
                f"training error {number(E_in[stop], 2)}": TRAINING.color,
                f"true error {number(E_out[stop], 2)}": TRUTH.color,
            }
            marks.key(ax, scores, "upper center")
            ax.label_outer()
        return (
            f"The left fit is closer to the {len(training[0])} training points, but on new points "
            f"its error is {E_out[favourite] / E_out[best]:.1f} times the right one's. "
            "The dashed curve is the target."
        )


def three_errors(
    training: Points,
    target: Points,
    fits: Array,
    alphas: Array,
    E_in: Array,
    E_out: Array,
    validate: Callable[[int], tuple[Array, Array, Array]],
) -> None:
    """`validate(draw)` gives one validation set's x and y, and its error at each α."""
    control = list_slider(alphas, start=alphas[len(alphas) // 4], label="α")
    draws = slider(1, 12, step=1, start=1, label="validation set")
    validation = {draw: validate(draw) for draw in draws.values}

    def choice_of(draw: int) -> dict[str, float]:
        return {"draw": draw, "alpha": alphas[np.argmin(validation[draw][2])]}

    @explore(
        alpha=control,
        draw=draws,
        presets={
            "a good pick": choice_of(1),
            "misses the swings": choice_of(3),
            "shrinks too hard": choice_of(4),
        },
    )
    def three_errors(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2)
        _curve_axes(left, training, target, "The fit never sees the squares…")
        marks.key(left, {"fit": L2.color, "target": TRUTH.color}, "upper center")
        marks.log_axis(right, ticks=[1e-8, 1e-4, 1])
        right.set(xlim=(alphas[0] / 2, alphas[-1] * 2), ylim=(-0.02, 0.85))
        right.set(xlabel=ALPHA_AXIS, ylabel="mean squared error")
        right.set_title("…so their error tracks the truth")
        right.fill_between(alphas, E_in, E_out, color=WASH)
        right.plot(alphas, E_in, **TRAINING.line, linewidth=3)
        right.plot(alphas, E_out, **TRUTH.line)
        gap = (alphas[1], 0.7 * E_in[1] + 0.3 * E_out[1])
        marks.label(right, gap, "overfit\npenalty", GREY, (1, 0))
        roles = {"true": TRUTH, "validation": VALIDATION, "training": TRAINING}
        marks.key(right, {name: role.color for name, role in roles.items()}, "upper center")

        def frame(alpha: float, draw: int) -> str:
            stop, (x, y, E_val) = control.values.index(alpha), validation[draw]
            left.plot(target[0], fits[:, stop], **L2.line)
            left.plot(x, y, **{**VALIDATION.point, "markersize": 8})
            marks.cursor(right, alpha)
            right.plot(alphas, E_val, **VALIDATION.line)
            for role, errors in ((TRAINING, E_in), (TRUTH, E_out), (VALIDATION, E_val)):
                right.plot(alpha, errors[stop], **role.point)
            return (
                f"Training error {number(E_in[stop], 2)}, validation {number(E_val[stop], 2)}, "
                f"true {number(E_out[stop], 2)}. This validation set picks α = "
                f"{number(alphas[np.argmin(E_val)], 2)}; "
                f"the true error is lowest at {number(alphas[np.argmin(E_out)], 2)}."
            )

        return frame


def size_trade(
    hold_out: Callable[[Array, int], tuple[Array, Array]],
    clinics: Sequence[Array],
    alphas: Array,
) -> None:
    """`hold_out(rows, size)` gives one clinic's validation and true errors at each α."""
    m = len(clinics[0])
    control = list_slider(SIZES, start=m // 5, label="rows held out")
    sizes, middle = np.array(control.values), len(alphas) // 2
    choices, error_bars, true_errors = [], [], []
    for size in progress(control.values, "Splitting every clinic"):
        E_val, E_out = np.stack([hold_out(rows, size) for rows in clinics], axis=1)
        chosen = E_val.argmin(axis=1)
        choices.append(alphas[chosen])
        error_bars.append(np.std(E_val[:, middle] / E_out[:, middle]))
        true_errors.append(E_out[np.arange(len(clinics)), chosen].mean())
    decades = np.log10(alphas[[0, -1]])
    # Half a decade to a bin, placed so that no α lies on an edge.
    edges = np.logspace(decades[0] - 0.3, decades[1] + 0.2, round(2 * np.ptp(decades)) + 2)

    @explore(size=control, presets={"three witnesses": {"size": 3}, "starved fit": {"size": 48}})
    def size_trade(fig: Figure) -> DrawFrame:
        votes, bars, cost = fig.subplots(1, 3)
        marks.log_axis(votes, ticks=[0.001, 0.1, 10])
        votes.set(xlim=edges[[0, -1]], ylim=(0, 0.55), title="The choices gather,")
        votes.set(xlabel="chosen α", ylabel="share of clinics")
        bars.set(title="the score steadies,", ylim=(0, 0.9), ylabel="error bar ÷ true error")
        law = np.mean(error_bars * np.sqrt(sizes)) / np.sqrt(sizes)
        bars.plot(sizes, law, color=GREY, linewidth=1.5)
        bars.plot(sizes, error_bars, "s", color=VALIDATION.color, markersize=5)
        marks.key(bars, {"measured": VALIDATION.color, "∝ 1/√size": GREY}, "upper right")
        cost.set(title="but the fit starves", ylabel="true error of the chosen fit")
        cost.plot(sizes, true_errors, **TRUTH.line)
        cost.locator_params(axis="y", nbins=5)
        for ax in (votes, bars):
            ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        for ax in (bars, cost):
            ax.set(xlim=(0, sizes[-1] + 3), xlabel=f"rows held out, of {m}")
            ax.set_xticks(range(0, m, m // 5))

        def frame(size: int) -> str:
            stop = control.values.index(size)
            shares = np.histogram(choices[stop], edges)[0] / len(clinics)
            outline = np.column_stack([np.repeat(edges, 2), np.pad(np.repeat(shares, 2), 1)])
            marks.area(votes, outline, VALIDATION.color, opacity=0.55, edge=2)
            for ax, role, curve in ((bars, VALIDATION, error_bars), (cost, TRUTH, true_errors)):
                marks.cursor(ax, size)
                ax.plot(size, curve[stop], **{**role.point, "markersize": 12})
            low, high = np.quantile(choices[stop], [0.1, 0.9], method="nearest")
            return (
                f"{size} rows judge and {m - size} train. The middle 80% of clinics choose α from "
                f"{number(low, 2)} to {number(high, 2)}. The error bar is ±{error_bars[stop]:.0%}, "
                f"and the chosen fits' true error averages {true_errors[stop]:,.0f}."
            )

        return frame


def _curve_axes(ax: Axes, training: Points, target: Points, title: str) -> None:
    ax.set(title=title, xlim=(-1.05, 1.05), ylim=(-1.9, 2.7), xlabel="x", ylabel="y")
    ax.set_xticks([-1, 0, 1])
    ax.plot(*target, **TRUTH.line, linewidth=1.6)
    ax.plot(*training, **TRAINING.point)
