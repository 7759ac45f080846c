"""A constraint beside a penalty, on one weight or two."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from course_utils.explorer import dropdown, explore, slider
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import DESCENT, GREY, INK, L1, L2, METHOD, UNREGULARIZED, WASH
from course_utils.explorer.text import number
from course_utils.figures import marks
from course_utils.models.problem import Array

Settle = Callable[[Array, Array, float, str], tuple[Array, float]]

ARROW_SCALE = 0.38  # so that the longest force stays in view
PENALTIES = {"L2": L2, "L1": L1}
UNIT_BALLS = {"L2": marks.UNIT_CIRCLE, "L1": np.array([[1.0, 0], [0, 1], [-1, 0], [0, -1]])}


def ball_and_price(settle: Settle, H: Array, optima: Mapping[str, Array]) -> None:
    """`settle(H, w_star, k, norm)` gives w̃ and α*. `optima` names the w* of each data set."""
    control = slider(0.5, 4, step=0.1, start=1.6, label="k")
    solved = {
        (norm, data): [settle(H, w_star, k, norm) for k in control.values]
        for norm in PENALTIES
        for data, w_star in optima.items()
    }

    @explore(
        k=control,
        norm=dropdown(list(PENALTIES), label="norm"),
        data=dropdown(list(optima), label="data"),
        presets={
            "slack fence": {"k": 4},
            "same k, no price": {"data": list(optima)[-1]},
            "in a corner": {"k": 1, "norm": "L1"},
        },
    )
    def ball_and_price(fig: Figure, norm: str, data: str) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1.3, 1))
        role, w_star = PENALTIES[norm], optima[data]
        _valley(left, H, w_star, "The fence pushes back as hard as J pulls…")
        marks.key(left, {"pull: −∇J": DESCENT.color, "push: −α*∇Ω": role.color}, "lower right")

        prices = {name: [alpha for _, alpha in solved[norm, name]] for name in optima}
        right.set(xlim=(0, 4.15), xlabel="radius k", ylabel="price α*")
        right.set_ylim(np.max(list(prices.values())) * np.array([-0.05, 1.05]))
        right.set_title("…and that push is a price")
        for name, curve in prices.items():
            color, width = (role.color, 3) if name == data else (GREY, 1.2)
            right.plot(control.values, curve, color=color, linewidth=width, label=name)
        right.legend(loc="upper right", frameon=True, edgecolor="none", framealpha=1)

        def frame(k: float) -> str:
            w, alpha = solved[norm, data][control.values.index(k)]
            pull = H @ (w_star - w)
            marks.area(left, k * UNIT_BALLS[norm], METHOD.color, opacity=0.08, edge=2)
            left.plot(*w, "o", color=INK, markersize=8, zorder=5)
            marks.cursor(right, k)
            right.plot(k, alpha, **role.point)
            if alpha < 1e-5:
                return "w* is allowed, so the answer is w* itself. Nothing pushes, and α* = 0."

            # At a corner of the diamond, a zero weight is held with any force up to α*.
            held = np.where(w == 0, np.clip(pull, -alpha, alpha), alpha * np.sign(w))
            push = -alpha * w if norm == "L2" else -held
            marks.arrow(left, w, w + ARROW_SCALE * pull, DESCENT.color)
            marks.arrow(left, w, w + ARROW_SCALE * push, role.color)
            return (
                f"The answer ({number(w[0])}, {number(w[1])}) lies on the fence. "
                f"An {norm} penalty with α* = {number(alpha)} gives the same point."
            )

        return frame


def projected_and_penalized(
    descend: Callable[..., Array],
    projected_step: Callable[..., Array],
    penalized_step: Callable[..., Array],
    settle: Settle,
    H: Array,
    w_star: Array,
) -> None:
    """`descend(step, H, w_star, epsilon, setting, norm)` gives the points visited."""
    control = slider(0.02, 1, step=0.02, start=0.46, label="ε")
    near, far = 1e-3, 1e3

    @explore(
        epsilon=control,
        k=dropdown([1, 2, 4], start=2, label="k"),
        norm=dropdown(list(PENALTIES), label="norm"),
        presets={"both arrive": {"epsilon": 0.2}, "bouncing for ever": {"epsilon": 0.6, "k": 4}},
    )
    def projected_and_penalized(fig: Figure, k: float, norm: str) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1.3, 1))
        goal, alpha = settle(H, w_star, k, norm)
        roles = {"penalized": PENALTIES[norm], "projected": METHOD}
        steps = {"penalized": (penalized_step, alpha), "projected": (projected_step, k)}
        runs = {
            name: np.array([descend(step, H, w_star, e, setting, norm) for e in control.values])
            for name, (step, setting) in steps.items()
        }
        misses = {name: np.linalg.norm(run[:, -1] - goal, axis=1) for name, run in runs.items()}

        _valley(left, H, w_star, "Two routes to the same point…")
        marks.area(left, k * UNIT_BALLS[norm], METHOD.color, opacity=0.08, edge=1)
        marks.key(left, {name: role.color for name, role in roles.items()}, "lower right")
        if np.linalg.norm(goal - w_star) > near:
            marks.label(left, goal, "w̃", INK, (7, -3), fontsize=15, weight="bold")
        marks.log_axis(right, "y")
        right.set_yticks([near, 0.1, 10, far], ["≤ 0.001", "0.1", "10", "≥ 1,000"])
        right.set(xlim=(0, 1.03), ylim=(near / 2, far * 2), title="…but only one can run away")
        right.set(xlabel="learning rate ε", ylabel="final distance from w̃")
        for name, role in roles.items():
            right.plot(control.values, misses[name].clip(near, far), **role.line)

        def frame(epsilon: float) -> str:
            stop, fates = control.values.index(epsilon), []
            marks.cursor(right, epsilon)
            for name, role in roles.items():
                run, miss = runs[name][stop], misses[name][stop]
                shown = run[np.abs(run).max(axis=1) < 40]
                left.plot(*shown.T, ".-", color=role.color, linewidth=1.4, markersize=8)
                right.plot(epsilon, miss.clip(near, far), **role.point)
                fate = "has reached w̃" if miss < near else f"is {number(miss, 2)} from w̃"
                fates.append(f"the {name} run {'has diverged' if miss > far else fate}")
            left.plot(*goal, "o", color=INK, markersize=8, zorder=5)
            return f"After {len(run) - 1} steps, {fates[0]}, and {fates[1]}."

        return frame


def trap_at_zero(objective: Callable[[Array, float], Array], k: float) -> None:
    """`objective(w, alpha)` is the penalized loss of one weight, from −1 to 1."""
    grid = np.arange(-1000, 1001) / 1000
    inside = grid[np.abs(grid) <= k]

    @explore(
        alpha=slider(0, 3, step=0.1, start=1.6, label="α"),
        start=slider(0.05, 0.49, step=0.01, start=0.35, label="start"),
        presets={
            "a hilltop": {"alpha": 1, "start": 0.49},
            "rolls right past": {"alpha": 0.3},
            "weak price, same trap": {"alpha": 0.3, "start": 0.25},
        },
    )
    def trap_at_zero(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, sharey=True)
        for ax in (left, right):
            ax.set(xlim=(-1.06, 1.06), ylim=(-0.06, 1.62), xlabel="w", xticks=[-1, -0.5, 0, 0.5, 1])
            ax.plot(grid, objective(grid, 0), **UNREGULARIZED.line, linewidth=1.6)
        left.set(title="A penalty digs a trap at zero", ylabel="objective")
        right.set_title("A fence leaves the ground as it was")
        marks.key(left, {"J": UNREGULARIZED.color, "J + αw²/2": L2.color}, "lower center")
        for side in (-1, 1):
            right.axvspan(side * k, side * 1.06, color=WASH, zorder=0)
            right.axvline(side * k, color=METHOD.color, linewidth=2)
            marks.label(right, (side * (k + 1.06) / 2, 1.45), "forbidden", GREY)
        right.plot(inside, objective(inside, 0), color=METHOD.color)

        def frame(alpha: float, start: float) -> str:
            left.plot(grid[::10], objective(grid[::10], alpha), **L2.line)
            ends = []
            for ax, role, places, price in ((left, L2, grid, alpha), (right, METHOD, inside, 0)):
                path = _downhill(places, objective(places, price), start)
                ax.plot(*path.T, color=DESCENT.color, linewidth=6, solid_capstyle="round")
                ax.plot(*path[0], "o", color=INK, markerfacecolor="white", markersize=9, zorder=6)
                ax.plot(*path[-1], **{**role.point, "markersize": 13})
                ends.append(number(path[-1, 0]))
            return (
                f"Going downhill from w = {number(start)}, the penalized weight ends at {ends[0]}, "
                f"and the fenced weight at {ends[1]}."
            )

        return frame


def _downhill(places: Array, heights: Array, start: float) -> Array:
    """The points (n, 2) of a curve from the place nearest `start` to the next minimum."""
    i = int(np.abs(places - start).argmin())
    way = 1 if heights[i + 1] < heights[i - 1] else -1
    ahead = np.column_stack([places, heights])[i::way]
    rises = np.flatnonzero(np.diff(ahead[:, 1]) > 0)
    return ahead[: rises[0] + 1] if len(rises) else ahead


def _valley(ax: Axes, H: Array, w_star: Array, title: str) -> None:
    marks.weight_plane(ax, (-2.4, 5), (-2.1, 3.6))
    ax.set_title(title)
    marks.loss_contours(ax, H, w_star, spacing=0.55)
    ax.plot(*w_star, **UNREGULARIZED.point)
    marks.label(ax, w_star, "w*", UNREGULARIZED.color, (11, -1), True, fontsize=15, weight="bold")
