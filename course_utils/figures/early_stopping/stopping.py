"""The stopping rule at work, on a linear model and on a network."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from course_utils.explorer import dropdown, explore, log_slider, picture, slider
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import (
    DESCENT,
    GREY,
    TRAINING,
    TRUTH,
    UNREGULARIZED,
    VALIDATION,
    WASH,
)
from course_utils.figures import marks
from course_utils.figures.early_stopping.curves import ERROR_AXIS, STEPS_AXIS, Rows, errors_on
from course_utils.models.problem import Array

StopEarly = Callable[..., tuple[Any, int, int]]


def trained_too_long(weights: Array, training: Rows, validation: Rows) -> None:
    """`weights` (steps + 1, d) is one run of descent, from step 0."""
    fitted, held_out = (errors_on(weights, rows) for rows in (training, validation))
    best, last = 1 + int(np.nanargmin(held_out[1:])), len(weights) - 1

    @picture
    def trained_too_long(fig: Figure) -> str:
        curves, paths = fig.subplots(1, 2)
        for ax in (curves, paths):
            marks.log_axis(ax, ticks=[1, 10, 100, 1000])
            ax.set(xlim=(1, last), xlabel=STEPS_AXIS)
            ax.axvspan(best, last, color=WASH, zorder=0)
            marks.cursor(ax, best)
        curves.set(title="Training drives past the best model…", ylabel=ERROR_AXIS)
        curves.set_ylim(0, 1.05 * held_out.max())
        taus = np.arange(1, last + 1)
        for name, role, errors in (
            ("training", TRAINING, fitted),
            ("validation", VALIDATION, held_out),
        ):
            curves.plot(taus, errors[1:], **role.line, linewidth=3.2)
            side = 1 if role is VALIDATION else -1
            at = (last // 2, errors[last // 2])
            marks.label(curves, at, name, role.color, (-4, 8 * side), weight="bold")

        curves.plot(best, held_out[best], **{**DESCENT.point, "markersize": 14})
        marks.label(curves, (best, 0), f"best: step {best}", offset=(6, 8))

        paths.set(title="…and the weights keep growing", ylabel=f"the {weights.shape[1]} weights")
        paths.plot(taus[:best], weights[1 : best + 1], color=DESCENT.color, linewidth=1.3)
        paths.plot(taus[best - 1 :], weights[best:], color=GREY, linewidth=1, alpha=0.7)
        return (
            f"From step {best} to step {last:,}, training error goes from {fitted[best]:,.0f} to "
            f"{fitted[last]:,.0f}, and validation error from {held_out[best]:,.0f} to "
            f"{held_out[last]:,.0f}."
        )


def patience(stop_early: StopEarly, logs: Array) -> None:
    """`logs` (splits, 3, steps + 1) holds each run's training, validation and test errors."""
    control = log_slider(1, 200, stops=44, whole=True, start=8, label="patience")
    taus, count = np.arange(logs.shape[2]), len(logs)
    ends = _replay(stop_early, logs[:, 1], control.values)
    test_errors = logs[np.arange(count), 2, ends[..., 0]]

    @explore(
        patience=control,
        split=slider(1, count, step=1, start=1, label="split"),
        presets={"too hasty": {"patience": 1}, "patient enough": {"patience": 30}},
    )
    def patience(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1.45, 1))
        left.set(title="A bump is not the bottom", xlabel=STEPS_AXIS, ylabel=ERROR_AXIS)
        left.set(xlim=(-4, taus[-1]), ylim=(1000, 8000))
        words = {"validation": VALIDATION.color, "training": TRAINING.color}
        marks.key(left, {**words, "weights kept": DESCENT.color}, "upper right")
        marks.log_axis(right, ticks=[1, 3, 10, 30, 100])
        right.set(title="Waiting pays, up to a point", xlabel="patience", xlim=(0.85, 240))
        right.set(ylabel=f"test error, mean of {count} splits")
        right.plot(control.values, test_errors.mean(axis=1), **VALIDATION.line, linewidth=3.2)

        def frame(patience: int, split: int) -> str:
            stop = control.values.index(patience)
            (best, last), (fitted, held_out, _) = ends[stop, split - 1], logs[split - 1]
            _draw_wait(left, fitted, held_out, best, last)
            marks.cursor(right, patience)
            right.plot(patience, test_errors[stop].mean(), **VALIDATION.point)

            why = "Patience runs" if last - best >= patience else "The steps run"
            lowest = int(np.nanargmin(held_out))
            verdict = "That is the lowest of the whole run."
            if lowest != best:
                verdict = f"Going on would have found {held_out[lowest]:,.0f} at step {lowest}."
            return (
                f"{why} out at step {last}. We keep step {best}, with validation error "
                f"{held_out[best]:,.0f}. {verdict}"
            )

        return frame


