"""Runs in a lesson's kernel: each explorer goes to files, and puts out the HTML that shows them."""

import json
import sys
from collections.abc import Sequence
from html import escape
from itertools import count
from pathlib import Path
from urllib.parse import quote

from IPython.display import display

from course_utils.explorer.controls import Control
from course_utils.explorer.display import receivers
from course_utils.explorer.frames import Explorer, Position
from course_utils.explorer.style import DENSITY
from course_utils.publish import layers
from course_utils.publish.grid import thin


def begin(folder: str, address: str) -> None:
    """From now on explorers go into `folder`, which the pages will know as `address`."""
    numbers = count(1)

    def publish(explorer: Explorer) -> None:
        name = str(next(numbers))
        html = embed(explorer, Path(folder, name), quote(f"{address}/{name}/"))
        explorer.release()
        display({"text/html": html}, raw=True)

    receivers.append(publish)


def report_modules() -> None:
    """Put out the package's files that the lesson has used."""
    ours = [module for name, module in sys.modules.items() if name.startswith("course_utils")]
    print(json.dumps([module.__file__ for module in ours]))


def embed(explorer: Explorer, folder: Path, address: str) -> str:
    folder.mkdir(parents=True)
    opening, sentence = layers.draw(explorer, explorer.start)
    layers.save(opening, folder / "opening.webp")
    height, width = (round(side / DENSITY) for side in opening.shape)
    kind, controls = "figure", ""
    if explorer.controls:
        stops = thin(explorer)
        layers.write_frames(explorer, stops, folder)
        kind, controls = "explorer", _controls(explorer, stops)
    return (
        f'<figure class="regcourse-{kind}" id="{escape(explorer.name)}" data-frames="{address}">'
        f'{controls}<img src="{address}opening.webp" alt="{escape(sentence)}" loading="lazy" '
        f'width="{width}" height="{height}">'
        f'<figcaption aria-live="polite">{escape(sentence)}</figcaption></figure>'
    )


def _controls(explorer: Explorer, stops: Sequence[list[int]]) -> str:
    def button(name: str, position: Position) -> str:
        places = [kept.index(stop) for kept, stop in zip(stops, position, strict=True)]
        return f'<button type="button" data-position="{places}">{escape(name)}</button>'

    fields = map(_field, explorer.controls.values(), stops)
    buttons = [button(*preset) for preset in explorer.presets.items()]
    # Or a browser that reloads would restore the controls, but not the picture.
    return (
        f'<form autocomplete="off">{"".join(fields)}'
        f"<div>{''.join(buttons)}{button('Reset', explorer.start)}</div></form>"
    )


def _field(control: Control, stops: list[int]) -> str:
    label, start = f"<span>{escape(control.label)}</span>", stops.index(control.start)
    readouts = [control.readouts[stop] for stop in stops]
    if control.kind == "toggle":
        return f'<label><input type="checkbox"{" checked" * start}>{label}</label>'
    if control.kind == "dropdown":
        options = (
            f"<option{' selected' * (place == start)}>{escape(readout)}</option>"
            for place, readout in enumerate(readouts)
        )
        return f"<label>{label}<select>{''.join(options)}</select></label>"
    shown = escape(readouts[start])
    return (
        f'<label class="slider">{label}<input type="range" min="0" max="{len(stops) - 1}" '
        f'value="{start}" aria-valuetext="{shown}" data-readouts="{escape(json.dumps(readouts))}">'
        f'<span class="readout" aria-hidden="true">{shown}</span></label>'
    )
