"""Moved digits, and what training on them does to the test error."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.figure import Figure

from course_utils.data.handwriting import Digits
from course_utils.explorer import dropdown, explore, picture, progress, slider
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import GREY, INK, METHOD, UNREGULARIZED
from course_utils.figures import marks
from course_utils.figures.dataset_augmentation import parts
from course_utils.models.problem import Array

Copies = Callable[[Array, float], list[Array]]


def nudged(
    X: Array, shift: Callable[..., Array], read: Callable[[Array], Array], errors: Array
) -> None:
    """`errors` (3, splits) are for test images moved left a pixel, left alone, and moved right."""
    moves = {"one pixel\nleft": -1, "as\nwritten": 0, "one pixel\nright": 1}
    images = [shift(X, 0, right) for right in moves.values()]
    readings = np.array([read(row) for row in images])

    @picture
    def nudged(fig: Figure) -> str:
        left, right = fig.subplots(1, 2, width_ratios=(1.8, 1))
        parts.sheet_axes(left, list(moves), len(X), "The same digits, and what the model reads")
        left.set(xlim=(0, len(X) * parts.PITCH + 1), ylim=(3 * parts.PITCH, -1))
        parts.sheet(left, images)
        for (row, column), reading in np.ndenumerate(readings):
            corner = (column * parts.PITCH + 7.6, row * parts.PITCH + 7.4)
            changed = reading != readings[1, column]
            tag = {"boxstyle": "circle,pad=0.2", "edgecolor": INK}
            tag["facecolor"] = UNREGULARIZED.color if changed else "white"
            color = "white" if changed else INK
            marks.label(left, corner, str(reading), color, weight="bold", bbox=tag)

        right.set(title="One pixel undoes it", xlim=(-0.5, 2.5))
        right.set_xticks(range(3), list(moves))
        parts.error_axis(right, 0, 1.2 * errors.max())
        across = np.arange(3)[:, None] + np.linspace(-0.2, 0.2, errors.shape[1])
        right.plot(across, errors, "o", color=UNREGULARIZED.color, markeredgecolor="white", ms=8)
        moved_left, written, moved_right = errors.mean(axis=1)
        return (
            f"Each dot is one of {errors.shape[1]} splits. Mean test error is {written:.0%} as "
            f"written, {moved_left:.0%} a pixel to the left and {moved_right:.0%} a pixel to the "
            "right. A filled tag marks a reading that changed."
        )


def gallery(
    transforms: Mapping[str, tuple[Copies, float, str]],
    errors_with: Callable[[Copies, float], Array],
    plain: Array,
    digits: Digits,
) -> None:
    """`transforms` gives each name its function, the amount in one notch, and the unit."""
    control = slider(1, 16, step=1, start=8, label="notches")
    notches = np.array(control.values)
    runs = [(copies, step * n) for copies, step, _ in transforms.values() for n in notches]
    measured = [errors_with(*run) for run in progress(runs, "Fitting every notch")]
    shape = (len(transforms), len(notches), -1)
    errors = dict(zip(transforms, np.reshape(measured, shape), strict=True))
    shown = digits.X[[np.argmax(digits.y == digit) for digit in (0, 2, 3, 4, 7)]]

    @explore(
        transform=dropdown(list(transforms), label="transform"),
        notch=control,
        presets={
            "shifted too far": {"notch": 16},
            "small rotation": {"transform": "rotation", "notch": 3},
            "large scaling": {"transform": "scaling", "notch": 16},
        },
    )
    def gallery(fig: Figure, transform: str) -> DrawFrame:
        copies, step, unit = transforms[transform]
        left, right = fig.subplots(1, 2, width_ratios=(1, 1.15))
        rows = ["original"] + ["copy"] * len(copies(shown, step))
        parts.sheet_axes(left, rows, len(shown), "Each copy keeps its label")
        right.set(title="Only modest shifts pay", xlabel=f"{transform} ({unit.strip()})")
        right.set_xlim(0, step * notches[-1] * 1.02)
        parts.error_axis(right, 0.9 * np.min(measured), 1.1 * np.max(measured))
        parts.spread(right, step * np.r_[0, notches], np.vstack([plain, errors[transform]]), METHOD)
        right.axhline(plain.mean(), **UNREGULARIZED.line)
        marks.key(right, {"with copies": METHOD.color, "no copies (mean)": UNREGULARIZED.color})

        def frame(notch: int) -> str:
            amount, now = step * notch, errors[transform][notch - 1]
            parts.sheet(left, [shown, *copies(shown, amount)])
            marks.cursor(right, amount)
            right.plot(amount, now.mean(), **parts.CHOSEN)
            size = f"{amount:g}{unit}".replace("1 pixels", "1 pixel")
            return (
                f"A {transform} of {size}. Mean test error is {now.mean():.1%}, against "
                f"{plain.mean():.1%} with no copies, and is lower in {np.sum(now < plain)} of "
                f"{len(plain)} splits."
            )

        return frame


def six_or_nine(rotations: Copies, confusions: Callable[[float], Array], digits: Digits) -> None:
    """`confusions(degrees)` counts test images: (splits, true 6 or 9, read as 6 or 9)."""
    control = slider(0, 180, step=5, start=180, label="rotation°")
    counts = np.array([confusions(degrees) for degrees in progress(control.values, "Turning")])
    errors = (counts[..., 0, 1] + counts[..., 1, 0]) / counts.sum(axis=(-2, -1))
    shares = counts.sum(axis=1) / counts.sum(axis=(1, 3))[..., None]
    worst = control.values[errors.mean(axis=1).argmax()]
    sixes, nines = (digits.X[digits.y == digit][:3] for digit in (6, 9))

    @explore(
        degrees=control,
        presets={
            "no turn": {"degrees": 0},
            "quarter turn": {"degrees": 90},
            "worst angle": {"degrees": worst},
        },
    )
    def six_or_nine(fig: Figure) -> DrawFrame:
        left, middle, right = fig.subplots(1, 3, width_ratios=(1, 0.62, 1.25))
        rows = ["a 6", "turned,\ncalled 6", "a 9", "turned,\ncalled 9"]
        parts.sheet_axes(left, rows, len(sixes), "Far enough, labels lie")
        middle.set(title="Confusion", xlim=(-0.6, 1.6), xlabel="true digit")
        middle.set_xticks([0, 1], ["6", "9"])
        parts.error_axis(middle, 0, 1.1 * errors.max(), "read as the other digit")
        right.set(title="The damage comes late", xlim=(0, 184), xlabel="rotation of the copies (°)")
        right.set_xticks(range(0, 181, 45))
        parts.error_axis(right, 0, 1.1 * errors.max(), "test error, 6 against 9")
        parts.spread(right, control.values, errors, METHOD)

        def frame(degrees: int) -> str:
            stop = control.values.index(degrees)
            turned_sixes, turned_nines = (rotations(X, degrees)[0] for X in (sixes, nines))
            parts.sheet(left, [sixes, turned_sixes, nines, turned_nines])
            as_nine, as_six = shares[stop, 0, 1], shares[stop, 1, 0]
            bars = [[(0, 0), (0, as_nine)], [(1, 0), (1, as_six)]]
            marks.lines(middle, bars, color=GREY, linewidth=26)
            marks.cursor(right, degrees)
            right.plot(degrees, errors[stop].mean(), **parts.CHOSEN)
            return (
                f"With copies turned by ±{degrees}°, {as_nine:.1%} of test sixes are read as 9 and "
                f"{as_six:.1%} of nines as 6. Mean error is {errors[stop].mean():.1%}, against "
                f"{errors[0].mean():.1%} unturned."
            )

        return frame
