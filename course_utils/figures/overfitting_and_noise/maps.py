"""Maps of where degree 10 predicts worse than degree 2."""

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure

from course_utils.explorer import dropdown, explore, list_slider
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import GREY, INK, UNREGULARIZED
from course_utils.explorer.text import number
from course_utils.figures import marks
from course_utils.models.problem import Array

RAMP = LinearSegmentedColormap.from_list("overfit", [GREY, "white", UNREGULARIZED.color])
GAP_TICKS = {-0.2: "≤ −0.2", 0: "0", 0.2: "≥ 0.2"}
SCALES = {
    "share": ("runs that degree 10 loses", {0: "0%", 0.5: "50%", 1: "100%"}),
    "median": ("median extra error of degree 10", GAP_TICKS),
    "mean": ("mean extra error of degree 10", GAP_TICKS),
}


def overfitting_maps(
    sizes: Array, variances: Array, by_noise: Array, target_degrees: Array, by_target: Array
) -> None:
    """`by_noise` and `by_target` (sizes, rows, runs) hold degree 10's error less degree 2's."""
    rows = (variances, target_degrees)
    tables = {
        "share": [np.mean(gaps > 0, axis=-1) for gaps in (by_noise, by_target)],
        "median": [np.median(gaps, axis=-1) for gaps in (by_noise, by_target)],
        "mean": [np.mean(gaps, axis=-1) for gaps in (by_noise, by_target)],
    }
    size = list_slider(sizes, start=45, label="m")
    noise = list_slider(variances.round(6), start=variances[len(variances) // 2], label="σ²")
    wiggles = list_slider(target_degrees, start=50, label="target degree")

    @explore(
        m=size,
        variance=noise,
        target=wiggles,
        summary=dropdown(list(SCALES), label="colour"),
        presets={
            "more points": {"m": 120},
            "less of each noise": {"variance": 0, "target": 10},
            "the mean misleads": {"m": 75, "summary": "mean"},
        },
    )
    def overfitting_maps(fig: Figure, summary: str) -> DrawFrame:
        left, right = axes = fig.subplots(1, 2)
        meaning, ticks = SCALES[summary]
        low, draw, high = ticks
        for ax, heights, table in zip(axes, rows, tables[summary], strict=True):
            image = ax.pcolormesh(sizes, heights, table.T, cmap=RAMP, norm=Normalize(low, high))
            ax.contour(sizes, heights, table.T, [draw], colors=INK, linewidths=1.3, linestyles="-")
            ax.set_xlabel("number of points m")
        left.set(title="Stochastic noise feeds overfitting…", ylabel="noise variance σ²")
        right.set(title="…and so does deterministic", ylabel="degree of the target")
        right.axhline(10, color=INK, linewidth=1.5, linestyle=":")
        for place, winner in (((0.17, 0.82), 2), ((0.82, 0.17), 10)):
            marks.label(
                left, place, f"degree {winner}\nwins", backed=True, transform=left.transAxes
            )
        bar = fig.colorbar(image, ax=axes, label=meaning, pad=0.02)
        bar.set_ticks(list(ticks), labels=list(ticks.values()))

        def frame(m: int, variance: float, target: int) -> str:
            column, found = size.values.index(m), []
            places = zip(axes, (noise, wiggles), (variance, target), tables[summary], strict=True)
            for ax, control, height, table in places:
                ax.plot(m, height, "o", color=INK, mec="white", mew=2, ms=12, clip_on=False)
                value = table[column, control.values.index(height)]
                found.append(f"{value:.0%}" if summary == "share" else number(value, 2))
            subject = "share of " * (summary == "share") + meaning
            return f"The {subject} is {found[0]} at the left dot and {found[1]} at the right."

        return frame
