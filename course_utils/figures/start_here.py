"""Figures for lesson 00: start here."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from course_utils.data.synthetic import noisy_sine, sine
from course_utils.explorer import explore, list_slider, log_slider, slider
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import INK, L2, TRAINING, TRUTH, UNREGULARIZED, VALIDATION
from course_utils.explorer.text import number
from course_utils.figures import marks
from course_utils.models import descent_path, ridge_path
from course_utils.models.problem import Array, Path

Rows = tuple[Array, Array]

DEGREE, POINTS, NOISE, TEST_POINTS = 12, 15, 0.2, 1000
GRID = np.linspace(-1, 1, 300)
ERROR_KEY = {"test": VALIDATION.color, "training": TRAINING.color}


class Sample(NamedTuple):
    """One sample's fits on GRID (n, 300), and their training and test errors (2, n)."""

    x: Array
    y: Array
    curves: Array
    errors: Array


def fit_sample(seed: int, alphas: Array) -> Sample:
    def powers(x: Array) -> Array:
        return np.vander(x, DEGREE + 1, increasing=True)[:, 1:]

    rng = np.random.default_rng(seed)
    x, y = noisy_sine(POINTS, NOISE, rng)
    x_test, y_test = noisy_sine(TEST_POINTS, NOISE, rng)
    path = ridge_path(powers(x), y, alphas)
    errors = _errors(path, (powers(x), y), (powers(x_test), y_test))
    return Sample(x, y, path.w @ powers(GRID).T + path.b[:, None], errors)


def wild_polynomial() -> None:
    """A polynomial with nearly as many weights as points, with and without a penalty."""
    strength = log_slider(1e-10, 10, stops=45, start=1e-3, label="α")
    draw = slider(1, 20, step=1, start=1, label="sample")
    alphas = np.array([0, *strength.values])
    samples = {seed: fit_sample(seed, alphas) for seed in draw.values}

    @explore(
        alpha=strength,
        sample=draw,
        presets={"too weak": {"alpha": 1e-10}, "too strong": {"alpha": 10}},
    )
    def wild_polynomial(fig: Figure) -> DrawFrame:
        fig.set_size_inches(9, 3.2)  # leaves room for the title on the first screen
        left, right = fig.subplots(1, 2, width_ratios=(1.35, 1))
        left.set(xlim=(-1.03, 1.03), ylim=(-2, 3), xticks=[-1, 0, 1], xlabel="x", ylabel="y")
        left.set_title("A penalty tames a wild polynomial")
        left.plot(GRID, sine(GRID), **TRUTH.line, linewidth=1.6)
        marks.key(left, {"no penalty": UNREGULARIZED.color, "penalty α": L2.color, "truth": INK})
        marks.log_axis(right, ticks=[1e-10, 1e-6, 0.01, 10])
        marks.log_axis(right, "y", ticks=[0.01, 1, 100])
        right.set(xlim=(5e-11, 20), ylim=(1e-3, 1e3), title="Worse fit, better predictions")
        right.set(xlabel="penalty strength α", ylabel="mean squared error")
        marks.key(right, ERROR_KEY, "upper right")

        def frame(alpha: float, sample: int) -> str:
            x, y, curves, errors = samples[sample]
            stop = 1 + strength.values.index(alpha)
            left.plot(GRID, np.clip(curves[0], -50, 50), **UNREGULARIZED.line, linewidth=1.8)
            left.plot(GRID, np.clip(curves[stop], -50, 50), **L2.line, linewidth=3)
            left.plot(x, y, **{**TRAINING.point, "markersize": 8})
            _error_curves(right, alphas[1:], errors[:, 1:])
            _mark_errors(right, alpha, errors[:, stop])
            return (
                f"The penalty takes the training error from {number(errors[0, 0], 2)} to "
                f"{number(errors[0, stop], 2)}, and the test error from {number(errors[1, 0], 2)} "
                f"to {number(errors[1, stop], 2)}."
            )

        return frame


def two_brakes(training: Rows, test: Rows) -> None:
    """Ridge over α beside descent over τ and ε. Each argument is a pair (X, y)."""
    # Strong to weak, so that both sliders release their brake towards the right.
    strength = list_slider(log_slider(1e-3, 100).values[::-1], start=1, label="α")
    steps = log_slider(1, 100_000, stops=46, whole=True, start=100, label="τ")
    rate = log_slider(1e-3, 0.32, stops=31, start=0.01, label="ε")
    alphas, taus = np.array(strength.values), np.array(steps.values)
    X, y = training
    limit = 2 * len(X) / np.linalg.norm(X - X.mean(axis=0), 2) ** 2

    def descent_errors(epsilon: float) -> Array:
        """Infinite from the step where a diverging run has grown 10²⁰ times."""
        growth = np.log10(max(1, 2 * epsilon / limit - 1))
        errors, finite = np.full((2, len(taus)), np.inf), taus * growth < 20
        errors[:, finite] = _errors(descent_path(X, y, epsilon, taus[finite]), training, test)
        return errors

    penalized = _errors(ridge_path(X, y, alphas), training, test)
    stopped = {epsilon: descent_errors(epsilon) for epsilon in rate.values}

    @explore(
        alpha=strength,
        tau=steps,
        epsilon=rate,
        presets={
            "brakes off": {"alpha": 1e-3, "tau": 100_000},
            "longer steps": {"epsilon": 0.1, "tau": 10},
            "steps too long": {"epsilon": 0.32},
        },
    )
    def two_brakes(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, sharey=True)
        marks.log_axis(left, ticks=[0.001, 0.1, 10])
        left.set(xlim=(140, 7e-4), ylim=(0, 10_600), title="Weaken the penalty…")
        left.set(xlabel="penalty strength α, strong to weak", ylabel="mean squared error")
        marks.log_axis(right, ticks=[1, 100, 10_000])
        right.set(xlim=(0.7, 1.4e5), title="…or train for longer: the same bend")
        right.set_xlabel("training steps τ")
        _error_curves(left, alphas, penalized)
        marks.key(left, ERROR_KEY, "lower left")

        def frame(alpha: float, tau: int, epsilon: float) -> str:
            ridge_now = penalized[:, strength.values.index(alpha)]
            descent_now = stopped[epsilon][:, steps.values.index(tau)]
            _mark_errors(left, alpha, ridge_now)
            _error_curves(right, taus, stopped[epsilon])
            _mark_errors(right, tau, descent_now)
            outcome = f"After {tau:,} step{'s' * (tau > 1)} of descent it is {descent_now[1]:,.0f}."
            if epsilon > limit:
                marks.label(right, (400, 4500), f"diverges at ε = {epsilon}", backed=True)
                outcome = f"Descent diverges: on these data ε must stay below {number(limit)}."
            return f"With the penalty the test error is {ridge_now[1]:,.0f}. {outcome}"

        return frame


def _errors(path: Path, *sets: Rows) -> Array:
    return np.array([np.mean((X @ path.w.T + path.b - y[:, None]) ** 2, axis=0) for X, y in sets])


def _error_curves(ax: Axes, settings: Array, errors: Array) -> None:
    for role, curve in zip((TRAINING, VALIDATION), errors, strict=True):
        ax.plot(settings, np.minimum(curve, 1e7), **role.line)


def _mark_errors(ax: Axes, setting: float, errors: Array) -> None:
    marks.cursor(ax, setting)
    for role, error in zip((TRAINING, VALIDATION), errors, strict=True):
        ax.plot(setting, min(error, 1e7), **role.point)
