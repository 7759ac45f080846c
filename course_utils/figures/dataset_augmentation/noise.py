"""Noise as augmentation: in least squares, in a classifier, and in an autoencoder."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from course_utils.explorer import explore, list_slider, picture, progress, slider
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import FAINT, GREY, L2, METHOD, TRAINING, UNREGULARIZED
from course_utils.figures import marks
from course_utils.figures.dataset_augmentation import parts
from course_utils.models.problem import Array

Fit = tuple[Array, float]

DRAWS = 6
MOST_DRAWN = 16  # copies in the cloud: more would only slow the frame


def noisy_copies(
    noisy_fit: Callable[[Array, Array, Array], Fit],
    ridge_twin: Callable[[Array, Array, float], Fit],
    X: Array,
    y: Array,
    names: Sequence[str],
) -> None:
    """`noisy_fit(X, y, noise)` takes noise (copies, m, d); `ridge_twin(X, y, σₓ)` is its limit."""
    counts = list_slider(2 ** np.arange(9), start=16, label="copies")
    levels = slider(0.05, 1.5, step=0.05, start=0.8, label="σₓ")
    noise = np.random.default_rng(0).standard_normal((DRAWS, counts.values[-1], *X.shape))
    j = names.index("bmi")
    bmi = X[:, [j]]
    weights, lines = {}, {}
    for sigma_x in progress(levels.values, "Fitting noisy copies"):
        for copies in counts.values:
            scaled = sigma_x * noise[:, :copies]
            weights[copies, sigma_x] = np.array([noisy_fit(X, y, draw)[0] for draw in scaled])
            lines[copies, sigma_x] = noisy_fit(bmi, y, scaled[0][..., [j]])
    twins = {s: (ridge_twin(bmi, y, s), ridge_twin(X, y, s)[0]) for s in (0, *levels.values)}
    ends, places = np.array([-4.5, 4.5]), np.arange(len(names))
    across = places + np.linspace(-0.2, 0.2, DRAWS)[:, None]

    def line(fit: Fit) -> tuple[Array, Array]:
        return ends, fit[0] * ends + fit[1]

    @explore(
        copies=counts,
        sigma_x=levels,
        presets={
            "one copy": {"copies": 1},
            "256 copies": {"copies": 256},
            "heavy noise": {"copies": 256, "sigma_x": 1.5},
        },
    )
    def noisy_copies(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1, 1.3))
        left.set(title="One input: noise flattens the fit", xlim=ends, ylim=(0, 1.45 * y.max()))
        left.set(xlabel=f"bmi (up to {MOST_DRAWN} copies drawn)", ylabel="progression y")
        left.plot(*line(twins[0][0]), **UNREGULARIZED.line)
        key = {"no noise": UNREGULARIZED, "noisy copies": METHOD, "ridge, α = σₓ²": L2}
        marks.key(left, {name: role.color for name, role in key.items()})
        right.set(title="Ten inputs: the copies settle on ridge")
        right.set(xlim=(-0.6, len(names) - 0.4), xlabel="measurement")
        reach = 1.1 * max(np.abs(w).max() for w in (twins[0][1], *weights.values()))
        right.set_yscale("asinh", linear_width=10)
        ticks = [tick for tick in (-100, -30, -10, 0, 10, 30, 100) if abs(tick) < reach]
        right.set_yticks(ticks, [str(tick).replace("-", "−") for tick in ticks])
        right.set(ylim=(-reach, reach), ylabel="weight (large ones squeezed)")
        right.minorticks_off()
        right.set_xticks(places, names, fontsize=10.5)
        right.axhline(0, color=FAINT, linewidth=1)
        right.plot(places, twins[0][1], **{**UNREGULARIZED.point, "markersize": 14})

        def frame(copies: int, sigma_x: float) -> str:
            cloud = bmi.T + sigma_x * noise[0, : min(copies, MOST_DRAWN), :, j]
            left.plot(cloud.ravel(), np.tile(y, len(cloud)), ".", color=FAINT, markersize=4)
            left.plot(bmi, y, "o", color=TRAINING.color, markersize=5)
            twin_line, twin = twins[sigma_x]
            left.plot(*line(twin_line), **L2.line, linewidth=5)
            left.plot(*line(lines[copies, sigma_x]), **METHOD.line)
            found = weights[copies, sigma_x]
            dashes = [[(i - 0.4, w), (i + 0.4, w)] for i, w in enumerate(twin)]
            marks.lines(right, dashes, color=L2.color, linewidth=3)
            right.plot(across.ravel(), found.ravel(), "o", color=METHOD.color, ms=4.5, mew=0)
            gap = np.linalg.norm(found - twin, axis=1).mean() / np.linalg.norm(twin)
            return (
                f"With {copies} noisy {'copy' if copies == 1 else 'copies'} of each patient, the "
                f"ten weights miss those of ridge at α = {sigma_x**2:.4g} by {gap:.0%} of their "
                f"length, on average over {DRAWS} draws of the noise."
            )

        return frame


def noisy_networks(plain: Array, errors: Mapping[str, Mapping[float, Array]]) -> None:
    """`errors[place][level]` has each split's test error, for inputs and then hidden units."""

    @picture
    def noisy_networks(fig: Figure) -> str:
        axes = fig.subplots(1, len(errors), sharey=True)
        phrases = []
        titles = ("Input noise helps a little", "Hidden noise helps less")
        for ax, title, (place, runs) in zip(axes, titles, errors.items(), strict=True):
            levels, changes = [0, *runs], 100 * (np.array([plain, *runs.values()]) - plain)
            ax.axhline(0, **UNREGULARIZED.line)
            parts.spread(ax, levels, changes, METHOD)
            ax.plot(levels, changes.mean(axis=1), **parts.CHOSEN)
            ax.set(title=title, xticks=levels)
            ax.set_xlabel(f"standard deviation of noise on the {place}")
            best = min(runs, key=lambda level: runs[level].mean())
            phrases.append(
                f"{runs[best].mean():.1%} with {best:g} on the {place} (lower in "
                f"{np.sum(runs[best] < plain)} of {len(plain)} splits)"
            )
        axes[0].set_ylabel("change in test error (points)")
        marks.key(axes[0], {"with noise": METHOD.color, "without": UNREGULARIZED.color})
        return f"Mean error is {plain.mean():.1%} without noise, {', and '.join(phrases)}."


