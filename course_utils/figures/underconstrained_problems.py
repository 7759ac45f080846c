"""Figures for lesson 07: underconstrained problems."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from course_utils.explorer import explore, list_slider, log_slider, picture, slider, toggle
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import (
    DESCENT,
    FAINT,
    GREY,
    INK,
    L2,
    TRAINING,
    TRUTH,
    UNREGULARIZED,
    VALIDATION,
)
from course_utils.explorer.text import number
from course_utils.figures import marks
from course_utils.models.problem import Array


def perfect_fits(predictions: Array, y: Array, m: int) -> None:
    """`predictions` (runs, patients) aim at `y`. The first `m` patients were trained on."""

    @picture
    def perfect_fits(fig: Figure) -> str:
        left, right = fig.subplots(1, 2, sharey=True)
        patients = np.arange(1, len(y) + 1)
        left.set(title="Every run fits the training patients…", ylabel="disease progression")
        right.set_title("…and they disagree about new ones")
        for ax, shown in ((left, slice(m)), (right, slice(m, None))):
            ax.set(xlabel="patient", xticks=patients[shown])
            ax.plot(patients[shown], predictions[:, shown].T, "o-", color=UNREGULARIZED.color,
                    linewidth=1, markersize=5, alpha=0.7)  # fmt: skip
            ax.plot(patients[shown], y[shown], **TRUTH.point)
        marks.key(left, {f"{len(predictions)} runs": UNREGULARIZED.color, "✖ what happened": INK})

        miss = np.abs(predictions - y)[:, :m].max()
        widest = m + int(np.ptp(predictions[:, m:], axis=0).argmax())
        low, high = (number(round(end(predictions[:, widest]))) for end in (np.min, np.max))
        return (
            f"The largest miss on a training patient is {miss:.2f}. "
            f"For patient {patients[widest]}, the predictions run from {low} to {high}."
        )


def valley(
    ridge_by_axes: Callable[[Array, Array, float], Array],
    descend: Callable[..., Array],
    X: Array,
    y: Array,
) -> None:
    """One row `X` (1, 2) and its target `y` (1,). `descend` takes many starts and α's at once."""
    strength = log_slider(0.02, 20, stops=31, start=2, label="α")
    place = slider(-3, 4.5, step=0.25, start=-2.5, label="start w₁")
    shortest = ridge_by_axes(X, y, 0)
    path = np.array([ridge_by_axes(X, y, alpha) for alpha in strength.values])
    across = X[0] / np.linalg.norm(X[0])
    along = np.array([across[1], -across[0]])

    alphas = np.array([0, *strength.values])[:, None, None]
    snapshots = [np.array([[(w1, 0.0) for w1 in place.values]] * len(alphas))]
    for steps in np.geomspace(1, 3000, 40).astype(int):  # single steps while the run still turns
        snapshots.append(descend(snapshots[-1], X, y, epsilon=0.04, tau=steps, alpha=alphas))
    runs = np.array(snapshots)

    @explore(
        alpha=strength,
        start=place,
        decay=toggle(label="descend with decay"),
        presets={
            "ridge almost exact": {"alpha": 0.02},
            "start from zero": {"start": 0},
            "decay finds ridge": {"decay": True},
        },
    )
    def valley(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1.75, 1))
        marks.weight_plane(left, (-3.8, 5.4), (-2.4, 4.1))
        left.set_title("Ridge's path ends at the shortest exact fit")
        floor = shortest + np.outer([-12, 12], along)
        contours = [floor + step * across for step in np.arange(-6, 5, 0.75)]
        marks.lines(left, contours, color=FAINT, linewidth=0.7, zorder=0.5)
        left.plot(*floor.T, **UNREGULARIZED.line)
        slope = np.degrees(np.arctan2(along[1], along[0]))
        marks.label(left, shortest + 2.7 * along + 0.5 * across, "exact fits", UNREGULARIZED.color,
                    rotation=slope, weight="bold")  # fmt: skip
        marks.area(left, np.linalg.norm(shortest) * marks.UNIT_CIRCLE, L2.color, 0.06, edge=0.6)
        left.plot(*np.transpose([(0, 0), *path[::-1]]), **L2.line)
        left.plot(*shortest, **UNREGULARIZED.point)
        marks.label(left, shortest, "X⁺y", UNREGULARIZED.color, (7, 5), fontsize=15, weight="bold")
        marks.key(left, {"● ridge": L2.color, "▲ descent": DESCENT.color}, "upper right")

        distances = np.linspace(-4.5, 4.5, 121)
        right.set(xlim=(-4.5, 4.5), ylim=(-0.6, 4), title="The penalty bends the floor")
        right.set(xlabel="distance along the valley", ylabel="rise above the lowest point")
        right.locator_params(integer=True, nbins=5)
        right.plot(distances, np.zeros_like(distances), **UNREGULARIZED.line)
        marks.label(right, (0, 0), "no penalty: level", UNREGULARIZED.color, (0, -11))

        def frame(alpha: float, start: float, decay: bool) -> str:
            stop = strength.values.index(alpha)
            run = runs[:, stop + 1 if decay else 0, place.values.index(start)]
            left.plot(*run.T, **DESCENT.line, marker="o", markevery=[0], markerfacecolor="white")
            left.plot(*run[-1], **{**DESCENT.point, "markersize": 15})
            left.plot(*path[stop], **{**L2.point, "markersize": 9})
            right.plot(distances, alpha * distances**2 / 2, **L2.line)
            right.plot(run[-1] @ along, 0, **{**DESCENT.point, "markersize": 15})
            return (
                f"Ridge picks {_pair(path[stop])}. From {_pair(run[0])}, descent "
                f"{'with' if decay else 'without'} decay ends at {_pair(run[-1])}."
            )

        return frame


