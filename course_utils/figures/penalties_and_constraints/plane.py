"""Lesson 03's models as points in the plane of two weights."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from course_utils.explorer import dropdown, explore, log_slider, picture, slider
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import GREY, UNREGULARIZED
from course_utils.explorer.text import number
from course_utils.figures import marks
from course_utils.figures.penalties_and_constraints.parts import NORMS, Leash, draw_curve, draw_dots
from course_utils.models.problem import Array

RING_SPACING = 0.2
PLANE = ((-0.85, 1.3), (-1.2, 0.75))


def models_as_points(x: Array, X: Array, y: Array) -> None:
    """Three models on the two features in `X`, as curves and as points among the loss's rings."""
    H, w_star = _bowl(X, y)
    models = {
        "w*": (w_star, UNREGULARIZED.color, UNREGULARIZED.linestyle),
        "A": (np.array([1.0, 0.0]), GREY, "solid"),
        "B": (np.array([-0.2, 0.55]), GREY, "dashdot"),
    }

    @picture
    def models_as_points(fig: Figure) -> str:
        left, right = fig.subplots(1, 2, width_ratios=(1.15, 1))
        left.set(title="Three curves…", xlim=(-1.03, 1.22), xticks=[-1, 0, 1])
        left.set(xlabel="x", ylabel="y", ylim=(-1.6, 1.6))
        draw_dots(left, x, y)
        _plane(right, w_star, "…are three points")
        marks.loss_contours(right, H, w_star, RING_SPACING)
        losses = []
        for name, (w, color, dashes) in models.items():
            b = float(np.mean(y - X @ w))
            draw_curve(left, (w, b), color=color, linestyle=dashes)
            marks.label(left, (1, b + w.sum()), name, color, (5, 0), weight="bold")
            if name != "w*":
                right.plot(*w, "o", color=color, markersize=9)
                marks.label(right, w, name, color, (7, 3), weight="bold")
            losses.append(f"{np.mean((X @ w + b - y) ** 2) / 2:.2f} at {name}")
        return f"The loss J is {losses[0]}, {losses[1]} and {losses[2]}."


def fence_and_price(
    X: Array, y: Array, budget: Leash, penalty: Leash, omega: Callable[[Array, str], Array]
) -> None:
    """`budget(X, y, k, norm)` beside `penalty(X, y, alpha, norm)`, for two features."""
    radius = slider(0.04, 1.4, step=0.04, start=0.4, label="k")
    price = log_slider(0.003, 3, stops=31, start=0.1, label="α")
    H, w_star = _bowl(X, y)
    fenced = {(k, n): budget(X, y, k, n)[0] for k in radius.values for n in NORMS}
    priced = {(a, n): penalty(X, y, a, n)[0] for a in price.values for n in NORMS}

    def objective_rings(alpha: float, norm: str) -> Array:
        def objective(w: Array) -> Array:
            return np.sum((w - w_star) @ H * (w - w_star), axis=-1) / 2 + alpha * omega(w, norm)

        heights = np.linalg.eigvalsh(H)[-1] * (RING_SPACING * np.arange(1, 9)) ** 2 / 2
        return _rings(objective, priced[alpha, norm], heights)

    rings = {setting: objective_rings(*setting) for setting in priced}

    @explore(
        k=radius,
        alpha=price,
        norm=dropdown(list(NORMS), label="norm"),
        presets={
            "budget to spare": {"k": 1.0, "alpha": 0.03},
            "same point": {"alpha": 0.48},
            "L1 corner": {"k": 0.12, "alpha": 0.24, "norm": "L1"},
        },
    )
    def fence_and_price(fig: Figure, norm: str) -> DrawFrame:
        left, right = fig.subplots(1, 2)
        role, order = NORMS[norm], int(norm[1])
        _plane(left, w_star, "A budget fences off the plane")
        _plane(right, w_star, "A price moves the whole bowl")
        marks.loss_contours(left, H, w_star, RING_SPACING)
        marks.key(left, {"rings of J": GREY})
        marks.key(right, {"rings of J + αΩ": role.color})
        ball = marks.UNIT_CIRCLE / np.linalg.norm(marks.UNIT_CIRCLE, order, axis=1)[:, None]
        for ax, answers in ((left, fenced), (right, priced)):
            trail = np.array([w for (_, n), w in answers.items() if n == norm])
            ax.plot(*trail.T, ".", color=role.color, markersize=3.5)

        def frame(k: float, alpha: float) -> str:
            inside, bottom = fenced[k, norm], priced[alpha, norm]
            marks.area(left, k * ball, role.color, opacity=0.12, edge=1.6)
            height = float((inside - w_star) @ H @ (inside - w_star)) / 2
            touching = marks.ellipse(H, w_star, height)
            marks.lines(left, [touching], **UNREGULARIZED.line, linewidth=1.6)
            left.plot(*inside, **role.point)
            marks.lines(right, rings[alpha, norm], color=role.color, linewidth=0.9, alpha=0.4)
            right.plot(*bottom, **role.point)
            fate = "with some to spare" if np.linalg.norm(w_star, order) < k else "and is all spent"
            return (
                f"The budget buys w = {_pair(inside)}, {fate}. The price gives "
                f"w = {_pair(bottom)}, whose {norm} norm is {np.linalg.norm(bottom, order):.2f}."
            )

        return frame


def _bowl(X: Array, y: Array) -> tuple[Array, Array]:
    """The Hessian of J and its minimum, with the bias at its best for each w."""
    centred = X - X.mean(axis=0)
    return centred.T @ centred / len(y), np.linalg.lstsq(centred, y - y.mean())[0]


def _plane(ax: Axes, w_star: Array, title: str) -> None:
    marks.weight_plane(ax, *PLANE)
    ax.set_title(title)
    ax.axhline(0, color=GREY, linewidth=0.6, zorder=1)
    ax.axvline(0, color=GREY, linewidth=0.6, zorder=1)
    ax.plot(*w_star, **{**UNREGULARIZED.point, "zorder": 4})
    marks.label(ax, w_star, "w*", UNREGULARIZED.color, (10, -2), fontsize=14, weight="bold")


def _rings(bowl: Callable[[Array], Array], bottom: Array, heights: Array) -> Array:
    """Contours (heights, n, 2) of a convex `bowl`, by bisection along rays from its bottom."""
    levels = bowl(bottom) + heights[:, None]
    reach = np.full((len(heights), len(marks.UNIT_CIRCLE)), 4.0)
    for step in 2.0 ** np.arange(1, -12, -1):
        reach += step * np.sign(levels - bowl(bottom + reach[..., None] * marks.UNIT_CIRCLE))
    return bottom + reach[..., None] * marks.UNIT_CIRCLE


def _pair(w: ArrayLike) -> str:
    return f"({', '.join(number(value, 2) for value in np.asarray(w))})"