def denoising(rebuild: Callable[[Array], Array], clean: Array, trained_at: float) -> None:
    """`rebuild(X)` gives (plain or denoising, starts, rows, 64). `clean` are unseen images."""
    control = slider(0, 0.6, step=0.02, start=trained_at, label="σₓ at test")
    levels = np.array(control.values)
    noise = np.random.default_rng(0).standard_normal(clean.shape)
    shown, errors = [], np.empty((len(levels), *rebuild(clean[:1]).shape[:2]))
    for stop, level in enumerate(levels):
        noisy = clean + level * noise
        rebuilt = rebuild(noisy)
        shown.append(np.array([clean[:6], noisy[:6], *rebuilt[:, 0, :6]]))
        errors[stop] = np.sqrt(((rebuilt - clean) ** 2).mean(axis=(-2, -1)))

    @explore(sigma_x=control, presets={"clean input": {"sigma_x": 0}})
    def denoising(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1.3, 1))
        rows = ["clean", "input", "plain\nnetwork", "denoising\nnetwork"]
        parts.sheet_axes(left, rows, 6, "Trained on noise, it learns to remove it")
        right.set(title="Clean input is its weak spot", xlim=(0, 0.61), ylim=(0, 0.61))
        right.set(xlabel="noise σₓ on the test images", ylabel="pixel error (root mean square)")
        right.plot(levels, levels, color=GREY, linewidth=1.2)
        parts.spread(right, levels, errors[:, 0], UNREGULARIZED)
        parts.spread(right, levels, errors[:, 1], METHOD)
        marks.key(right, {"input": GREY, "plain": UNREGULARIZED.color, "denoising": METHOD.color})

        def frame(sigma_x: float) -> str:
            stop = control.values.index(sigma_x)
            parts.sheet(left, shown[stop])
            marks.cursor(right, sigma_x)
            plain, denoised = errors[stop].mean(axis=1)
            return (
                f"Pixel error is {sigma_x:.2f} in the input, {plain:.2f} after the "
                f"plain autoencoder, and {denoised:.2f} after the denoising one."
            )

        return frame
