"""Lesson 03's fits as curves: wild, leashed and shifted."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.figure import Figure

from course_utils.explorer import dropdown, explore, log_slider, slider
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import GREY, INK, L2, TRAINING, TRUTH, UNREGULARIZED
from course_utils.explorer.text import number
from course_utils.figures import marks
from course_utils.figures.penalties_and_constraints.parts import (
    NORMS,
    Errors,
    Fit,
    Leash,
    curve_axes,
    draw_curve,
    draw_dots,
    mark_error,
)
from course_utils.models.problem import Array


def inside_an_overfit(xs: Array, ys: Array, f: Array, fits: Sequence[Fit]) -> None:
    """Each sample (a row of `xs` and `ys`) with its fit, and the fit's weights beside `f`'s."""
    orders = np.arange(1, len(fits[0][0]) + 1)

    @explore(sample=slider(1, len(fits), step=1, start=1, label="sample"))
    def inside_an_overfit(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1.15, 1))
        curve_axes(left, f, "A wild fit…")
        marks.key(left, {"fit": UNREGULARIZED.color, "target": INK}, "upper center")
        marks.log_axis(right, "y", ticks=[0.01, 1, 100, 1e4, 1e6])
        right.set(xlim=(0.3, orders[-1] + 0.7), ylim=(0.01, 1e7), xticks=orders[::2])
        right.set(xlabel="order q", ylabel="size of the weight", title="…is made of large weights")
        marks.key(right, {"fit": UNREGULARIZED.color, "target": INK}, "upper right")

        def frame(sample: int) -> str:
            w, b = fits[sample - 1]
            draw_curve(left, (w, b), **UNREGULARIZED.line)
            draw_dots(left, xs[sample - 1], ys[sample - 1])
            bars = [[(q, 1e-9), (q, max(abs(v), 1e-9))] for q, v in zip(orders, w, strict=True)]
            marks.lines(right, bars, color=UNREGULARIZED.color, linewidth=12, alpha=0.75)
            right.plot(np.arange(1, len(f)), np.abs(f[1:]), **TRUTH.point)
            return (
                f"The fit's largest weight has size {number(np.abs(w).max(), 2)}. "
                f"The target's largest has size {number(np.abs(f[1:]).max(), 2)}."
            )

        return frame


def three_leashes(
    x: Array, X: Array, y: Array, f: Array, leashes: tuple[Leash, Leash, Leash], errors: Errors
) -> None:
    """`leashes` are the cut, the budget and the penalty. `errors(w, b)` gives E_in and E_out."""
    cut, budget, penalty = leashes
    degrees = slider(0, X.shape[1], step=1, start=5, label="degree")
    radius = log_slider(0.1, 30, stops=31, start=1.7, label="k")
    price = log_slider(1e-5, 10, stops=31, start=0.01, label="α")
    knobs = [degrees.values, radius.values, price.values]
    cuts = [cut(X, y, degree) for degree in degrees.values]
    fits = {
        norm: [
            cuts,
            [budget(X, y, k, norm) for k in radius.values],
            [penalty(X, y, alpha, norm) for alpha in price.values],
        ]
        for norm in NORMS
    }
    scores = {n: [np.array([errors(*fit) for fit in row]) for row in fits[n]] for n in NORMS}

    @explore(
        degree=degrees,
        k=radius,
        alpha=price,
        norm=dropdown(list(NORMS), label="norm"),
        presets={
            "too tight": {"degree": 0, "k": 0.1, "alpha": 10},
            "too loose": {"degree": 15, "k": 30, "alpha": 1e-5},
            "L1 drops weights": {"k": 3, "norm": "L1"},
        },
    )
    def three_leashes(fig: Figure, norm: str) -> DrawFrame:
        fig.set_size_inches(9, 4.3)
        top, bottom = fig.subplots(2, 3, sharey="row", height_ratios=(1.15, 1))
        colors = [GREY, NORMS[norm].color, NORMS[norm].color]
        titles = ["Cut the orders…", "…or set a budget…", "…or charge a price"]
        for above, below, title, knob, score in zip(
            top, bottom, titles, knobs, scores[norm], strict=True
        ):
            curve_axes(above, f, title)
            above.set(xlabel="", ylabel="", xticks=[])
            draw_dots(above, x, y, size=6)
            below.plot(knob, score[:, 0], **TRAINING.line)
            below.plot(knob, score[:, 1], **TRUTH.line, linewidth=1.8)
        marks.log_axis(bottom[0], "y", ticks=[0.1, 1, 10])
        marks.log_axis(bottom[1], ticks=[0.1, 1, 10])
        marks.log_axis(bottom[2], ticks=[1e-4, 0.01, 1])
        top[0].set_ylabel("y")
        bottom[0].set(ylim=(0.015, 12), ylabel="error", xticks=degrees.values[::5])
        bottom[0].set_xlabel("degree (looser →)")
        bottom[1].set_xlabel("budget k (looser →)")
        bottom[2].set_xlabel("price α (tighter →)")
        keys = {r"$E_\mathrm{out}$": INK, r"$E_\mathrm{in}$": TRAINING.color}
        marks.key(bottom[1], keys)

        def frame(degree: int, k: float, alpha: float) -> str:
            outs, used = [], []
            for i, setting in enumerate((degree, k, alpha)):
                stop = knobs[i].index(setting)
                fit, (_, E_out) = fits[norm][i][stop], scores[norm][i][stop]
                draw_curve(top[i], fit, color=colors[i])
                mark_error(bottom[i], setting, E_out, colors[i])
                outs.append(number(E_out, 2))
                used.append(np.count_nonzero(fit[0]))
            return (
                f"Out-of-sample error: {outs[0]} for the cut, {outs[1]} for the budget, {outs[2]} "
                f"for the price. Non-zero weights: {used[0]}, {used[1]} and {used[2]}."
            )

        return frame


def shifted_targets(
    x: Array,
    y: Array,
    f: Array,
    fit_shifted: Callable[[Array, float], tuple[tuple[Array, Array], tuple[Array, Array]]],
    errors: Callable[[Array, Array], tuple[Array, Array]],
) -> None:
    """`fit_shifted(shifts, alpha)` gives w (n, d) and b (n,): with b free, then with b charged."""
    level = slider(0, 100, step=2.5, start=50, label="shift")
    price = log_slider(1e-4, 0.1, stops=31, start=0.01, label="α")
    shifts = np.array(level.values)
    fits = {a: [(w, b - shifts) for w, b in fit_shifted(shifts, a)] for a in price.values}
    scores = {a: [errors(w, b)[1] for w, b in fits[a]] for a in price.values}
    looks = [L2.line, {"color": GREY, "linestyle": "dashdot"}]

    @explore(
        shift=level, alpha=price, presets={"no shift": {"shift": 0}, "shift of 100": {"shift": 100}}
    )
    def shifted_targets(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1.15, 1))
        curve_axes(left, f, "A free bias moves with the data")
        left.set(ylim=(-8, 3), ylabel="y − shift")
        draw_dots(left, x, y)
        marks.log_axis(right, "y", ticks=[0.1, 1, 10, 100])
        right.set(xlim=(-3, 103), ylim=(0.07, 600), title="A charged bias falls behind")
        right.set(xlabel="shift added to every y", ylabel="out-of-sample error")
        marks.key(right, {"b charged": GREY, "b free": L2.color})

        def frame(shift: float, alpha: float) -> str:
            stop = level.values.index(shift)
            for (w, b), score, look in zip(fits[alpha], scores[alpha], looks, strict=True):
                draw_curve(left, (w[stop], b[stop]), **look)
                right.plot(shifts, score, **look)
                mark_error(right, shift, score[stop], look["color"])
            free, charged = (
                f"b = {number(round(b[stop] + shift, 2), 5)} and the error is {number(score[stop])}"
                for (_, b), score in zip(fits[alpha], scores[alpha], strict=True)
            )
            return f"Left free, {free}. Charged, {charged}."

        return frame
