"""Weight emphasis: a price for each order of a polynomial, given by its Legendre coefficients."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.polynomial.legendre import legval

from course_utils.data.polynomials import squared_distance
from course_utils.explorer import dropdown, explore, log_slider, picture, progress
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import (
    FAINT,
    INK,
    L2,
    TRAINING,
    TRUTH,
    UNREGULARIZED,
    VALIDATION,
)
from course_utils.explorer.text import number
from course_utils.figures import marks
from course_utils.figures.choosing_a_penalty.parts import middle_half, uprights
from course_utils.models.problem import Array

Prices = Callable[[float], Array]

TILT = log_slider(0.25, 4, stops=33, start=2, label="tilt")
# Closer together near ±1, where polynomials turn fastest.
ACROSS = np.cos(np.linspace(np.pi, 0, 81))


def two_price_lists(
    x: Array, y: Array, target: Array, prices: Prices, fit: Callable[[float], Array]
) -> None:
    """`fit(tilt)` gives the coefficients fitted to the points (x, y) under `prices(tilt)`."""

    @picture
    def two_price_lists(fig: Figure) -> str:
        panels = fig.subplots(2, 2, height_ratios=(1, 2.3), sharey="row").T
        titles = {2.0: "Charge the high orders most…", 0.5: "…or the same prices, in reverse"}
        errors = []
        for (above, below), (tilt, title) in zip(panels, titles.items(), strict=True):
            gamma, g = prices(tilt), fit(tilt)
            orders = np.arange(1, len(gamma) + 1)
            above.bar(orders, gamma, color=L2.color)
            above.set(title=title, xticks=orders, xlabel="order q")
            _curve_axes(below, target)
            below.plot(x, y, "o", color=TRAINING.color, markersize=5)
            below.plot(ACROSS, legval(ACROSS, g), **L2.line, linewidth=3.2)
            errors.append(number(float(squared_distance(g, target)), 2))
        panels[0, 0].set_ylabel("price γ")
        panels[1, 1].set_ylabel("")
        return (
            f"Mean squared distance from the dashed target: {errors[0]} on the left, "
            f"{errors[1]} on the right."
        )


def tilted_prices(target: Array, prices: Prices, fit: Callable[[Array, float], Array]) -> None:
    """`fit(alphas, tilt)` gives coefficients (alphas, samples, degree + 1)."""
    strength = log_slider(1e-4, 10, stops=31, start=0.046, label="α")
    fits = {tilt: fit(np.array(strength.values), tilt) for tilt in TILT.values}
    unpenalized = np.median(squared_distance(fit(np.zeros(1), 1.0), target))
    orders, floor = np.arange(1, len(target)), 1e-5
    samples = fits[1].shape[1]
    scattered = (orders + np.linspace(-0.3, 0.3, samples)[:, None]).ravel()

    @explore(
        tilt=TILT,
        alpha=strength,
        presets={"plain decay": {"tilt": 1}, "prices reversed": {"tilt": 0.5}},
    )
    def tilted_prices(fig: Figure) -> DrawFrame:
        axes = fig.subplot_mosaic("pf;wf", width_ratios=(1, 1.1))
        bill, weights, curves = (axes[name] for name in "pwf")
        for ax in (bill, weights):
            ax.set(xlim=(0.4, orders[-1] + 0.6), xticks=orders)
        marks.log_axis(bill, "y", ticks=[1e-4, 0.01, 1, 100])
        bill.set(ylim=(floor, 500), ylabel="charge αγ", xticklabels=[])
        bill.set_title("A bar above the line is priced out")
        curvatures = 1 / (2 * orders + 1)
        reach = 1.35 * max(np.abs(target).max(), 1)
        weights.set(ylim=(-reach, reach), xlabel="order q", ylabel="weight")
        weights.axhline(0, color=FAINT, linewidth=1, zorder=0)
        _curve_axes(curves, target, draw_target=False)
        curves.set_title(f"{samples} samples, {samples} fits")
        marks.key(curves, {"target": TRUTH.color, "fits": L2.color}, "upper center")

        def frame(tilt: float, alpha: float) -> str:
            g, charges = fits[tilt][strength.values.index(alpha)], alpha * prices(tilt)
            dear = charges > curvatures
            shades = [(L2.color, 1 if out else 0.3) for out in dear]
            marks.lines(bill, uprights(orders, floor, charges), colors=shades, linewidth=17)
            bill.plot(orders, curvatures, color=INK, linewidth=1.6)
            weights.plot(scattered, g[:, 1:].ravel(), "o", color=L2.color, ms=3.5, mew=0, alpha=0.6)
            weights.plot(orders, target[1:], **{**TRUTH.point, "markersize": 9})
            fan = [np.c_[ACROSS, heights] for heights in legval(ACROSS, g.T)]
            marks.lines(curves, fan, color=(L2.color, 0.4), linewidth=1.1)
            curves.plot(ACROSS, legval(ACROSS, target), **TRUTH.line)
            return (
                f"Priced out: {_span(orders[dear].tolist())}. The median excess error is "
                f"{number(np.median(squared_distance(g, target)), 2)}, "
                f"against {number(unpenalized, 2)} with no penalty."
            )

        return frame


def validation_verdict(
    tune: Callable[[float, float], tuple[Array, Array, Array]],
    fades: Mapping[str, float],
    alphas: Array,
) -> None:
    """`tune(fade, tilt)` gives errors (alphas, runs), each run's pick of α, and the df it leaves.

    `alphas` starts at 0, which the log axis shows as "off".
    """
    cases = [(fade, tilt) for fade in fades.values() for tilt in TILT.values]
    results = {case: tune(*case) for case in progress(cases, "Validating")}
    places = np.r_[alphas[1] / 10, alphas[1:]]

    def chosen(fade: float, tilt: float) -> Array:
        errors, picks, _ = results[fade, tilt]
        return errors[picks.astype(int), np.arange(len(picks))]

    @explore(
        tilt=replace(TILT, start=0),
        fade=dropdown(fades, label="targets"),
        presets={"the right tilt": {"tilt": 2}, "jagged targets": {"tilt": 2, "fade": "jagged"}},
    )
    def validation_verdict(fig: Figure, fade: float) -> DrawFrame:
        axes = fig.subplot_mosaic("et;pt", height_ratios=(2, 1), width_ratios=(1.1, 1))
        curve, votes, overall = (axes[name] for name in "ept")
        unpenalized = np.median(results[fade, 1][0][0])
        for ax in (curve, votes):
            marks.log_axis(ax)
            ax.set_xlim(places[0] / 2.5, places[-1] * 2)
        ticks = [places[0], 1e-4, 0.01, 1, 100]
        curve.set_xticks(ticks, [""] * 5)
        votes.set_xticks(ticks, ["off", *map(number, ticks[1:])])
        votes.set(ylim=(0, 0.55), xlabel="penalty strength α", ylabel="picked by")
        votes.set_yticks([0, 0.25, 0.5], ["0%", "25%", "50%"])
        curve.set(title="Validation turns a bad penalty down", ylabel="excess error")
        overall.set(title="The best tilt matches the targets", ylabel="excess error, α validated")
        marks.log_axis(overall, ticks=[0.25, 0.5, 1, 2, 4])
        overall.set(xlim=(0.23, 4.35), xlabel="tilt")
        for ax, ticks, top in ((curve, [0.03, 0.1, 0.3, 1], 1.6), (overall, [0.03, 0.1, 0.3], 0.4)):
            marks.log_axis(ax, "y", ticks=ticks)
            ax.set_ylim(0.022, top)
            ax.axhline(unpenalized, **UNREGULARIZED.line, linewidth=1.8)
        marks.label(overall, (1, unpenalized), "no penalty", UNREGULARIZED.color, (0, 4), True)
        tuned = np.array([chosen(fade, tilt) for tilt in TILT.values])
        marks.area(overall, middle_half(TILT.values, tuned), L2.color, opacity=0.13)
        overall.plot(TILT.values, np.median(tuned, axis=1), **L2.line)

        def frame(tilt: float) -> str:
            errors, picks, freedom = results[fade, tilt]
            marks.area(curve, middle_half(alphas[1:], errors[1:]), L2.color, opacity=0.13)
            curve.plot(alphas[1:], np.median(errors[1:], axis=1), **L2.line)
            shares = np.bincount(picks.astype(int), minlength=len(alphas)) / len(picks)
            marks.lines(votes, uprights(places, 0, shares), color=VALIDATION.color, linewidth=8)
            median = np.median(chosen(fade, tilt))
            marks.cursor(overall, tilt)
            overall.plot(tilt, median, **L2.point)
            return (
                f"Validation turns the penalty off in {shares[0]:.0%} of {len(picks)} runs. "
                f"Medians: {np.median(freedom):.1f} degrees of freedom are left, and the excess "
                f"error is {number(median, 2)}, against {number(unpenalized, 2)} with no penalty."
            )

        return frame


def _curve_axes(ax: Axes, target: Array, draw_target: bool = True) -> None:
    """Limits come from the target alone, so a wild fit simply leaves the picture."""
    heights = legval(ACROSS, target)
    ax.set(xlim=(-1.02, 1.02), ylim=(heights.min() - 1.1, heights.max() + 1.1))
    ax.set(xlabel="x", ylabel="y", xticks=[-1, 0, 1])
    if draw_target:
        ax.plot(ACROSS, heights, **TRUTH.line, zorder=3)


def _span(orders: list[int]) -> str:
    if len(orders) == 0:
        return "no order"
    if len(orders) > 2 and np.all(np.diff(orders) == 1):
        return f"orders {orders[0]} to {orders[-1]}"
    return f"order{'s' * (len(orders) > 1)} {', '.join(map(str, orders))}"