def network_patience(stop_early: StopEarly, logs: Mapping[str, Array]) -> None:
    """Each of `logs` is (runs, 5, passes + 1), for one kind of labels, the clean ones last.

    The five: training and validation loss, then the error rate against the training labels,
    against the training images' true digits, and on the test images.
    """
    control = log_slider(1, 100, stops=41, whole=True, start=20, label="patience")
    count, _, length = next(iter(logs.values())).shape
    passes, clean = np.arange(length), list(logs)[-1]

    @explore(
        patience=control,
        run=slider(1, count, step=1, start=1),
        labels=dropdown(list(logs)),
        presets={"too hasty": {"patience": 1}, "clean labels": {"labels": clean}},
    )
    def network_patience(fig: Figure, labels: str) -> DrawFrame:
        ends = _replay(stop_early, logs[labels][:, 1], control.values)
        stopped, unstopped = logs[labels][np.arange(count), 4, ends[..., 0]], logs[labels][:, 4, -1]
        losses, learned, tested = fig.subplots(1, 3)
        for ax in (losses, learned):
            ax.set(xlim=(-4, passes[-1]), xlabel="passes")
        title = "Hardly any dip" if labels == clean else "The rule sees a dip"
        losses.set(title=title, ylabel="cross-entropy", ylim=(0, 3.6))
        marks.key(losses, {"validation": VALIDATION.color, "training": TRAINING.color})
        learned.set(title="Truth comes first", ylabel="training images matched")
        learned.set(ylim=(0.5, 1.02))
        words = {"given label": TRAINING.color, "true digit": TRUTH.color}
        marks.key(learned, words, "lower right")

        marks.log_axis(tested, ticks=[1, 10, 100])
        tested.set(
            title="What stopping saves", xlabel="patience", ylabel=f"test error, {count} runs"
        )
        tested.set(xlim=(0.85, 120), ylim=(0, 0.36), yticks=[0, 0.1, 0.2, 0.3])
        tested.axhspan(
            unstopped.min(), unstopped.max(), color=UNREGULARIZED.color, alpha=0.15, lw=0
        )
        tested.axhline(unstopped.mean(), **UNREGULARIZED.line)
        tested.plot(control.values, stopped, color=DESCENT.color, linewidth=0.7, alpha=0.5)
        tested.plot(control.values, stopped.mean(axis=1), color=DESCENT.color, linewidth=3.2)
        words = {"last pass": UNREGULARIZED.color, "stopped": DESCENT.color}
        marks.key(tested, words, "upper right")
        for ax in (learned, tested):
            ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))

        def frame(patience: int, run: int) -> str:
            stop = control.values.index(patience)
            (best, last), log = ends[stop, run - 1], logs[labels][run - 1]
            _draw_wait(losses, log[0], log[1], best, last)
            for role, errors in ((TRUTH, log[3]), (TRAINING, log[2])):
                learned.plot(passes, 1 - errors, color=role.color, linewidth=1.6)
            marks.cursor(learned, best)
            tested.plot(patience, stopped[stop].mean(), **{**DESCENT.point, "markersize": 13})
            return (
                f"Run {run} stops at pass {last} and keeps pass {best}. Mean test error is "
                f"{stopped[stop].mean():.1%}, against {unstopped.mean():.1%} at pass {passes[-1]}. "
                f"Stopping is better in {np.sum(stopped[stop] < unstopped)} of {count} runs."
            )

        return frame


def _replay(stop_early: StopEarly, held_out: Array, waits: Sequence[int]) -> NDArray[Any]:
    """The step kept and the step stopped at, (waits, runs, 2), from each run's logged errors."""
    taus = np.arange(held_out.shape[1])  # a step's number stands in for its weights
    return np.array(
        [[stop_early(taus, log.__getitem__, wait)[1:] for log in held_out] for wait in waits]
    )


def _draw_wait(ax: Axes, fitted: Array, held_out: Array, best: int, last: int) -> None:
    """Both curves up to the stop, their unseen future in grey, and the wait after the record."""
    top = ax.get_ylim()[1]
    marks.area(ax, [(best, 0), (last, 0), (last, top), (best, top)], DESCENT.color, 0.2)
    curves = [np.column_stack([np.arange(len(errors)), errors]) for errors in (fitted, held_out)]
    marks.lines(ax, [curve[last:] for curve in curves], color=GREY, linewidth=1, alpha=0.6)
    for role, curve in zip((TRAINING, VALIDATION), curves, strict=True):
        marks.lines(ax, [curve[: last + 1]], **role.line, zorder=3)
    ax.plot(best, held_out[best], **{**DESCENT.point, "markersize": 13})
