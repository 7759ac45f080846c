"""Figures for lesson 13: multitask learning."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from course_utils.explorer import explore, list_slider, picture, slider
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import (
    FAINT,
    GREY,
    INK,
    METHOD,
    TRAINING,
    TRUTH,
    UNREGULARIZED,
    VALIDATION,
    WASH,
)
from course_utils.figures import marks
from course_utils.models.problem import Array

ARMS = {"separate": UNREGULARIZED, "shared": METHOD}
SHARED_POINT = {**METHOD.point, "markersize": 13}
ARM_COLORS = {name: role.color for name, role in ARMS.items()}


def working_alone(training_errors: Array, test_errors: Array, shadows: Array) -> None:
    """An error for each task, and `shadows` (tasks, 2, units) of its units on its true plane."""

    @picture
    def working_alone(fig: Figure) -> str:
        left, right = fig.subplots(1, 2, width_ratios=(1.35, 1))
        tasks = np.arange(1, len(test_errors) + 1)
        left.set(title="Each network fits its own rows…", xticks=tasks, xlabel="task")
        left.set(ylim=(0, 1.3 * test_errors.max()), ylabel="mean squared error")
        left.vlines(tasks, training_errors, test_errors, color=FAINT, linewidth=1.5)
        left.plot(tasks, training_errors, **TRAINING.point)
        left.plot(tasks, test_errors, **VALIDATION.point)
        marks.key(left, {"test": VALIDATION.color, "training": TRAINING.color})

        _true_plane(right, "…but aims off the true plane")
        _spokes(right, shadows, "separate")
        return (
            f"Mean error is {training_errors.mean():.2f} in training and {test_errors.mean():.2f} "
            f"in the test. The units have {_aim(shadows):.0%} of their squared length in the plane."
        )


def architecture() -> None:
    """Three tasks with a first layer each, beside three tasks with one between them."""

    @picture
    def architecture(fig: Figure) -> str:
        left, right = fig.subplots(1, 2)
        left.set_title("Separate: a first layer for each task")
        right.set_title("Shared: one first layer, and a head each")
        places, names = (-3.3, 0.0, 3.3), ("1", "2", "T")
        for ax in (left, right):
            ax.set(xlim=(-5, 5), ylim=(-1, 3.9))
            ax.set_axis_off()
            marks.label(ax, (1.65, 3), "…", GREY, fontsize=16)
            for x, name in zip(places, names, strict=True):
                marks.label(ax, (x, 3), f"task {name}", offset=(0, 14))
        for x in places:
            _draw_network(left, x + np.linspace(-1.1, 1.1, 5), x + np.array([-0.5, 0.5]), [x])
            marks.label(left, (x, 0), "learns from\nm rows", UNREGULARIZED.color, (0, -14))
        _draw_network(right, np.linspace(-2.4, 2.4, 5), np.array([-0.9, 0.9]), places, "shared")
        marks.label(right, (0, 0), "learns from\nall T × m rows", METHOD.color, (0, -14))
        for height, name in ((0, "inputs"), (0.8, "first layer"), (1.6, "units"), (2.3, "heads")):
            marks.label(right, (5, height), name, GREY, ha="right")
        return (
            "On the left each task has its own inputs, two hidden units and output. On the right "
            "every task's rows pass through the same two units, and only the heads are separate."
        )


def pooling(
    guesses: Callable[[float], tuple[Array, Array]],
    pool: Callable[[Array, float], Array],
    terms: Callable[[Array, float], tuple[Array, Array]],
) -> None:
    """`guesses(rho)` is (true, estimated) weights, and `terms(c, rho)` is (bias², variance)."""
    pulls = np.linspace(0, 1, 51)

    @explore(
        c=slider(0, 1, step=0.025, start=0.6, label="pull c"),
        rho=slider(0, 1, step=0.025, start=0.8, label="relatedness ρ"),
        presets={
            "tying breaks even": {"c": 1, "rho": 0.7},
            "tying hurts": {"c": 1, "rho": 0.3},
            "a gentle pull": {"c": 0.3, "rho": 0.3},
        },
    )
    def pooling(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2)
        drawn = np.concatenate([guesses(rho) for rho in np.linspace(0, 1, 11)])[..., :2]
        low, high = drawn.min(axis=(0, 1)), drawn.max(axis=(0, 1))
        left.set(xlim=(low[0] - 0.05, high[0] + 0.05), ylim=(low[1] - 0.05, high[1] + 0.1))
        left.set(title="Pull the estimates together…", xlabel="weight 1", ylabel="weight 2")
        marks.key(left, {"truth": TRUTH.color, **ARM_COLORS})
        right.set(xlim=(-0.03, 1.03), ylim=(0, 1), title="…and trade variance for bias")
        right.set(xlabel="pull c towards the mean", ylabel="expected squared error")
        right.set_xticks([0, 0.5, 1], ["0\nseparate", "0.5", "1\nall one"])
        marks.key(right, {"bias² + variance": METHOD.color, "variance alone": GREY})

        def frame(c: float, rho: float) -> str:
            true, alone = guesses(rho)
            true, alone, pooled = true[:, :2], alone[:, :2], pool(alone, c)[:, :2]
            marks.lines(left, np.stack([alone, pooled], axis=1), color=FAINT, linewidth=1)
            left.plot(*alone.T, **{**UNREGULARIZED.point, "markersize": 13})
            left.plot(*pooled.T, **SHARED_POINT)
            left.plot(*true.T, **{**TRUTH.point, "markersize": 8})

            bias, variance = terms(pulls, rho)
            total = bias + variance
            level = [(0, total[0]), (1, total[0])]
            marks.lines(right, [level], **UNREGULARIZED.line, linewidth=1.6)
            marks.lines(right, [np.column_stack([pulls, variance])], color=GREY, linewidth=1.4)
            marks.lines(right, [np.column_stack([pulls, total])], color=METHOD.color, linewidth=3)
            added, left_over = (float(term) for term in terms(np.asarray(c), rho))
            right.plot(c, added + left_over, **SHARED_POINT)
            return (
                f"Bias² is {added:.3f} and variance {left_over:.3f}, for an error of "
                f"{added + left_over:.3f}. Separate estimates have {total[0]:.3f}."
            )

        return frame


def sharing(
    rhos: Sequence[float], results: Mapping[tuple[int, int], Sequence[tuple[Array, Array]]]
) -> None:
    """`results[m, T]` holds, for each draw, errors (ρ, tasks) and shadows (ρ, tasks, 2, units).

    T = 1 is the separate networks.
    """
    errors = {key: np.array([e for e, _ in draws]) for key, draws in results.items()}
    shadows = {key: np.array([s for _, s in draws]) for key, draws in results.items()}
    sizes = sorted({T for _, T in results} - {1})
    control = list_slider(rhos, start=0.96, label="relatedness ρ")
    means = np.array([each.mean(axis=-1) for each in errors.values()])

    @explore(
        rho=control,
        T=list_slider(sizes, start=sizes[-1], label="tasks T"),
        m=list_slider(sorted({m for m, _ in results}), label="rows per task m"),
        presets={
            "same plane": {"rho": 1},
            "strangers": {"rho": 0},
            "100 rows: it hurts": {"rho": 0.9, "m": 100},
        },
    )
    def sharing(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1.35, 1))
        marks.log_axis(left, "y", ticks=[0.03, 0.1, 0.3, 1])
        left.set(xlim=(-0.02, 1.02), ylim=(0.75 * means.min(), 1.2 * means.max()))
        left.set(title="Sharing pays when tasks are alike", xlabel="relatedness ρ")
        left.set_ylabel("test error (log scale)")
        marks.key(left, ARM_COLORS, "lower left")
        _true_plane(right, "The directions recovered")

        def frame(rho: float, T: int, m: int) -> str:
            stop = control.values.index(rho)
            marks.cursor(left, rho)
            for (name, role), key in zip(ARMS.items(), ((m, 1), (m, T)), strict=True):
                _curves(left, rhos, errors[key].mean(axis=-1), name)
                left.plot(rho, errors[key][:, stop].mean(), **role.point)
                _spokes(right, shadows[key][0, stop], name)
            alone, together = errors[m, 1][:, stop], errors[m, T][:, stop]
            return (
                f"Test error is {together.mean():.2f} shared and {alone.mean():.2f} separate: "
                f"sharing helps {np.sum(together < alone)} of {alone.size} tasks. In the true "
                f"plane: {_aim(shadows[m, T][:, stop]):.0%} of a shared unit, "
                f"{_aim(shadows[m, 1][:, stop]):.0%} of a separate one."
            )

        return frame


def bottleneck(widths: Sequence[int], separate: Array, shared: Array) -> None:
    """Each arm's errors are (widths, draws, 2): for unrelated tasks, then for fully related."""

    @picture
    def bottleneck(fig: Figure) -> str:
        panels = fig.subplots(1, 2, sharey=True)
        titles = ("ρ = 0: width removes most of the harm", "ρ = 1: and keeps most of the gain")
        for case, (ax, title) in enumerate(zip(panels, titles, strict=True)):
            marks.log_axis(ax, ticks=widths)
            ax.set(title=title, xlabel="hidden units", ylim=(0, 1.08 * shared.max()))
            ax.set_xlim(0.9 * widths[0], 1.1 * widths[-1])
            for name, errors in zip(ARMS, (separate, shared), strict=True):
                _curves(ax, widths, errors[..., case].T, name)
                ax.plot(widths, errors[..., case].mean(axis=1), **ARMS[name].point)
            marks.key(ax, ARM_COLORS, "upper right")
        panels[0].set_ylabel("test error")
        harm, gain = (shared - separate).mean(axis=1).T * [[1], [-1]]
        return (
            f"From {widths[0]} units to {widths[-1]}, the harm at ρ = 0 goes from {harm[0]:.2f} to "
            f"{harm[-1]:.2f}, and the gain at ρ = 1 from {gain[0]:.2f} to {gain[-1]:.2f}. "
            f"Thin lines are {shared.shape[1]} draws."
        )


