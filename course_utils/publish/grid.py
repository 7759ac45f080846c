"""Choosing which of an explorer's stops to draw for the site."""

import math
from collections.abc import Collection

import numpy as np

from course_utils.explorer.controls import SMOOTH_STOPS, Control
from course_utils.explorer.frames import Explorer

FRAMES_WANTED = 500  # for one explorer, unless its sliders' fewest stops already make more
FEWEST_CONTINUOUS, FEWEST_COUNTED = 12, 4


def thin(explorer: Explorer) -> list[list[int]]:
    """The stops kept for each control. Spare frames go to the earliest sliders."""
    controls = list(explorer.controls.values())
    landmarks = [explorer.start, *explorer.presets.values()]
    needed = [
        {0, len(control.values) - 1, *(position[place] for position in landmarks)}
        for place, control in enumerate(controls)
    ]
    counts = [
        max(_fewest(control, first=place == 0), len(needed[place]))
        for place, control in enumerate(controls)
    ]
    for place, control in enumerate(controls):
        room = FRAMES_WANTED * counts[place] // math.prod(counts)
        counts[place] = min(max(counts[place], room), len(control.values))
    return [_spread(count, stops) for count, stops in zip(counts, needed, strict=True)]


def _fewest(control: Control, first: bool) -> int:
    stops = len(control.values)
    if control.kind != "slider":
        return stops
    # A short run of whole numbers counts something, such as samples, and a few will do.
    counted = stops < SMOOTH_STOPS and not any(value % 1 for value in control.values)
    return min(stops, FEWEST_COUNTED if counted and not first else FEWEST_CONTINUOUS)


def _spread(count: int, needed: Collection[int]) -> list[int]:
    """`count` evenly spaced stops, the nearest of which make way for the needed ones."""
    free = set(np.linspace(0, max(needed), count).round().astype(int).tolist())
    missing = [stop for stop in sorted(needed) if stop not in free]
    free -= set(needed)
    for stop in missing:
        free.remove(min(free, key=lambda other: (abs(other - stop), other)))
    return sorted({*free, *needed})