def endless_growth(
    logistic_step: Callable[..., tuple[Array, Array]], X: Array, y: Array, epsilon: float
) -> None:
    """Irises `X` (m, 2) with labels `y` of ±1. `logistic_step` takes one run for each α at once."""
    steps = log_slider(1, 10_000, stops=49, whole=True, start=1000, label="τ")
    strength = log_slider(1e-3, 1, stops=31, start=0.02, label="α")
    taus, alphas = np.array(steps.values), np.array([0, *strength.values])[:, None]
    w, b = np.zeros((len(alphas), 2)), np.zeros((len(alphas), 1))
    snapshots = []
    for more in np.diff(taus, prepend=0):
        for _ in range(more):
            w, b = logistic_step(w, b, X, y, epsilon, alphas)
        snapshots.append(np.hstack([w, b]))
    fits = np.array(snapshots)
    lengths = np.linalg.norm(fits[..., :2], axis=-1)

    @explore(
        tau=steps,
        alpha=strength,
        presets={
            "still together": {"tau": 3},
            "far apart": {"tau": 10_000},
            "weaker penalty": {"tau": 10_000, "alpha": 1e-3},
        },
    )
    def endless_growth(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2)
        left.set(xlim=(-2.6, 3), ylim=(-2.2, 2.2), title="The band of doubt keeps narrowing…")
        left.set(xlabel="sepal width (scaled)", ylabel="petal length (scaled)")
        left.locator_params(integer=True, nbins=6)
        left.plot(*X[y > 0].T, "o", color=INK, markersize=4.5)
        left.plot(*X[y < 0].T, "o", color=INK, markersize=4.5, markerfacecolor="white")
        marks.label(left, (-2.5, 1.95), "versicolor, y = +1", offset=(1, 0))
        marks.label(left, (2.9, -1.95), "setosa, y = −1", offset=(-1, 0))

        marks.log_axis(right, ticks=[1, 10, 100, 1000, 10_000])
        right.set(xlim=(0.8, 50_000), ylim=(0, 12.5), title="…because ‖w‖ keeps growing")
        right.set(xlabel="steps τ", ylabel="length ‖w‖")
        right.plot(taus, lengths[:, 0], **UNREGULARIZED.line)
        onward = {"arrowstyle": "-|>", "color": UNREGULARIZED.color, "linewidth": 2}
        trend = (lengths[-1, 0] - lengths[-2, 0]) / np.log(taus[-1] / taus[-2])
        tip = (4 * taus[-1], lengths[-1, 0] + trend * np.log(4))
        right.annotate("", tip, (taus[-1], lengths[-1, 0]), arrowprops=onward)
        marks.key(right, {"no penalty": UNREGULARIZED.color, "with the penalty": L2.color})

        def frame(tau: int, alpha: float) -> str:
            now, run = steps.values.index(tau), 1 + strength.values.index(alpha)
            right.plot(taus, lengths[:, run], **L2.line)
            for role, column in ((L2, run), (UNREGULARIZED, 0)):
                fit = fits[now, column]
                sure = np.log(9)  # the score at which the model says 90%
                band = np.vstack([_level(fit, -sure), _level(fit, sure)[::-1]])
                marks.area(left, band, role.color, opacity=0.14 if column else 0.25)
                marks.lines(left, [_level(fit, 0)], **role.line, linewidth=2)
                right.plot(tau, lengths[now, column], **role.point)
            right_side = np.sum(y * (X @ fits[now, 0, :2] + fits[now, 0, 2]) > 0)
            return (
                f"With no penalty, {right_side} of {len(y)} flowers are right "
                f"and ‖w‖ = {lengths[now, 0]:.2f}. "
                f"With the penalty, ‖w‖ = {lengths[now, run]:.2f}."
            )

        return frame


