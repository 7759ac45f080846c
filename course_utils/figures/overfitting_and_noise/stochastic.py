"""Random noise: the shop, the Legendre polynomials, and both errors against the degree."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure
from numpy.polynomial.legendre import legval

from course_utils.data.polynomials import noisy_samples, random_targets
from course_utils.explorer import explore, log_slider, picture, slider
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import FAINT, GREY, INK, TRAINING, TRUTH, UNREGULARIZED, VALIDATION
from course_utils.explorer.text import number
from course_utils.figures import marks
from course_utils.figures.overfitting_and_noise import curves
from course_utils.figures.overfitting_and_noise.curves import GRID, SAMPLES, TARGET
from course_utils.models.problem import Array

ERROR_RANGE = (1e-3, 1e3)
NEGLIGIBLE = 1e-4  # far above the round-off of an exact fit, whose digits must not be shown


def two_forecasts(pattern: Array, sales: Array, smooth: Array) -> None:
    """`pattern` (days,) is the target; `sales` and their `smooth` fits are (months, days)."""
    days, months = np.arange(1, len(pattern) + 1), 12

    @explore(month=slider(1, months, step=1, start=1, label="month"))
    def two_forecasts(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, sharex=True, sharey=True)
        left.set(title="This month, the copy is perfect…", ylabel="loaves sold")
        right.set_title("…but its spikes seldom come back")
        left.set(xlim=(0, len(days) + 1), ylim=(40, sales[: months + 1].max() + 10))
        for ax in (left, right):
            ax.set(xlabel="day of the month", xticks=[1, 10, 20, 30])
            ax.plot(days, pattern, **TARGET)
        names = {"copy": UNREGULARIZED.color, "smooth curve": GREY, "true pattern": INK}
        marks.key(left, names, "lower left")
        marks.key(right, {"next month": VALIDATION.color}, "lower left")

        def frame(month: int) -> str:
            now, later, curve = sales[month - 1], sales[month], smooth[month - 1]
            for ax, sold, role in ((left, now, TRAINING), (right, later, VALIDATION)):
                ax.plot(days, now, **UNREGULARIZED.line, linewidth=1.8)
                ax.plot(days, curve, color=GREY, linewidth=3)
                ax.plot(days, sold, **{**role.point, "markersize": 7.5})
            return (
                f"Mean squared error this month: copy 0, smooth curve "
                f"{np.mean((curve - now) ** 2):,.0f}. Next month: copy "
                f"{np.mean((now - later) ** 2):,.0f}, smooth curve "
                f"{np.mean((curve - later) ** 2):,.0f}."
            )

        return frame


def building_blocks() -> None:
    """Some Legendre polynomials, above random targets that end at each of them."""
    degrees = (1, 2, 10, 50)

    @picture
    def building_blocks(fig: Figure) -> str:
        fig.set_size_inches(9, 3.4)
        fig.suptitle("Higher degrees add finer wiggles", x=0.01, ha="left", weight="bold", size=13)
        top, bottom = fig.subplots(2, len(degrees), sharex=True)
        rng = np.random.default_rng(0)
        for degree, block, mix in zip(degrees, top, bottom, strict=True):
            block.set_title(f"q = {degree}", loc="center", weight="normal")
            block.plot(GRID, curves.on_grid(np.eye(degree + 1)[-1]), color=GREY, linewidth=1.8)
            mix.plot(GRID, curves.on_grid(random_targets(degree, 1, rng)[0]), color=INK, lw=1.5)
            mix.set_xlabel("x")
            curves.x_axis(mix)
            block.set(ylim=(-1.1, 1.1), yticks=[-1, 0, 1])
            mix.locator_params(axis="y", nbins=3)
        top[0].set_ylabel("Legendre\npolynomial q")
        bottom[0].set_ylabel("a target\nof degree q")
        fig.align_ylabels()
        return (
            "Above, four Legendre polynomials. Below each, a random mixture of it and all those "
            "of lower degree."
        )


def choose_a_degree(
    target: Array,
    fit: Callable[[Array, Array, int], Array],
    in_sample_error: Callable[[Array, Array, Array], Array],
    out_of_sample_error: Callable[[Array, Array, Array], Array],
) -> None:
    """Fits to samples of `target`. The three functions must work on stacks of samples."""
    flexibility = slider(0, 14, step=1, start=10, label="degree")
    noise = slider(0, 1.5, step=0.05, start=0.3, label="σ")
    size = log_slider(15, 240, stops=17, whole=True, start=15, label="m")
    degrees, sigmas = np.array(flexibility.values), np.array(noise.values)[:, None]

    # One set of draws serves every stop: σ stretches the noise, and m uncovers more points.
    rng = np.random.default_rng(0)
    x, noisy = noisy_samples(np.tile(target, (SAMPLES, 1)), size.values[-1], 1, rng)
    clean = legval(x, target)
    y = clean + sigmas[..., None] * (noisy - clean)
    fits, errors = {}, {}
    for m in size.values:
        rows = x[:, :m], y[..., :m]
        fits[m] = [fit(*rows, degree) for degree in flexibility.values]
        pairs = [
            [in_sample_error(w, *rows), out_of_sample_error(w, target, sigmas)] for w in fits[m]
        ]
        errors[m] = np.transpose(pairs, (2, 1, 3, 0))  # σ, in or out, sample, degree
    truth = curves.on_grid(target)

    @explore(
        degree=flexibility,
        sigma=noise,
        m=size,
        sample=slider(1, SAMPLES, step=1, start=1, label="sample"),
        presets={
            "too stiff": {"degree": 0},
            "through every dot": {"degree": 14},
            "no noise": {"sigma": 0},
        },
    )
    def choose_a_degree(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1.2, 1))
        curves.x_axis(left)
        left.set(ylim=curves.room_for(truth, 2), xlabel="x", ylabel="y")
        left.set_title("The fit answers only to the dots")
        left.plot(GRID, truth, **TARGET)
        marks.key(left, {"fit g": UNREGULARIZED.color, "target f": INK}, "lower right")
        marks.log_axis(right, "y", ticks=[0.001, 0.1, 10, 1000])
        right.set(xlim=(-0.5, 14.5), ylim=ERROR_RANGE, xticks=degrees[::2], xlabel="degree d")
        right.set(ylabel="mean squared error", title="Only one error is sure to fall")
        marks.key(right, {"out of sample": INK, "in sample": TRAINING.color})

        def frame(degree: int, sigma: float, m: int, sample: int) -> str:
            stop, run = noise.values.index(sigma), sample - 1
            curves.fitted_curve(left, curves.on_grid(fits[m][degree][stop, run]))
            curves.dots(left, x[run, :m], y[stop, run, :m])

            drawn = np.clip(errors[m][stop], 1e-8, 1e8)
            others = [np.column_stack([degrees, curve]) for curve in drawn[1]]
            marks.lines(right, others, color=FAINT, linewidth=0.8, zorder=1)
            marks.cursor(right, degree)
            for role, curve in zip((TRAINING, TRUTH), drawn[:, run], strict=True):
                right.plot(degrees, curve, **role.line)
                shown = np.clip(curve[degree], *ERROR_RANGE)
                marker = {1: "^", 0: role.marker, -1: "v"}[np.sign(curve[degree] - shown)]
                right.plot(degree, shown, **{**role.point, "marker": marker}, clip_on=False)
            return _diagnosis(degree, *errors[m][stop, :, run])

        return frame


def _diagnosis(degree: int, inside: Array, outside: Array) -> str:
    inside, outside = (np.where(error < NEGLIGIBLE, 0, error) for error in (inside, outside))
    best = int(np.argmin(outside))
    if outside[degree] == 0:
        verdict = "It has found the target exactly."
    elif degree == best:
        verdict = "No degree predicts better from this sample."
    else:
        fit, fault = ("less", "overfits") if degree > best else ("more", "underfits")
        verdict = (
            f"It {fault}: degree {best} follows the dots {fit} closely, "
            f"and scores {number(outside[best])} out of sample."
        )
    seen, unseen = (
        number(errors[degree]) if errors[degree] else f"under {NEGLIGIBLE}"
        for errors in (inside, outside)
    )
    return f"Degree {degree}'s error is {seen} in sample and {unseen} out of sample. {verdict}"
