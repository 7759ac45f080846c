"""Polynomials, samples and noise on [−1, 1], drawn the same way through lesson 01."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.polynomial.legendre import legvander

from course_utils.explorer.style import GREY, TRAINING, TRUTH, UNREGULARIZED
from course_utils.figures import marks
from course_utils.models.problem import Array

SAMPLES = 20  # on each "sample" slider

# Closer together near the ends, where polynomials turn fastest.
GRID = -np.cos(np.linspace(0, np.pi, 401))

TARGET: dict[str, Any] = {**TRUTH.line, "linewidth": 1.6}
BEST: dict[str, Any] = {"color": GREY, "linewidth": 2.4}


def on_grid(coefficients: Array) -> Array:
    """Legendre coefficients (..., degree + 1) as heights (..., 401)."""
    return coefficients @ legvander(GRID, coefficients.shape[-1] - 1).T


def x_axis(ax: Axes) -> None:
    ax.set(xlim=(-1.03, 1.03), xticks=[-1, 0, 1])


def room_for(heights: Array, margin: float) -> tuple[float, float]:
    """Limits for a curve on GRID, but for the needles that high degrees have at the very ends."""
    inner = heights[np.abs(GRID) < 0.98]
    return inner.min() - margin, inner.max() + margin


def dots(ax: Axes, x: Array, y: Array) -> None:
    """A sample. A crowd is drawn smaller, and beneath the fit, which it would hide."""
    crowd = {"markeredgewidth": 0, "zorder": 2.5} if len(x) > 60 else {}
    ax.plot(x, y, **{**TRAINING.point, "markersize": 8 * (15 / len(x)) ** 0.25, **crowd})


def shade_between(ax: Axes, one: Array, other: Array) -> None:
    outline = np.column_stack([np.r_[GRID, GRID[::-1]], np.r_[one, other[::-1]]])
    marks.area(ax, outline, GREY, opacity=0.38)


def stems(ax: Axes, x: Array, starts: Array, ends: Array) -> None:
    """An upright stroke at each x, all in one line so that hundreds cost no more than one."""
    heights = np.column_stack([starts, ends, np.full(len(x), np.nan)])
    ax.plot(np.repeat(x, 3), heights.ravel(), color=GREY, linewidth=1.1, solid_capstyle="butt")


def fitted_curve(ax: Axes, heights: Array) -> None:
    """A fit, with an arrowhead on the edge wherever it peaks out of sight."""
    low, high = ax.get_ylim()
    span = high - low
    # Dashes are laid along the hidden part too, which can be millions of pixels long.
    near = np.clip(heights, low - 10 * span, high + 10 * span)
    ax.plot(GRID, near, **UNREGULARIZED.line, linewidth=2.6, zorder=3)
    for sign, edge, marker in ((1, high, "^"), (-1, low, "v")):
        beyond = np.r_[0, np.maximum(sign * (heights - edge), 0), 0]
        peaks = GRID[(beyond[1:-1] > beyond[:-2]) & (beyond[1:-1] >= beyond[2:])]
        if len(peaks):
            level = np.full(len(peaks), edge)
            ax.plot(peaks, level, marker, color=UNREGULARIZED.color, markersize=8, clip_on=False)
