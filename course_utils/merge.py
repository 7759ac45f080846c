"""Git's merge driver for a lesson: `python -m course_utils.merge HANDED_OUT STUDENTS UPDATED`.

It writes the updated lesson over the student's file, with every cell that they changed or added.
nbdime's strategies instead drop the update's new cells wherever the student has added one too.
"""

import json
import sys
from pathlib import Path
from typing import Any

Cell = dict[str, Any]


def merge_cells(handed_out: list[Cell], students: list[Cell], updated: list[Cell]) -> list[Cell]:
    original = {cell["id"]: _text(cell) for cell in handed_out}
    merged, place = list(updated), 0
    for cell in students:
        ids = [each["id"] for each in merged]
        is_their_work = original.get(cell["id"]) != _text(cell)
        if cell["id"] in ids:
            place = ids.index(cell["id"])
            if is_their_work:
                merged[place] = cell
            elif _text(merged[place]) == _text(cell):  # with the outputs that they last saw
                merged[place] = {**cell, "metadata": merged[place]["metadata"]}
            place += 1
        elif is_their_work:  # after the cell that it followed
            merged.insert(place, cell)
            place += 1
    return merged


def _text(cell: Cell) -> str:
    return "".join(cell["source"])


def main(files: list[Path]) -> None:
    try:
        handed_out, students, updated = (json.loads(file.read_bytes()) for file in files)
        cells = merge_cells(handed_out["cells"], students["cells"], updated["cells"])
    except (ValueError, KeyError, TypeError):
        print("This notebook cannot be merged cell by cell. Your copy is kept as it is.")
        return
    text = json.dumps({**updated, "cells": cells}, indent=1, ensure_ascii=False)
    files[1].write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main([Path(word) for word in sys.argv[1:]])
