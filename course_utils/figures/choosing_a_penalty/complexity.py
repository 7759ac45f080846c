"""Choosing among models by their training error plus a charge for their size."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.figure import Figure

from course_utils.explorer import dropdown, explore, slider
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import GREY, INK, TRAINING, TRUTH
from course_utils.explorer.text import number
from course_utils.figures import marks
from course_utils.figures.choosing_a_penalty.parts import key_below, middle_half
from course_utils.models.problem import Array

SAMPLES_SHOWN = 12
TOTAL = {"color": INK, "linewidth": 2.6}


def pay_for_freedom(
    ladders: Mapping[str, tuple[Array, Array, Array]],
    score: Callable[[Array, Array, float], Array],
    sigma: float,
) -> None:
    """A ladder is df, training error and excess error, each (rungs, runs).

    `score(E_in, df, fee)` is what the choice minimizes.
    """
    fees = slider(0, 12, step=0.4, start=2, label="fee")

    @explore(
        fee=fees,
        run=slider(1, SAMPLES_SHOWN, step=1, start=1, label="run"),
        ladder=dropdown(list(ladders), label="ladder"),
        presets={
            "no fee": {"fee": 0},
            "fee too high": {"fee": 12},
            "ladder of α": {"ladder": list(ladders)[-1]},
        },
    )
    def pay_for_freedom(fig: Figure, ladder: str) -> DrawFrame:
        df, E_in, excess = ladders[ladder]
        picks = np.array([score(E_in, df, fee).argmin(axis=0) for fee in fees.values])
        sizes, errors = (np.take_along_axis(table, picks, axis=0) for table in (df, excess))
        medians = np.median(errors, axis=1)
        left, right = fig.subplots(1, 2, width_ratios=(1.1, 1))
        marks.log_axis(left, "y", ticks=[0.1, 0.2, 0.5, 1, 2])
        left.set(title="A fee for size gives the curve a bottom", ylabel="mean squared error")
        left.set(xlim=(0.7, 11.3), ylim=(0.1, 2), xticks=range(1, 12), xlabel="degrees of freedom")
        right.set(title="A moderate fee chooses best")
        right.set(xlim=(-0.3, 12.3), ylim=(0, 0.32), ylabel="excess error of the choice")
        right.set(xlabel="fee for a degree of freedom, in σ²/m", yticks=[0, 0.1, 0.2, 0.3])
        marks.area(right, middle_half(fees.values, errors), GREY, opacity=0.15)
        right.plot(fees.values, medians, color=GREY)
        styles = {"training error": TRAINING.line, "with the fee": TOTAL, "true error": TRUTH.line}
        key_below(fig, styles)

        def frame(fee: float, run: int) -> str:
            stop, j = fees.values.index(fee), run - 1
            total = score(E_in[:, j], df[:, j], fee)
            bill = np.r_[np.c_[df[:, j], total], np.c_[df[:, j], E_in[:, j]][::-1]]
            marks.area(left, bill, GREY, opacity=0.15)
            left.plot(df[:, j], excess[:, j] + sigma**2, **TRUTH.line, linewidth=1.6)
            left.plot(df[:, j], total, **TOTAL)
            left.plot(df[:, j], E_in[:, j], **TRAINING.line, linewidth=3)
            left.plot(sizes[stop, j], total.min(), "o", color=INK, markersize=11, mec="white")
            marks.cursor(right, fee)
            right.plot(fee, medians[stop], "o", color=INK, markersize=11, mec="white")
            return (
                f"Run {run} chooses {sizes[stop, j]:.1f} degrees of freedom; its true error is "
                f"lowest at {df[excess[:, j].argmin(), j]:.1f}. Over {df.shape[1]} runs, "
                f"the median excess error of the choice is {number(medians[stop], 2)}."
            )

        return frame
