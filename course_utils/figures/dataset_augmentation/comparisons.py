"""Two ways in which augmentation spoils a measurement: an unequal contest, and a leak."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from course_utils.explorer import dropdown, explore, picture, toggle
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import FAINT, INK, METHOD, TRUTH, UNREGULARIZED, VALIDATION, WASH
from course_utils.figures import marks
from course_utils.figures.dataset_augmentation import parts
from course_utils.models.problem import Array

MODELS = ("kernel", "logistic")
DATA = {"originals": UNREGULARIZED, "with copies": METHOD}
SQUARE = 0.46 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def two_by_two(plain: Array, augmented: Mapping[str, Array]) -> None:
    """Each array holds test errors (kernel or logistic, splits)."""
    highest = max(errors.max() for errors in (plain, *augmented.values()))

    @explore(
        copies=dropdown(list(augmented), label="copies"),
        kernel=toggle(start=True, label="kernel gets them"),
        logistic=toggle(label="logistic gets them"),
        presets={
            "neither gets copies": {"kernel": False},
            "both get copies": {"logistic": True},
            "half-pixel shifts": {"copies": "½-pixel shifts", "logistic": True},
        },
    )
    def two_by_two(fig: Figure, copies: str) -> DrawFrame:
        table = np.stack([plain, augmented[copies]], axis=1)
        left, right = fig.subplots(1, 2, width_ratios=(1.1, 1))
        left.set(title="Compare within a column", xlim=(-0.5, 1.5), ylim=(1.5, -0.5))
        left.set_xticks([0, 1], list(DATA))
        left.set_yticks([0, 1], MODELS)
        left.tick_params(length=0, labelsize=13)
        left.spines[:].set_visible(False)
        roles = list(DATA.values())
        for row, column in np.ndindex(2, 2):
            errors, at = table[row, column], (column, row)
            marks.area(left, SQUARE + at, WASH, opacity=1)
            marks.label(left, at, f"{errors.mean():.1%}", roles[column].color, size=26, weight=700)
            marks.label(left, at, f"{errors.min():.0%} to {errors.max():.0%}", offset=(0, -22))
        right.set(title="The two chosen cells, split by split", xlim=(-0.4, 1.4))
        right.set_xticks([0, 1], MODELS, fontsize=13)
        parts.error_axis(right, 0, 1.08 * highest)

        def frame(kernel: bool, logistic: bool) -> str:
            columns = (int(kernel), int(logistic))
            first, second = chosen = table[(0, 1), columns]
            pairs = [[(0, one), (1, other)] for one, other in chosen.T]
            marks.lines(right, pairs, color=FAINT, linewidth=1.2)
            for row, column in enumerate(columns):
                marks.area(left, SQUARE + np.array([column, row]), INK, opacity=0, edge=3)
                right.plot(np.full_like(first, row), chosen[row], **roles[column].point)
            lead = 100 * (second - first).mean()
            return (
                f"The kernel model {'leads' if lead > 0 else 'trails'} by {abs(lead):.1f} points, "
                f"and wins {np.sum(first < second)} of {len(first)} splits. "
            ) + (
                "Both saw the same data, so the gap is due to the models."
                if kernel == logistic
                else "They saw different data, so the gap mixes the model with the copies."
            )

        return frame


def leak(real: Array, shuffled: Array) -> None:
    """Each is (splits, 3): the estimates from augmenting or splitting first, and the test error."""
    columns = {"augment,\nthen split": VALIDATION, "split, then\naugment": VALIDATION}
    columns["test\nerror"] = TRUTH

    @picture
    def leak(fig: Figure) -> str:
        titles = ("True labels: the leak hides the error", "Shuffled labels: it invents a skill")
        for ax, errors, title in zip(fig.subplots(1, 2), (real, shuffled), titles, strict=True):
            ax.set(title=title, xlim=(-0.5, 2.5))
            ax.set_xticks(range(3), list(columns))
            parts.error_axis(ax, -0.04 * errors.max(), 1.08 * errors.max(), "error")
            for place, role in enumerate(columns.values()):
                across = place + np.linspace(-0.25, 0.25, len(errors))
                ax.plot(across, errors[:, place], **{**role.point, "markersize": 8})
        leaked, honest, test = np.transpose([real.mean(axis=0), shuffled.mean(axis=0)])
        return (
            f"With true labels, augmenting first reports {leaked[0]:.1%} and splitting first "
            f"{honest[0]:.1%}, for a test error of {test[0]:.1%}. With shuffled labels they report "
            f"{leaked[1]:.0%} and {honest[1]:.0%}, for {test[1]:.0%}."
        )
