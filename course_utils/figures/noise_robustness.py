"""Figures for lesson 11: noise on the weights and on the labels."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import softmax

from course_utils.explorer import dropdown, explore, log_slider, picture, slider
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import (
    FAINT,
    FLAT,
    GREY,
    INK,
    L2,
    METHOD,
    STEEP,
    TRAINING,
    TRUTH,
    UNREGULARIZED,
    Role,
)
from course_utils.explorer.text import number
from course_utils.figures import marks
from course_utils.models.network import Layers, stack
from course_utils.models.problem import Array

Predict = Callable[[Layers, Array], Array]
Shake = Callable[[Layers, float, np.random.Generator], Layers]
Curve = Callable[[Array], Array]

DRAWN, MEASURED = 15, 200  # shaken copies
GRID = np.linspace(-1, 1, 101)[:, None]
STEPS_AXIS = "training steps τ"


def fragile_fit(
    predict: Predict, shake: Shake, layers: Layers, x: Array, y: Array, truth: Curve, eta: float
) -> None:
    """The first of the stacked networks on its data, and copies of it shaken by variance `eta`."""
    first = [layer[0] for layer in layers]
    fit = predict(first, GRID)
    copies, move = _shaken(predict, shake, first, x[0], eta)

    @picture
    def fragile_fit(fig: Figure) -> str:
        left, right = fig.subplots(1, 2, sharey=True)
        _curve_axes(left, "The network chases the noise…", truth)
        _curve_axes(right, "…and a small shake throws it off", truth)
        left.set_ylabel("y")
        _draw_copies(right, copies, UNREGULARIZED)
        for ax in (left, right):
            _draw_fit(ax, x[0], y[0], fit, UNREGULARIZED)
        marks.key(left, {"data": TRAINING.color, "truth": INK, "network": UNREGULARIZED.color})
        marks.key(right, {f"{DRAWN} shaken copies": UNREGULARIZED.color})
        return (
            f"Noise of standard deviation {number(np.sqrt(eta))} on every weight moves the "
            f"predictions at the data by {move:.1f} (root mean square)."
        )


def two_valleys(
    loss: Curve, noisy_loss: Callable[[Array, float], Array], minima: Array, curvatures: Array
) -> None:
    """`minima` and `curvatures` are those of `loss`: the sharp valley's, then the flat one's."""
    control = slider(0, 0.08, step=0.002, start=0.04, label="η")
    etas, w = np.array(control.values), np.linspace(-2.6, 2.8, 271)
    floors = np.array([noisy_loss(minima, eta) for eta in etas])
    valleys = (("sharp", STEEP), ("flat", FLAT))

    @explore(eta=control, presets={"no noise": {"eta": 0}, "the swap": {"eta": 0.018}})
    def two_valleys(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1.25, 1), sharey=True)
        left.set(xlim=w[[0, -1]], ylim=(0, 1.08), xlabel="weight w", ylabel="loss")
        left.set_title("Noise fills in the sharp valley…")
        left.plot(w, loss(w), **UNREGULARIZED.line, linewidth=1.8)
        marks.key(
            left, {"no noise": UNREGULARIZED.color, "with noise": METHOD.color}, "lower right"
        )
        right.set(xlim=(-0.003, 0.083), title="…until the flat one is better")
        right.set_xlabel("variance of the weight noise η")
        for (name, role), floor, lam in zip(valleys, floors.T, curvatures, strict=True):
            right.plot(etas, floor, **role.line)
            right.plot(etas, floor[0] + etas * lam / 2, ":", color=role.color, linewidth=1.4)
            marks.label(right, (0.068, floor[34]), name, role.color, (0, -8), weight="bold")
        marks.key(right, {"dotted: J + ηλ/2": GREY}, "lower right")

        def frame(eta: float) -> str:
            sharp, flat = floor = floors[control.values.index(eta)]
            left.plot(w, noisy_loss(w, eta), color=METHOD.color, linewidth=3)
            marks.cursor(right, eta)
            for (_, role), place, height in zip(valleys, minima, floor, strict=True):
                left.plot(place, height, **role.point)
                right.plot(eta, height, **role.point)
            return (
                f"The expected loss is {sharp:.3f} at the sharp minimum and {flat:.3f} at the flat "
                f"one, so the {'sharp' if sharp < flat else 'flat'} one wins."
            )

        return frame


def shaken_networks(
    predict: Predict,
    shake: Shake,
    fits: Mapping[float, Layers],
    errors: Mapping[float, Array],
    x: Array,
    y: Array,
    truth: Curve,
) -> None:
    """`fits` and `errors` map each training η, 0 first, to one network or error for each sample."""
    etas = list(fits)
    table = np.array([errors[eta] for eta in etas])

    @explore(
        test=log_slider(1e-4, 0.1, stops=31, start=0.01, label="η in the shake"),
        trained=dropdown(etas[1:], start=etas[-2], label="η in training"),
        sample=slider(1, len(x), step=1, start=1, label="sample"),
        presets={"a hard shake": {"test": 0.1}, "too much noise": {"trained": etas[-1]}},
    )
    def shaken_networks(fig: Figure) -> DrawFrame:
        left, middle, right = fig.subplots(1, 3, width_ratios=(1, 1, 0.95))
        _curve_axes(left, "Trained without noise", truth)
        _curve_axes(middle, "Noise steadies the fit…", truth)
        left.set_ylabel("y")
        middle.tick_params(labelleft=False)
        marks.log_axis(right, "y", ticks=[0.01, 0.03, 0.1, 0.3, 1])
        right.set(ylim=(table.min() / 1.3, table.max() * 1.3), title="…and can improve it")
        right.set(xlim=(-0.4, len(etas) - 0.6), xlabel="η in training")
        right.set_ylabel("mean squared error from the truth")
        right.set_xticks(range(len(etas)), [number(eta) for eta in etas])
        right.plot(table, color=FAINT, linewidth=0.9)

        def frame(test: float, trained: float, sample: int) -> str:
            row, moves = sample - 1, []
            right.plot(table[:, row], **TRUTH.line)
            for ax, eta, role in ((left, 0, UNREGULARIZED), (middle, trained, METHOD)):
                layers = [layer[row] for layer in fits[eta]]
                copies, move = _shaken(predict, shake, layers, x[row], test)
                _draw_copies(ax, copies, role)
                _draw_fit(ax, x[row], y[row], predict(layers, GRID), role)
                right.plot(etas.index(eta), errors[eta][row], **{**role.point, "markersize": 15})
                moves.append(number(move, 2))
            return (
                f"The shake moves the plain fit by {moves[0]} and the noise-trained fit by "
                f"{moves[1]}. Unshaken, the noise-trained fit is nearer the truth in "
                f"{np.sum(errors[trained] < errors[0])} of {len(x)} samples."
            )

        return frame


def finish_line(
    descend: Callable[[Array], Array],
    smooth: Callable[[int, float], Array],
    logit_gap: Callable[[Array, int], Array],
    best_gap: Callable[[float], float],
) -> None:
    """`descend(targets)` gives the logits (steps, …, classes) after each step towards them."""
    label, control = 3, slider(0, 0.9, step=0.02, start=0.1, label="s")
    targets = np.array([smooth(label, s) for s in control.values])
    run = descend(targets)
    time = log_slider(1, len(run), whole=True, start=len(run), label="τ")
    steps = np.array(time.values)
    logits = run[steps - 1]
    gaps, classes = logit_gap(logits, label), np.arange(targets.shape[-1])

    @explore(
        s=control,
        tau=time,
        presets={
            "hard targets": {"s": 0},
            "barely smoothed": {"s": 0.02},
            "nothing to learn": {"s": 0.9},
        },
    )
    def finish_line(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1, 1.15))
        left.set(xlim=(-0.6, classes[-1] + 0.6), xticks=classes, ylim=(0, 1.04))
        left.set(xlabel="class", ylabel="probability", title="A target that can be reached…")
        marks.key(left, {"target": GREY, "prediction": METHOD.color}, "upper right")
        marks.log_axis(right, ticks=[1, 10, 100, 1000])
        right.set(xlim=(0.75, 1.4 * steps[-1]), ylim=(-0.4, 1.08 * gaps.max()))
        right.set(xlabel=STEPS_AXIS, ylabel="logit gap", title="…gives the gap a place to stop")
        right.plot(steps, gaps[:, 0], **UNREGULARIZED.line)
        names = {"hard targets": UNREGULARIZED.color, "smoothed": METHOD.color}
        marks.key(right, {**names, "dotted: best gap": GREY})

        def frame(s: float, tau: int) -> str:
            i, j = time.values.index(tau), control.values.index(s)
            predicted = softmax(logits[i, j])
            marks.lines(left, _bars(targets[j]), color=FAINT, linewidth=22)
            marks.lines(left, _bars(predicted), color=METHOD.color, linewidth=9)
            right.plot(steps, gaps[:, j], color=METHOD.color)
            right.plot(tau, gaps[i, j], **{**METHOD.point, "markersize": 15})
            if s > 0:
                right.plot(steps[[0, -1]], [best_gap(s)] * 2, ":", color=GREY, linewidth=1.5)
            goal = f"The best gap is {abs(best_gap(s)):.2f}" if s > 0 else "No gap is large enough"
            return (
                f"After step {tau:,} the gap is {abs(gaps[i, j]):.2f}, and the label gets "
                f"{predicted[label]:.2%} against a target of {targets[j, label]:.0%}. {goal}."
            )

        return frame


def wrong_label_race(
    errors: Array, rejected: Array, arms: Sequence[tuple[float, float]], steps: Array, wrong: float
) -> None:
    """Final test `errors` (splits, arms), and the share of labels `rejected` (splits, steps, arms).

    Each arm is (s, α), with at least one at 0. The first is the plain network.
    """
    errors, rejected = 100 * errors, 100 * rejected
    mean = errors.mean(axis=0)
    smoothed, decayed = ([i for i, arm in enumerate(arms) if arm[kind]] for kind in (0, 1))
    best_s, best_alpha = (min(own, key=lambda i: mean[i]) for own in (smoothed, decayed))
    names = [f"s = {s}" if s else f"α = {alpha}" if alpha else "plain" for s, alpha in arms]
    roles = [METHOD if s else L2 if alpha else UNREGULARIZED for s, alpha in arms]

    @picture
    def wrong_label_race(fig: Figure) -> str:
        left, right = fig.subplots(1, 2, width_ratios=(1, 1.2))
        left.set(xlim=(0, 1.1 * errors.max()), xlabel="test error (%)")
        left.set(ylim=(len(arms) - 0.5, -0.6), title="Tuned decay ends lowest…")
        left.set_yticks(range(len(arms)), names)
        for i, role in enumerate(roles):
            left.barh(i, mean[i], height=0.66, color=role.color, alpha=0.25)
            beside = i + np.linspace(-0.18, 0.18, len(errors))
            left.plot(errors[:, i], beside, "o", color=role.color, markersize=5.5)
            marks.label(left, (0, i), f"{mean[i]:.0f}%", offset=(5, 0), fontsize=11)

        right.set(xlim=(0, 1.45 * steps[-1]), ylim=(-2.8, 32), xlabel=STEPS_AXIS)
        right.set(
            ylabel="training labels rejected (%)", title="…and does not give in to the labels"
        )
        right.set_xticks(np.linspace(0, steps[-1], 4))
        right.plot([0, steps[-1]], [100 * wrong] * 2, **TRUTH.line, linewidth=1.3)
        shown = sorted({0, smoothed[0], best_s, best_alpha})
        for i in shown:
            runs = rejected[..., i]
            band = {"color": roles[i].color, "alpha": 0.13, "linewidth": 0}
            right.fill_between(steps, runs.min(axis=0), runs.max(axis=0), **band)
            right.plot(steps, runs.mean(axis=0), **roles[i].line)
        ends = [100 * wrong, *rejected[:, -1, shown].mean(axis=0)]
        curves = ["share wrong", *(names[i] for i in shown)]
        marks.name_curves(right, steps[-1], 1.06 * steps[-1], ends, curves, gap=2.1)
        return (
            f"Dots are splits, and bands their range. Mean test error is {mean[0]:.0f}% for the "
            f"plain network, {mean[best_s]:.0f}% for the best smoothing ({names[best_s]}) and "
            f"{mean[best_alpha]:.0f}% for the best decay ({names[best_alpha]})."
        )


def _shaken(
    predict: Predict, shake: Shake, layers: Layers, x: Array, eta: float
) -> tuple[Array, float]:
    """A few shaken curves (copies, grid, 1), and how far many copies move the predictions at x."""
    # The draws are fixed, so a slider only scales them.
    copies = shake(stack([layers] * MEASURED), eta, np.random.default_rng(0))
    move = np.sqrt(np.mean((predict(copies, x) - predict(layers, x)) ** 2))
    return predict([layer[:DRAWN] for layer in copies], GRID), float(move)


def _curve_axes(ax: Axes, title: str, truth: Curve) -> None:
    ax.set(title=title, xlim=(-1.04, 1.04), ylim=(-3, 3), xlabel="x", xticks=[-1, 0, 1])
    ax.plot(GRID, truth(GRID), **TRUTH.line, linewidth=1.5)


def _draw_copies(ax: Axes, copies: Array, role: Role) -> None:
    curves = [np.hstack([GRID, copy]) for copy in copies]
    marks.lines(ax, curves, color=role.color, linewidth=0.9, alpha=0.35)


def _draw_fit(ax: Axes, x: Array, y: Array, fit: Array, role: Role) -> None:
    ax.plot(GRID, fit, color=role.color, linewidth=2.8)
    ax.plot(x, y, "o", color=TRAINING.color, markeredgecolor="white", markersize=6.5)


def _bars(heights: Array) -> list[list[tuple[int, float]]]:
    return [[(place, 0), (place, height)] for place, height in enumerate(heights)]