def digit_tasks(answers: Array, errors: Array, names: Sequence[str]) -> None:
    """`answers` (tasks, 10) are ±1. `errors` (draws, arms) has the separate networks first."""

    @picture
    def digit_tasks(fig: Figure) -> str:
        left, right = fig.subplots(1, 2, width_ratios=(1, 1.5))
        left.set(title="Twelve yes-or-no questions", xlabel="digit (dark: yes)", ylabel="task")
        left.set(
            xticks=range(10), yticks=range(1, len(answers) + 1), ylim=(len(answers) + 0.7, 0.3)
        )
        for answer, color in ((1, INK), (-1, WASH)):
            task, digit = np.nonzero(answers == answer)
            left.plot(digit, task + 1, "s", color=color, markersize=15)

        right.set(title="Narrow sharing hurts; wide helps a little", ylabel="test error, %")
        right.set_xticks(range(len(names)), [name.replace(", ", "\n") for name in names])
        right.set_xlim(-0.4, len(names) - 0.6)
        right.plot(100 * errors.T, color=FAINT, linewidth=1)
        for place, column in enumerate(100 * errors.T):
            role = METHOD if place else UNREGULARIZED
            right.plot(np.full_like(column, place), column, **role.point)
        means = "; ".join(f"{n}: {e:.1%}" for n, e in zip(names, errors.mean(axis=0), strict=True))
        wins = np.sum(errors[:, -1] < errors[:, 0])
        return f"Mean error for {means}. The last beats the first in {wins} of {len(errors)} draws."


