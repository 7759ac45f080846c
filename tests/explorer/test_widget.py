"""The panel, driven from the kernel's side."""

import ipywidgets
import pytest

from course_utils import dropdown, explore, slider, toggle
from course_utils.explorer.widget import Panel


@pytest.fixture
def panel():
    @explore(
        n=slider(0, 3, step=1, start=1),
        word=dropdown({"one": "a", "two": "b"}),
        on=toggle(),
        presets={"low": {"n": 0.2, "word": "two"}},
    )
    def sample(fig):
        return lambda n, word, on: f"{6 // (3 - n)} {word} {on}"

    panel = Panel(sample)
    yield panel
    panel.close()


def test_each_kind_of_control_moves_the_frame_and_reset_sends_one(panel):
    sent = []
    panel.feed.observe(lambda change: sent.append(change.new["sentence"]), "frame")
    n, word, on = panel.inputs
    n.index, word.index, on.value = 2, 1, True
    panel.reset.click()
    assert sent == ["6 a False", "6 b False", "6 b True", "3 a False"]
    assert (n.index, word.index, on.value) == (1, 0, False)


def test_a_preset_is_one_frame_and_returns_other_controls_to_their_start(panel):
    sent = []
    panel.inputs[2].value = True
    panel.feed.observe(lambda change: sent.append(change.new["sentence"]), "frame")
    panel.presets[0].click()
    assert sent == ["2 b False"]
    assert panel.presets[0].description == "low"


@pytest.mark.parametrize(
    ("presets", "error", "message"),
    [
        ({"far": {"n": 4}}, ValueError, "from 0 to 3, not 4"),
        ({"far": {"m": 1}}, ValueError, "no control 'm'"),
        ({"far": 3}, TypeError, "presets must look like"),
        (["far"], TypeError, "presets must look like"),
    ],
)
def test_a_bad_preset_is_the_cells_own_error(presets, error, message):
    with pytest.raises(error, match=message):
        explore(n=slider(0, 3), presets=presets)(lambda fig: lambda n: "")


def test_an_exception_is_one_plain_line_and_the_next_position_recovers(panel):
    good = panel.feed.frame
    panel.inputs[0].index = 3
    assert "jpeg" not in panel.feed.frame
    assert "could not be drawn. ZeroDivisionError" in panel.feed.frame["sentence"]
    panel.inputs[0].index = 1
    assert panel.feed.frame == good


def test_closing_leaves_no_widget_behind(panel):
    registry = ipywidgets.widgets.widget._instances
    before = set(registry)
    another = Panel(panel.explorer)
    assert set(registry) > before
    another.close()
    assert set(registry) == before
