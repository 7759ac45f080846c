"""Where the lessons are, and which ones a user means."""

from collections.abc import Sequence
from pathlib import Path

import nbformat

_PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = not (_PACKAGE / "notebooks").is_dir()
HOME = _PACKAGE.parent if IN_CHECKOUT else _PACKAGE
FOLDER = HOME / "notebooks"


def every() -> list[Path]:
    return sorted(FOLDER.glob("*.ipynb"))


def find(names: Sequence[str]) -> list[Path]:
    """The lessons with these numbers or file names, such as "04". None given means all."""
    found = set()
    for name in names:
        wanted = Path(name.strip()).name.lower().removesuffix(".ipynb").zfill(2)
        matches = [path for path in every() if wanted in (path.stem, path.stem.split("_")[0])]
        if not (name.strip() and matches):
            valid = "".join(f"\n  {path.stem}" for path in every())
            raise ValueError(f"There is no lesson {name!r}. Give a number or a name from:{valid}")
        found.update(matches)
    return sorted(found) or every()


def read(path: Path) -> nbformat.NotebookNode:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8"), as_version=4)
    except (ValueError, nbformat.ValidationError) as error:
        raise ValueError(f"{path.name} is not a readable notebook: {error}") from None


def sources(path: Path, cell_type: str) -> list[str]:
    return [cell.source for cell in read(path).cells if cell.cell_type == cell_type]


def title(path: Path) -> str:
    headings = (text for text in sources(path, "markdown") if text.startswith("# "))
    return next(headings, path.stem).splitlines()[0].removeprefix("# ")
