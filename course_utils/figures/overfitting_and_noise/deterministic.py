"""Deterministic noise: what it is, how it passes for random, and what a fit makes of it."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.figure import Figure
from numpy.polynomial.legendre import legval

from course_utils.data.polynomials import noisy_samples
from course_utils.explorer import dropdown, explore, log_slider, slider
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import FAINT, GREY, INK, TRAINING, UNREGULARIZED
from course_utils.explorer.text import number
from course_utils.figures import marks
from course_utils.figures.overfitting_and_noise import curves
from course_utils.figures.overfitting_and_noise.curves import BEST, GRID, SAMPLES, TARGET
from course_utils.models.problem import Array

Split = Callable[[Array, int], tuple[Array, Array]]
MeanSquare = Callable[[Array], Array]

RIVALS = (2, 10)
# The course's dashes would break up a curve with this many turns.
WIGGLY_TARGET = {**TARGET, "linestyle": "solid", "linewidth": 1.1}


def out_of_reach(target: Array, split: Split, mean_square: MeanSquare) -> None:
    """`split(target, degree)` gives the coefficients of h* and of f − h*."""
    truth, orders = curves.on_grid(target), np.arange(len(target))
    sizes = np.sqrt(mean_square(np.diag(target)))
    bars = np.array([[(q, 0), (q, size)] for q, size in zip(orders, sizes, strict=True)])

    @explore(
        degree=slider(0, len(target) - 1, step=1, start=2, label="degree"),
        presets={"a larger set": {"degree": 10}, "nothing left over": {"degree": len(target) - 1}},
    )
    def out_of_reach(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1.6, 1))
        curves.x_axis(left)
        left.set(ylim=curves.room_for(truth, 0.3), xlabel="x", ylabel="y")
        left.set_title("Deterministic noise is what the set cannot follow")
        left.plot(GRID, truth, **WIGGLY_TARGET)
        marks.key(left, {"target f": INK, "best in the set, h*": GREY}, "lower center")
        right.set(xlim=(-1.5, len(target)), ylim=(0, 1.18 * sizes.max()))
        right.set(title="The set draws the line", xlabel="term q of the target")
        right.set_ylabel("size (root mean square)")
        marks.lines(right, bars, color=FAINT, linewidth=3)

        def frame(degree: int) -> str:
            best, rest = split(target, degree)
            heights = curves.on_grid(best)
            curves.shade_between(left, truth, heights)
            left.plot(GRID, heights, **{**BEST, "linewidth": 3})
            marks.lines(right, bars[: degree + 1], color=INK, linewidth=3)
            marks.cursor(right, degree + 0.5)
            if degree < 36:
                marks.label(right, (degree + 0.5, 1.1 * sizes.max()), "noise →", GREY, (5, 0))
            else:
                marks.label(right, (degree + 0.5, 1.1 * sizes.max()), "← signal", INK, (-5, 0))
            left_over, whole = float(mean_square(rest)), float(mean_square(target))
            return (
                f"For the set of degree {degree}, the deterministic noise has a mean square of "
                f"{number(left_over, 2)}: {number(100 * left_over / whole, 2)}% of the target's."
            )

        return frame


def two_noises(rest: Array, mean_square: MeanSquare) -> None:
    """The deterministic noise with coefficients `rest`, under random noise of the same size."""
    plenty, repeats = 2000, 10
    rng = np.random.default_rng(0)
    x, fixed = noisy_samples(rest, plenty, 0, rng)
    random = np.sqrt(mean_square(rest)) * rng.normal(size=(repeats, plenty))
    reach = 4 * np.sqrt(mean_square(rest))

    @explore(
        m=log_slider(15, 500, stops=31, whole=True, start=15, label="m"),
        repeat=slider(1, repeats, step=1, start=1, label="measurement"),
    )
    def two_noises(fig: Figure) -> DrawFrame:
        axes = fig.subplots(2, 2, sharex=True, sharey=True)
        curves.x_axis(axes[0, 0])
        axes[0, 0].set(ylim=(-reach, reach), title="With few points, both look like scatter")
        axes[0, 1].set_title(f"With {plenty:,}, one is a curve")
        axes[0, 0].set_ylabel("stochastic\ny − f")
        axes[1, 0].set_ylabel("deterministic\nf − h*")
        for ax in axes.flat:
            ax.axhline(0, color=FAINT, linewidth=1, zorder=0)
        for ax in axes[1]:
            ax.set_xlabel("x")
        specks = {"color": TRAINING.color, "markersize": 2.6, "markeredgewidth": 0}
        axes[1, 1].plot(x, fixed, "o", **specks)

        def frame(m: int, repeat: int) -> str:
            seen = random[repeat - 1, :m], fixed[:m]
            for ax, noise in zip(axes[:, 0], seen, strict=True):
                if m <= 60:
                    curves.stems(ax, x[:m], np.zeros(m), noise)
                curves.dots(ax, x[:m], noise)
            axes[0, 1].plot(x, random[repeat - 1], "o", **specks)
            above, below = (number(float(np.mean(noise**2)), 2) for noise in seen)
            return (
                f"Both noises have a mean square of {number(float(mean_square(rest)), 2)}. "
                f"At these {m} inputs it comes to {above} above and {below} below."
            )

        return frame


def chasing_the_noise(
    worlds: Mapping[str, tuple[Array, float]],
    fit: Callable[[Array, Array, int], Array],
    split: Split,
    mean_square: MeanSquare,
) -> None:
    """Degrees 2 and 10 on the same dots. `worlds` maps a name to a target and its σ."""
    size = log_slider(15, 240, stops=17, whole=True, start=15, label="m")
    data, fits = {}, {}
    for name, (target, sigma) in worlds.items():
        targets, rng = np.tile(target, (SAMPLES, 1)), np.random.default_rng(0)
        x, y = data[name] = noisy_samples(targets, size.values[-1], sigma, rng)
        for degree in RIVALS:
            noise = y - legval(x, split(target, degree)[0])
            for m in size.values:
                fits[name, degree, m] = [fit(x[:, :m], seen[:, :m], degree) for seen in (y, noise)]

    @explore(
        world=dropdown(list(worlds), label="target"),
        m=size,
        sample=slider(1, SAMPLES, step=1, start=1, label="sample"),
        presets={"plenty of points": {"m": 240}, "noisy degree 10": {"world": list(worlds)[-1]}},
    )
    def chasing_the_noise(fig: Figure, world: str) -> DrawFrame:
        fig.set_size_inches(9, 4.3)
        axes = fig.subplots(2, 2, sharex=True, sharey="row", height_ratios=(1.25, 1))
        (target, sigma), (x, y) = worlds[world], data[world]
        truth = curves.on_grid(target)
        curves.x_axis(axes[0, 0])
        axes[0, 0].set(ylim=curves.room_for(truth, 0.7), ylabel="the data: y")
        axes[1, 0].set(ylim=(-2.6, 2.6), ylabel="the noise: y − h*")
        titles = ("Degree 2: more noise, little freedom", "Degree 10: less noise, free to chase it")
        for degree, (top, bottom), title in zip(RIVALS, axes.T, titles, strict=True):
            best, rest = (curves.on_grid(part) for part in split(target, degree))
            top.set_title(title)
            bottom.set_xlabel("x")
            for ax, middle in ((top, best), (bottom, np.zeros_like(best))):
                curves.shade_between(ax, middle + rest, middle)
                ax.plot(GRID, middle, **{**BEST, "linewidth": 1.8})
                ax.plot(GRID, middle + rest, **{**WIGGLY_TARGET, "linewidth": 0.8})
        names = {"fit g": UNREGULARIZED.color, "target f": INK, "best h*": GREY}
        for place, (name, color) in zip((0.36, 0.58, 0.82), names.items(), strict=True):
            where = {"transform": axes[0, 0].transAxes, "weight": "bold"}
            marks.label(axes[0, 0], (place, 0.1), name, color, backed=True, **where)
        fig.align_ylabels()

        def frame(m: int, sample: int) -> str:
            run, sums = sample - 1, []
            for degree, column in zip(RIVALS, axes.T, strict=True):
                best, rest = split(target, degree)
                seen = y[run, :m], y[run, :m] - legval(x[run, :m], best)
                for ax, heights, w in zip(column, seen, fits[world, degree, m], strict=True):
                    curves.fitted_curve(ax, curves.on_grid(w[run]))
                    curves.dots(ax, x[run, :m], heights)
                terms = sigma**2, mean_square(rest), mean_square(fits[world, degree, m][1][run])
                sums.append(" + ".join(number(float(term), 2) for term in terms))
            return (
                f"Stochastic + deterministic + chase is {sums[0]} for degree 2, "
                f"and {sums[1]} for degree 10."
            )

        return frame
