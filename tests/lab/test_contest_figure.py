"""The contest's figure accounts for every fold, on the scale or off it."""

from unittest.mock import patch

import pytest
from matplotlib.figure import Figure

from course_utils.lab import figures
from course_utils.lab.task import K


@pytest.mark.parametrize("panel", [0, 1])
def test_each_fold_is_a_dot_or_is_counted_at_an_arrowhead(lesson, panel):
    fig, comparison = Figure(), lesson.lab.comparison
    with patch.object(figures, "picture", lambda draw: draw(fig)):
        figures.contest(comparison)
    ax, off_the_scale = fig.axes[panel], 0
    low, high = ax.get_xlim()
    for row, result in enumerate(comparison.results.values()):
        values = result.fold_errors - panel * comparison.chosen.fold_errors
        small = [line for line in ax.lines if line.get_ms() < 8 and set(line.get_ydata()) == {row}]
        drawn = {line.get_marker(): list(line.get_xdata()) for line in small}
        assert drawn.get("o", []) == [value for value in values if low <= value <= high]
        for marker, end, count in (("<", low, sum(values < low)), (">", high, sum(values > high))):
            assert drawn.get(marker) == ([end] if count else None)
            off_the_scale += count
    counts = [text.get_text() for text in ax.texts if text.get_text().endswith(f" of {K}")]
    assert sum(int(text.split()[0]) for text in counts) == off_the_scale > 0