def double_descent(
    errors: Array, tuned: Array, flattest: Array, widths: Sequence[int], alphas: Array
) -> None:
    """Medians over studies, from `errors` (3, studies, widths, alphas), where `alphas[0]` is 0.

    The three errors are training, validation and test. `tuned` is the test error at the chosen α
    and `flattest` the smallest non-zero curvature, both (studies, widths).
    """
    strength = list_slider([float(f"{a:.2g}") for a in alphas[1:]], start=1e-5, label="α")
    training = np.median(errors[0, :, :, 0], axis=0)
    low, test, high = np.percentile(errors[2], [10, 50, 90], axis=0)
    peak, top = int(test[:, 0].argmax()), 1.6

    @explore(
        alpha=strength,
        show_tuned=toggle(start=True, label="show tuned α"),
        presets={
            "α too small": {"alpha": strength.values[0]},
            "peak gone": {"alpha": 1e-3},
            "α too large": {"alpha": strength.values[-1]},
        },
    )
    def double_descent(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1.45, 1))
        for ax in (left, right):
            marks.log_axis(ax, ticks=[1, 10, widths[peak], 1000])
            ax.set(xlim=(widths[0], widths[-1]), xlabel="width d")
            ax.axvline(widths[peak], color=FAINT, linewidth=1, zorder=0)

        left.set(ylim=(-0.04, top), ylabel="test error (mean squared)", yticks=[0, 0.5, 1, 1.5])
        left.set_title("The error peaks where the fit becomes exact…")
        _spread(left, widths, low[:, 0], high[:, 0], UNREGULARIZED.color)
        left.plot(widths, test[:, 0], **UNREGULARIZED.line)
        left.plot(widths, training, **TRAINING.line)
        marks.label(left, (widths[-1], 0), "training error", TRAINING.color, (-2, 4))
        if test[peak, 0] > top:
            height = f"median {number(test[peak, 0], 2)} ↑"
            marks.label(left, (widths[peak], top), height, UNREGULARIZED.color, (-20, -2))
        names = {"pseudo-inverse": UNREGULARIZED, "your α": L2, "tuned α": VALIDATION}
        marks.key(left, {name: role.color for name, role in names.items()}, "upper right")

        marks.log_axis(right, "y", ticks=[1e-8, 1e-6, 1e-4, 0.01, 1])
        right.set(ylim=(3e-10, 3), ylabel="smallest non-zero λ", title="…on a nearly flat axis")
        fewest, middle, most = np.percentile(flattest, [10, 50, 90], axis=0)
        _spread(right, widths, fewest, most, GREY)
        right.plot(widths, middle, color=INK)
        marks.label(right, (1.1, 5e-10), "axes below α\nlose over half", L2.color, (1, 1), size=11)
        best = np.median(tuned, axis=0)

        def frame(alpha: float, show_tuned: bool) -> str:
            stop = 1 + strength.values.index(alpha)
            spread = np.column_stack([[*widths, *widths[::-1]], [*low[:, stop], *high[::-1, stop]]])
            marks.area(left, spread, L2.color, opacity=0.13)
            left.plot(widths, test[:, stop], **L2.line)
            ends = (widths[0], widths[-1])
            below = [(ends[0], 1e-12), (ends[0], alpha), (ends[1], alpha), (ends[1], 1e-12)]
            marks.area(right, below, L2.color, opacity=0.08)
            right.plot(ends, [alpha, alpha], **L2.line)
            sentence = (
                f"At d = {widths[peak]} the median test error is {number(test[peak, 0], 2)} for "
                f"the pseudo-inverse and {number(test[peak, stop], 2)} with your α."
            )
            if not show_tuned:
                return sentence
            left.plot(widths, best, **VALIDATION.line, marker="s", markersize=5, markevery=3)
            return f"{sentence} With α tuned on the validation images it is {best[peak]:.2f}."

        return frame


def _level(fit: Array, score: float) -> Array:
    """Two far-apart points on the line where xᵀw + b equals `score`, for `fit` = (w₁, w₂, b)."""
    w, length = fit[:2], np.linalg.norm(fit[:2])
    return (score - fit[2]) * w / length**2 + np.outer([-9, 9], [w[1], -w[0]]) / length


def _spread(ax: Axes, widths: Sequence[int], low: Array, high: Array, color: str) -> None:
    ax.fill_between(widths, low, high, color=color, alpha=0.18, linewidth=0)


def _pair(w: Array) -> str:
    return f"({', '.join(number(round(float(value), 2)) for value in w)})"
