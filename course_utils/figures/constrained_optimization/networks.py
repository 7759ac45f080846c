"""Networks on digits: what their units hold, how long their weights are, and which are dead."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from numpy.typing import NDArray

from course_utils.explorer import dropdown, explore, list_slider, slider
from course_utils.explorer.controls import Control
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import FAINT, GREY, INK, L2, METHOD, UNREGULARIZED
from course_utils.figures import marks
from course_utils.models.network import Layers
from course_utils.models.problem import Array

# At one step: each run's test error, each layer's norms (runs, units), and each hidden layer's
# dead units (runs, units).
Report = tuple[Array, Sequence[Array], Sequence[NDArray[np.bool_]]]
Contest = Mapping[str, Mapping[int, Report]]  # by method, then by step

ROLES = {"plain": UNREGULARIZED, "decay": L2, "max-norm": METHOD}
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


def inside_two_networks(
    forward: Callable[[Layers, Array], Sequence[Array]],
    trained: Mapping[str, Layers],
    X: Array,
    mean: Array,
) -> None:
    """The first run of each method, reading the centred images X (runs, rows, 64).

    `forward(layers, X)` gives each hidden layer's values, then the ten probabilities.
    """
    first = {name: [layer[0] for layer in layers] for name, layers in trained.items()}
    shown = X[0, :: X.shape[1] // 20][:20]
    values = {name: forward(layers, shown) for name, layers in first.items()}
    *hidden, _ = values["plain"]
    lefts = np.linspace(13, 31, len(hidden))
    floors, bars = dict(zip(trained, (12, 0), strict=True)), 40.5 + 1.5 * np.arange(10)
    titles = {
        "plain": "With no regularizer, each image leaves its own pattern",
        "decay": "With weight decay, nothing gets through",
    }

    @explore(image=slider(1, len(shown), step=1, start=4, label="test image"))
    def inside_two_networks(fig: Figure) -> DrawFrame:
        ax = fig.subplots()
        ax.set(xlim=(-0.3, 56), ylim=(-1.8, 22.5), aspect="equal")
        ax.set_axis_off()
        for name, floor in floors.items():
            color = ROLES[name].color
            marks.label(ax, (0, floor + 8), titles[name], color, (0.01, 5), weight="bold")
            for gap in (10.5, *(lefts + 6.5)):
                marks.label(ax, (gap, floor + 4), "→", GREY, fontsize=20)
            for depth, left in enumerate(lefts, start=1):
                marks.label(ax, (left + 2, floor), f"hidden {depth}", offset=(0, -4), fontsize=11)
            marks.label(ax, (4, floor), "64 pixels", offset=(0, -4), fontsize=11)
            marks.label(ax, (bars.mean(), floor + 8), "probability, 0 to 1", GREY, (0, 5))
            ax.hlines([floor, floor + 8], bars[0] - 0.8, bars[-1] + 0.8, color=FAINT, linewidth=1)
            for digit, x in enumerate(bars):
                marks.label(ax, (x, floor), str(digit), offset=(0, -4), fontsize=11)

        def frame(image: int) -> str:
            phrases = []
            for name, floor in floors.items():
                *layers, chances = (each[image - 1] for each in values[name])
                color = ROLES[name].color
                _tiles(ax, shown[image - 1] + mean[0, 0], 0, floor, INK)
                for left, h, scale in zip(lefts, layers, hidden, strict=True):
                    _tiles(ax, h / np.quantile(scale, 0.9), left, floor, color)
                tops = zip(bars, floor + 8 * chances, strict=True)
                marks.lines(ax, [[(x, floor), (x, top)] for x, top in tops], color=color, lw=13)
                choice = (
                    "every digit" if np.ptp(chances) < 0.01 else f"the digit {chances.argmax()}"
                )
                phrases.append(f"about {chances.max():.0%} to {choice}")
            return f"The top network gives {phrases[0]}. The lower one gives {phrases[1]}."

        return frame


def dead_units(contests: Mapping[str, Contest]) -> None:
    """`contests` holds one contest for each size of the starting weights, the usual one last."""

    @explore(
        step=_steps(contests),
        run=_runs(contests),
        start=dropdown(contests, label="start"),
        presets={"faint at first": {"step": 1}, "usual start": {"start": list(contests)[-1]}},
    )
    def dead_units(fig: Figure, start: Contest) -> DrawFrame:
        titles = ("Decay can pull every unit to zero…", "…but only from a small start")
        return _contest(fig, start, titles, [1e-3, 0.01, 0.1, 1, 10])


def runaway(contests: Mapping[float, Contest], start: float) -> None:
    """`contests` holds one contest for each first learning rate. It opens at `start`."""
    rates = dropdown({str(e): each for e, each in contests.items()}, start=start, label="ε")

    @explore(
        step=_steps(contests),
        run=_runs(contests),
        epsilon=rates,
        presets={
            "all begin to learn": {"step": 5},
            "gentle rate": {"epsilon": min(contests)},
            "wild rate": {"epsilon": max(contests)},
        },
    )
    def runaway(fig: Figure, epsilon: Contest) -> DrawFrame:
        titles = ("At a high rate, free weights explode…", "…and only the fenced learn")
        if all(np.all(reports[max(reports)][0] < 0.5) for reports in epsilon.values()):
            titles = ("At a gentle rate, nothing explodes…", "…and all three learn")
        return _contest(fig, epsilon, titles, [0.1, 1, 10, 100, 1000, 1e4, 1e5])


def _steps(contests: Mapping[Any, Contest]) -> Control:
    steps = list(next(iter(contests.values()))["plain"])
    return list_slider(steps, start=steps[-1], label="step τ")


def _runs(contests: Mapping[Any, Contest]) -> Control:
    errors, _, _ = next(iter(next(iter(contests.values()))["plain"].values()))
    return slider(1, len(errors), step=1, start=1, label="run")


def _contest(
    fig: Figure, contest: Contest, titles: tuple[str, str], ticks: Sequence[float]
) -> DrawFrame:
    """One run's units on the left, and every run's test error on the right."""
    left, right = fig.subplots(1, 2, width_ratios=(1.5, 1))
    steps = np.array(list(contest["plain"]))
    errors = {name: 100 * np.array([r[0] for r in by.values()]) for name, by in contest.items()}
    widths = [norms.shape[1] for norms in contest["plain"][steps[0]][1]]
    across = np.arange(sum(widths)) + 12 * np.repeat(np.arange(len(widths)), widths)
    across = 0.8 * (across / across[-1] - 0.5)
    low, high = ticks[0], ticks[-1]
    margin = (high / low) ** 0.04

    marks.log_axis(left, "y", ticks)
    left.set(xlim=(-0.5, 2.5), ylim=(low / margin, high * margin**4), title=titles[0])
    left.set(xlabel="units, from the first layer to the last  (× dead)", ylabel="norm of each unit")
    left.set_xticks(range(len(contest)), list(contest), weight="bold", fontsize=12)
    left.tick_params(axis="x", length=0)
    left.vlines([0.5, 1.5], low / margin, high * margin**4, color=FAINT, linewidth=1)
    marks.log_axis(right, ticks=[1, 10, 100, 1000])
    right.set(xlim=(0.85, steps[-1] * 1.2), ylim=(0, 112), title=titles[1])
    right.set(xlabel="step τ", ylabel="test error (%)")
    for tick, (name, curves) in zip(left.get_xticklabels(), errors.items(), strict=True):
        tick.set_color(ROLES[name].color)
        right.plot(steps, curves, color=ROLES[name].color, linewidth=1, alpha=0.45)
        lost = np.isnan(curves)
        ends = steps[lost.argmax(axis=0)[lost.any(axis=0)]]
        height = 107 - 5 * list(contest).index(name)
        right.plot(ends, np.full(len(ends), height), "X", color=ROLES[name].color, markersize=8)
    if any(np.isnan(curves).any() for curves in errors.values()):
        marks.label(right, (steps[-1], 105), "✖ diverged", offset=(-5, 0), fontsize=11)

    def frame(step: int, run: int) -> str:
        marks.cursor(right, step)
        phrases = []
        for place, (name, reports) in enumerate(contest.items()):
            error, norms, dead = reports[step]
            right.plot(steps, errors[name][:, run - 1], **ROLES[name].line)
            phrases.append(f"{name} {_mean_error(error)}")
            note = "diverged"
            if not np.isnan(error[run - 1]):
                heights = np.concatenate([each[run - 1] for each in norms]).clip(low, high)
                gone = np.flatnonzero(np.concatenate([each[run - 1] for each in dead]))
                alive = np.delete([place + across, heights], gone, axis=1)
                left.plot(*alive, "o", color=ROLES[name].color, markersize=4, mew=0)
                left.plot(place + across[gone], heights[gone], "x", color=INK, markersize=4.5)
                note = f"{len(gone)}/{sum(widths[:-1])} dead"
            marks.label(left, (place, high * margin**2.5), note, fontsize=11)
        return f"Mean test error of {len(error)} runs at step {step:,}: {'; '.join(phrases)}."

    return frame


def _mean_error(errors: Array) -> str:
    lost = np.isnan(errors)
    if lost.all():
        return "diverged in every run"
    aside = f", leaving out {lost.sum()} that diverged" if lost.any() else ""
    return f"{errors[~lost].mean():.1%}{aside}"


def _tiles(ax: Axes, values: Array, left: float, floor: float, color: str) -> None:
    """`values` as a block of squares eight high: white at 0, and in full colour from 1."""
    rows, columns = np.divmod(np.arange(len(values)), len(values) // 8)
    corners = np.column_stack([left + columns, floor + 7 - rows])
    shades = 1 - values.clip(0, 1)[:, None] * (1 - np.array(to_rgb(color)))
    block = PolyCollection(corners[:, None] + SQUARE, facecolors=shades, edgecolors=FAINT, lw=0.5)
    ax.add_collection(block, autolim=False)
