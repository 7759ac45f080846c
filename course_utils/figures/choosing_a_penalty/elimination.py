"""Soft weight elimination: its shape, its two valleys, and a contest with L2 and L1."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from course_utils.explorer import dropdown, explore, list_slider, slider
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import (
    ELIMINATION,
    FAINT,
    GREY,
    INK,
    L1,
    L2,
    TRUTH,
    UNREGULARIZED,
)
from course_utils.explorer.text import number
from course_utils.figures import marks
from course_utils.figures.choosing_a_penalty.parts import key_below, uprights
from course_utils.models.problem import Array

Formula = Callable[..., Array]

ROLES = {"L2": L2, "L1": L1, "elimination": ELIMINATION}
BOLD = {**ELIMINATION.line, "linewidth": 3.2}
THIN = {"color": ELIMINATION.color, "linewidth": 1.1}
RING: dict[str, Any] = {"color": INK, "marker": "o", "mfc": "none", "ms": 17, "mew": 1.6, "ls": ""}
# Closer together near 0, where the penalty bends.
WEIGHTS = 4 * np.linspace(0, 1, 241) ** 2


def three_penalties(penalty: Formula, pull: Formula, settle: Formula) -> None:
    """`penalty(w, beta)` and `pull(w, beta)` for one weight; `settle(w_star, alpha, beta)`."""
    strength = slider(0.05, 2, step=0.05, start=1, label="α")
    scale = list_slider(np.geomspace(0.19, 3, 31).round(2), start=0.3, label="β")
    w_stars, example = np.arange(101) / 25, 75
    alphas = np.array(strength.values)[:, None]
    answers = {beta: settle(w_stars, alphas, beta) for beta in scale.values}
    both_ways = np.r_[-WEIGHTS[::-2], WEIGHTS[::2]]

    @explore(
        alpha=strength,
        beta=scale,
        presets={
            "short and sharp": {"alpha": 0.85, "beta": 0.19},
            "almost weight decay": {"beta": 3},
        },
    )
    def three_penalties(fig: Figure) -> DrawFrame:
        charge, force, result = fig.subplots(1, 3)
        charge.set(title="The charge levels off", xlim=(-3, 3), ylim=(-0.06, 3))
        charge.set(xlabel="weight w", ylabel="charge αΩ")
        force.set(title="The pull lets go", xlim=(-0.06, 3), ylim=(-0.06, 3))
        force.set(xlabel="weight w", ylabel="pull towards 0")
        result.set(title="Large weights escape", xlim=(0, 4), ylim=(-0.08, 4))
        result.set(xlabel="unpenalized weight w*", ylabel="penalized weight w̃")
        for ax in (charge, force, result):
            ax.locator_params(integer=True, nbins=5)
        result.plot([0, 4], [0, 4], **UNREGULARIZED.line, linewidth=1.4)
        styles = {"L2": L2.line, "L1": L1.line, "elimination, as solved": BOLD}
        key_below(fig, {**styles, "its other balance points": THIN, "w*": UNREGULARIZED.line})

        def frame(alpha: float, beta: float) -> str:
            w, answer = both_ways, answers[beta][strength.values.index(alpha)]
            charges = (w**2 / 2, np.abs(w), penalty(w, beta))
            _trio(charge, [np.c_[w, alpha * omega] for omega in charges])
            step = [(0, 0), (0, alpha), (4, alpha)]
            pulls = alpha * pull(WEIGHTS, beta)
            _trio(force, [[(0, 0), (4, 4 * alpha)], step, np.c_[WEIGHTS, pulls]])
            force.plot(WEIGHTS, pulls, **THIN)  # the dashes alone would lose a narrow peak
            marks.area(force, np.r_[np.c_[WEIGHTS, pulls], [(4, 0)]], ELIMINATION.color, 0.16)
            balance = WEIGHTS + pulls
            result.plot(balance, WEIGHTS, **THIN)
            soft = [(0, 0), (alpha, 0), (4, 4 - alpha)]
            _trio(result, [[(0, 0), (4, 4 / (1 + alpha))], soft, _cut(w_stars, answer, balance)])
            peak, w_star = beta / np.sqrt(3), w_stars[example]
            return (
                f"Elimination pulls hardest at w = {peak:.2f}, with strength "
                f"{number(alpha * float(pull(peak, beta)), 2)}. Of w* = {number(w_star)}, L2 "
                f"leaves {w_star / (1 + alpha):.2f}, L1 leaves {w_star - alpha:.2f} and "
                f"elimination leaves {answer[example]:.2f}."
            )

        return frame


def two_valleys(penalty: Formula, pull: Formula, settle: Formula, beta: float) -> None:
    """`settle(w_star, alpha, beta, start=)` starts from ridge unless it is given a start."""
    optimum = slider(0.05, 2.6, step=0.05, start=1.25, label="w*")
    strength = slider(0.05, 1.5, step=0.05, start=1, label="α")
    w_stars, alphas = np.array(optimum.values), np.array(strength.values)[:, None]
    from_ridge, from_zero = settle(w_stars, alphas, beta), settle(w_stars, alphas, beta, start=0)
    w = np.r_[np.linspace(-0.4, 0, 20, endpoint=False), WEIGHTS]

    @explore(
        w_star=optimum,
        alpha=strength,
        presets={"outer valley wins": {"w_star": 1.8}, "one valley": {"alpha": 0.15}},
    )
    def two_valleys(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2)
        left.set(title="Each start keeps to its own valley", xlabel="weight w")
        left.set(xlim=(-0.4, 3), ylim=(-0.1, 1.6), ylabel="objective, less its minimum")
        right.set(title="In the shade, the start decides", xlim=(-0.08, 2.75), ylim=(-0.18, 2.8))
        right.set(xlabel="unpenalized weight w*", ylabel="penalized weight w̃")
        for ax in (left, right):
            ax.locator_params(nbins=4, steps=[1, 5, 10])
        right.plot([0, 3], [0, 3], **UNREGULARIZED.line, linewidth=1.4)
        cross = {**ELIMINATION.point, "markersize": 14}
        styles = {"from ridge": cross, "from zero": RING, "all balance points": THIN}
        key_below(fig, {**styles, "w*": UNREGULARIZED.line})

        def frame(w_star: float, alpha: float) -> str:
            row, column = strength.values.index(alpha), optimum.values.index(w_star)
            ends = np.array([from_ridge[row, column], from_zero[row, column]])
            landscape, heights = (
                (v - w_star) ** 2 / 2 + alpha * penalty(v, beta) for v in (w, ends)
            )
            lowest = heights.min()
            marks.area(left, np.r_[np.c_[w, landscape - lowest], [(4, -1), (-0.4, -1)]], GREY)
            left.plot(w, landscape - lowest, color=INK, linewidth=2)
            marks.lines(left, [[(w_star, -1), (w_star, 2)]], **UNREGULARIZED.line, linewidth=1.4)

            balance = WEIGHTS + alpha * pull(WEIGHTS, beta)
            fold = balance[1:][np.diff(balance) < 0]
            if fold.size:
                low, high = fold.min(), fold.max()
                marks.area(right, [(low, -1), (high, -1), (high, 3), (low, 3)], ELIMINATION.color)
            right.plot(balance, WEIGHTS, **THIN)
            marks.lines(right, [_cut(w_stars, from_ridge[row], balance)], **BOLD)
            marks.cursor(right, w_star)
            for end, height, style in zip(ends, heights, (cross, RING), strict=True):
                left.plot(end, height - lowest, **style)
                right.plot(w_star, end, **style)

            if abs(ends[0] - ends[1]) < 0.01:
                return f"Both starts end at {number(ends[0])}."
            return (
                f"From ridge the solver ends at {number(ends[0])}, and from zero at "
                f"{number(ends[1])}. The start from {('ridge', 'zero')[heights.argmin()]} "
                "ends lower."
            )

        return frame


def pruning_contest(results: Mapping[str, Sequence[tuple[Array, Array, Array]]]) -> None:
    """For each kind of truth, each run's true weights (d,), fits (3, d) and errors (3,)."""
    count = len(next(iter(results.values())))

    @explore(
        run=slider(1, count, step=1, start=1, label="run"),
        kind=dropdown(list(results), label="truth"),
        presets={"dense truth": {"kind": "dense"}},
    )
    def pruning_contest(fig: Figure, kind: str) -> DrawFrame:
        axes = fig.subplot_mosaic("ae;be;ce", width_ratios=(1.45, 1))
        rows, right = [axes[name] for name in "abc"], axes["e"]
        truths, fits, errors = map(np.array, zip(*results[kind], strict=True))
        places = np.arange(1, truths.shape[1] + 1)
        for ax, (name, role) in zip(rows, ROLES.items(), strict=True):
            ax.set(xlim=(0, places[-1] + 1), ylim=(-2.9, 2.9), yticks=[-2, 0, 2], xticks=[])
            ax.set_ylabel(name, color=role.color, weight="bold")
            ax.spines["bottom"].set_visible(False)
            ax.axhline(0, color=FAINT, linewidth=1, zorder=0)
        rows[0].set_title("Fitted weights (bars) and true ones (dots)")
        rows[-1].set_xlabel(f"the {len(places)} features, in order of true weight")
        marks.log_axis(right, "y", ticks=[0.01, 0.1, 1, 10])
        winner = list(ROLES)[errors.mean(axis=0).argmin()]
        right.set(title=f"Lowest mean: {winner}", xlim=(-0.4, 2.5), ylim=(0.01, 15))
        right.set_ylabel("excess error")
        right.set_xticks(range(3), list(ROLES))
        right.plot(errors.T, color=FAINT, linewidth=0.8)
        for place, role in enumerate(ROLES.values()):
            right.plot(np.full(count, place), errors[:, place], **{**role.point, "markersize": 8})
        means = [number(mean, 2) for mean in errors.mean(axis=0)]

        def frame(run: int) -> str:
            order = np.argsort(truths[run - 1], kind="stable")
            for ax, role, w in zip(rows, ROLES.values(), fits[run - 1], strict=True):
                marks.lines(ax, uprights(places, 0, w[order]), color=role.color, linewidth=6.5)
                ax.plot(places, truths[run - 1, order], "o", color=TRUTH.color, markersize=3)
            right.plot(errors[run - 1], color=INK, linewidth=2, zorder=6)
            return (
                f"Mean excess error: {means[0]} for L2, {means[1]} for L1 and {means[2]} for "
                f"elimination, which beats L1 in {np.sum(errors[:, 2] < errors[:, 1])} of {count} "
                f"runs. The black line is run {run}."
            )

        return frame


def _trio(ax: Axes, curves: Sequence[Any]) -> None:
    """A curve for each of the three penalties."""
    for curve, role in zip(curves, ROLES.values(), strict=True):
        marks.lines(ax, [curve], **role.line, linewidth=3.2 if role is ELIMINATION else 2)


def _cut(w_stars: Array, answers: Array, balance: Array) -> Array:
    """The curve of answers, broken where it leaps a hilltop: there `balance` runs backwards."""
    hilltops = WEIGHTS[1:][np.diff(balance) < 0]
    curve = np.c_[w_stars, answers]
    if hilltops.size == 0:
        return curve
    return np.insert(curve, np.searchsorted(answers, hilltops.mean()), np.nan, axis=0)