def _aim(shadows: Array) -> float:
    """The mean share of a unit's squared length that lies in the true plane."""
    return float((shadows**2).sum(axis=-2).mean())


def _true_plane(ax: Axes, title: str) -> None:
    ax.set(title=title, xlim=(-1.12, 1.12), ylim=(-1.12, 1.12), aspect="equal")
    ax.set(xlabel="along true direction 1", ylabel="along true direction 2")
    ax.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    marks.area(ax, marks.UNIT_CIRCLE, GREY, opacity=0.06)
    ax.plot(*marks.UNIT_CIRCLE.T, **TRUTH.line, linewidth=1.4)
    marks.lines(ax, [[(-1, 0), (1, 0)], [(0, -1), (0, 1)]], color=FAINT, linewidth=1)


def _spokes(ax: Axes, shadows: Array, arm: str) -> None:
    """A spoke along each shadow, as long as the share of its unit that lies in the plane."""
    role, tips = ARMS[arm], shadows.mT.reshape(-1, 2)
    tips = tips * np.linalg.norm(tips, axis=1, keepdims=True)
    spokes = np.stack([np.zeros_like(tips), tips], axis=1)
    marks.lines(ax, spokes, color=role.color, linewidth=0.8, alpha=0.4)
    ax.plot(
        *tips.T,
        **{**role.point, "markersize": 0.8 * role.point["markersize"], "markeredgewidth": 0.5},
    )


def _curves(ax: Axes, x: Sequence[float], draws: Array, arm: str) -> None:
    """A thin line for each of `draws` (draws, x), and a thick one for their mean."""
    role, thin = ARMS[arm], len(draws)
    marks.lines(
        ax,
        [np.column_stack([x, y]) for y in (*draws, draws.mean(axis=0))],
        colors=[(role.color, 0.35)] * thin + [(role.color, 1)],
        linewidths=[0.9] * thin + [3],
        linestyles=["solid"] * thin + [role.linestyle],
    )


def _draw_network(
    ax: Axes, inputs: Array, units: Array, outputs: Sequence[float], arm: str = "separate"
) -> None:
    """Nodes at these places across the page, on three levels, fully connected."""
    color = ARMS[arm].color
    marks.lines(ax, [[(i, 0), (u, 1.6)] for i in inputs for u in units], color=color, linewidth=1.6)
    marks.lines(ax, [[(u, 1.6), (o, 3)] for u in units for o in outputs], color=INK, linewidth=1.3)
    for places, height, size, face, edge in (
        (inputs, 0, 13, WASH, GREY),
        (units, 1.6, 22, color, color),
        (outputs, 3, 20, "white", INK),
    ):
        ax.plot(places, [height] * len(places), "o", markersize=size, mfc=face, mec=edge, mew=1.5)
