"""An explorer's frames as files: a few backgrounds, and for each frame the pixels that differ."""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from course_utils.explorer.frames import Explorer, Position

Pixels = NDArray[np.uint32]  # (height, width), RGBA in each number

BACKGROUND_SAMPLES = 7
# Sixteen levels a channel halve a layer's bytes, and move no colour by more than 8 in 255.
_COARSE = (np.round(np.arange(256) / 17) * 17).astype(np.uint8)


def draw(explorer: Explorer, position: Position) -> tuple[Pixels, str]:
    try:
        with explorer.drawn(position) as (canvas, sentence):
            return np.array(canvas.get_renderer().buffer_rgba()).view(np.uint32)[..., 0], sentence
    except Exception as error:
        error.add_note(f"It was drawing {explorer.name} at {explorer.settings(position)}.")
        raise


def save(pixels: Pixels, path: Path) -> None:
    image = Image.fromarray(np.ascontiguousarray(pixels)[..., None].view(np.uint8))
    image.save(path, lossless=True, method=2, quality=30)  # more effort saves little


def write_frames(explorer: Explorer, stops: Sequence[Sequence[int]], folder: Path) -> None:
    """Write `N.webp` for the Nth position of the grid, the backgrounds, and their index."""
    scenes = defaultdict(list)
    for number, position in enumerate(product(*stops)):
        scenes[explorer.scene_key(position)].append((number, position))
    index = {}
    for scene, frames in enumerate(scenes.values()):
        samples = np.random.default_rng(0).permutation(len(frames))[:BACKGROUND_SAMPLES]
        background = _commonest([draw(explorer, frames[each][1])[0] for each in samples])
        save(background, folder / f"background{scene}.webp")
        for number, position in frames:
            pixels, sentence = draw(explorer, position)
            layer, left, top = _difference(pixels, background)
            save(layer, folder / f"{number}.webp")
            index[number] = [scene, left, top, sentence]
    # A script, because a page opened from a file may load one, and may not fetch JSON.
    listed = json.dumps([index[number] for number in sorted(index)], ensure_ascii=False)
    (folder / "index.js").write_text(f"document.currentScript.frames = {listed};", encoding="utf-8")


def _commonest(pictures: Sequence[Pixels]) -> Pixels:
    """Each pixel's majority colour, where it has one: Boyer and Moore's vote."""
    leader, lead = pictures[0], np.zeros(pictures[0].shape, np.int8)
    for picture in pictures:
        leader = np.where(lead == 0, picture, leader)
        lead += np.where(picture == leader, np.int8(1), np.int8(-1))
    return leader


def _difference(pixels: Pixels, background: Pixels) -> tuple[Pixels, int, int]:
    """The changed pixels, on a clear sheet cropped to them, and where its corner goes."""
    changed = pixels != background
    if not changed.any():
        return np.zeros((1, 1), np.uint32), 0, 0
    rows, columns = (np.flatnonzero(changed.any(axis=axis)) for axis in (1, 0))
    box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    changed = changed[box]
    layer = np.zeros(changed.shape, np.uint32)
    layer[changed] = _COARSE[pixels[box][changed].view(np.uint8)].view(np.uint32)
    return layer, int(columns[0]), int(rows[0])
