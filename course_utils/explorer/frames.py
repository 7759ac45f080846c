"""An explorer as a pure, cached function from its controls' positions to a frame."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from io import BytesIO
from typing import Any

from course_utils.explorer.canvas import SharedCanvas
from course_utils.explorer.controls import Control
from course_utils.explorer.scene import DrawFrame, Scene, set_up
from course_utils.explorer.snapshot import snapshot
from course_utils.explorer.style import CSS_PIXELS_PER_INCH, DENSITY, house_style

Position = tuple[int, ...]  # the index of each control's stop
Presets = Mapping[str, Mapping[str, Any]]  # from a button's name to its controls' values

CACHED_FRAMES = 96
CACHED_SCENES = 3


@dataclass(frozen=True)
class Frame:
    jpeg: bytes
    sentence: str
    width: int  # in CSS pixels


class Explorer:
    """`draw(fig, ...)` draws the still part and returns the function that draws a frame.

    Controls that `draw` names after `fig` go to it, and rebuild the still part when they move.
    All others go to the frame.
    """

    def __init__(
        self,
        draw: Callable[..., DrawFrame],
        controls: Mapping[str, Control],
        presets: Presets | None = None,
    ) -> None:
        if not isinstance(presets, Mapping | None) or not all(
            isinstance(values, Mapping) for values in (presets or {}).values()
        ):
            raise TypeError('presets must look like {"a name": {"alpha": 0.1}}.')
        for name, control in controls.items():
            if not isinstance(control, Control):
                raise TypeError(
                    f"{name} must be made by slider, log_slider, dropdown or toggle, "
                    f"but is {control!r}."
                )
        self.name: str = getattr(draw, "__name__", "explorer")
        self.controls = {name: replace(c, label=c.label or name) for name, c in controls.items()}
        self.start: Position = tuple(control.start for control in controls.values())
        self.presets = {str(name): self.position(to) for name, to in (presets or {}).items()}
        self.redrawn_whole = 0  # frames that altered the still part, and so took the slow way
        self.frame = lru_cache(CACHED_FRAMES)(self._render)
        self._still_names = set(list(inspect.signature(draw).parameters)[1:]) & set(controls)
        self._draw = snapshot(draw)
        self._scenes: dict[Position, Scene] = {}
        with house_style():  # now, so that a fault in the set-up is the cell's own error
            self._scene(self.start, DENSITY)

    def __repr__(self) -> str:
        return f"<explorer {self.name}>"

    def position(self, values: Mapping[str, Any], start: Position | None = None) -> Position:
        """The opening position, or `start`, with the named controls moved to these values."""
        stops = dict(zip(self.controls, start or self.start, strict=True))
        for name, value in values.items():
            if name not in stops:
                raise ValueError(f"{self.name} has no control {name!r}. It has {list(stops)}.")
            stops[name] = self.controls[name].stop_at(value)
        return tuple(stops.values())

    def scene_key(self, position: Position) -> Position:
        """Positions with the same key share their still part."""
        pairs = zip(self.controls, position, strict=True)
        return tuple(index for name, index in pairs if name in self._still_names)

    def values(self, position: Position) -> dict[str, Any]:
        pairs = zip(self.controls.items(), position, strict=True)
        return {name: control.values[index] for (name, control), index in pairs}

    def settings(self, position: Position) -> str:
        """The position in words, such as "α = 0.1,  τ = 20"."""
        pairs = zip(self.controls.values(), position, strict=True)
        return ",  ".join(f"{control.label} = {control.readouts[i]}" for control, i in pairs)

    @contextmanager
    def drawn(
        self, position: Position, density: float = DENSITY
    ) -> Iterator[tuple[SharedCanvas, str]]:
        """The canvas and its figure with this frame on them, and the frame's sentence."""
        still, moving = self._split(position)
        with house_style():
            scene = self._scene(position, density)
            if scene.intact:
                with scene.showing(moving) as sentence:
                    if scene.intact:
                        yield scene.canvas, _as_text(sentence)
                        return
            self.redrawn_whole += 1
            canvas, draw_frame = set_up(partial(self._draw, **still))
            canvas.figure.set_dpi(density * CSS_PIXELS_PER_INCH)
            sentence = draw_frame(**moving)
            canvas.draw()
            yield canvas, _as_text(sentence)

    def release(self) -> None:
        """Free the caches. The explorer still works, and fills them again if it is used."""
        with house_style():
            self.frame.cache_clear()
            while self._scenes:
                self._scenes.popitem()[1].release()

    def _render(self, position: Position, density: float = DENSITY) -> Frame:
        with self.drawn(position, density) as (canvas, sentence):
            image, jpeg = canvas.image(), BytesIO()
            # Full colour resolution: subsampling smears thin coloured lines.
            image.save(jpeg, "JPEG", quality=85, subsampling=0)
        return Frame(jpeg.getvalue(), sentence, round(image.width / density))

    def _scene(self, position: Position, density: float) -> Scene:
        key = self.scene_key(position)
        scene = self._scenes.pop(key, None)
        if scene is None or not scene.intact:
            still, opening = self._split(position)[0], self._split(self.start)[1]
            scene = Scene(partial(self._draw, **still), opening)
        if scene.intact:
            scene.render_still(density * CSS_PIXELS_PER_INCH)
        self._scenes[key] = scene  # last in the dict is the most recently used
        if len(self._scenes) > CACHED_SCENES:
            self._scenes.pop(next(iter(self._scenes))).release()
        return scene

    def _split(self, position: Position) -> tuple[dict[str, Any], dict[str, Any]]:
        moving = self.values(position)
        return {name: moving.pop(name) for name in self._still_names}, moving


def _as_text(sentence: object) -> str:
    return "" if sentence is None else str(sentence)


def plain_error(error: Exception) -> str:
    """What the explorer says in place of a frame that failed: one line."""
    detail = " ".join(str(error).split())[:150]
    return f"This position could not be drawn. {type(error).__name__}: {detail}"
