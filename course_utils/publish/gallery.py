"""An export's folder: files that never replace anyone else's, and the page that lists them."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from html import escape
from itertools import count, groupby
from pathlib import Path, PurePosixPath
from urllib.parse import quote

MANIFEST = ".regcourse-export.json"

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Figures from the regularization course</title>
<style>
  body {{ max-width: 900px; margin: auto; padding: 16px; font: 16px/1.5 system-ui, sans-serif; }}
  img {{ width: 100%; aspect-ratio: auto 9 / 4; }}
  h2 {{ margin-top: 2em; border-bottom: 1px solid #ccc; }}
  a {{ margin-right: 1em; }}
</style>
<main>
<h1>Figures from the regularization course</h1>
<p>Yours to use in slides and notes, under the MIT licence. A GIF steps through the first control.
{figures}
</main>
</html>
"""


@dataclass(frozen=True)
class Entry:
    lesson: str
    explorer: str
    settings: str
    sentence: str
    presets: list[str]
    files: dict[str, str]  # from a format to a path in the folder


class Gallery:
    """Remembers earlier exports to the same folder, so that the index lists them too."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._digests: dict[str, str] = {}
        self._entries: dict[str, Entry] = {}
        if folder.is_file():
            raise ValueError(f"{folder} is a file. Name a folder for the figures.")
        try:
            record = json.loads((folder / MANIFEST).read_bytes())
            self._entries = {key: Entry(**entry) for key, entry in record["entries"].items()}
            self._digests = dict(record["digests"])
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            pass  # then nothing there is known to be ours, and nothing there is replaced

    def write(self, name: str, content: bytes) -> str:
        """Write under `name`, or under name-2 and so on if that is someone else's, or edited."""
        wanted = PurePosixPath(name)
        names = (str(wanted.with_stem(f"{wanted.stem}-{n}")) if n > 1 else name for n in count(1))
        name = next(each for each in names if self._is_free(each, content))
        (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self._folder / name).write_bytes(content)
        self._digests[name] = _digest(content)
        return name

    def add(self, key: str, entry: Entry) -> Path:
        """List a figure, and return the index page."""
        self._entries[key] = entry
        index = self.write("index.html", PAGE.format(figures="\n".join(self._html())).encode())
        entries = {key: asdict(entry) for key, entry in self._entries.items()}
        record = json.dumps({"format": 1, "digests": self._digests, "entries": entries})
        (self._folder / MANIFEST).write_text(record, encoding="utf-8")
        return self._folder / index

    def _is_free(self, name: str, content: bytes) -> bool:
        path = self._folder / name
        if path.is_symlink() or path.is_dir():
            return False
        ours = (self._digests.get(name), _digest(content))
        return not path.exists() or _digest(path.read_bytes()) in ours

    def _html(self) -> Iterator[str]:
        present = [e for e in self._entries.values() if (self._folder / e.files["png"]).is_file()]
        present.sort(key=lambda entry: entry.lesson)
        for lesson, entries in groupby(present, key=lambda entry: entry.lesson):
            yield f"<h2>{escape(lesson)}</h2>"
            for entry in entries:
                sentence = escape(entry.sentence)
                yield f"<h3>{escape(entry.explorer)}</h3>"
                yield f'<img src="{quote(entry.files["png"])}" alt="{sentence}" loading="lazy">'
                yield f"<p>{sentence}<br><small>{escape(entry.settings)}</small>"
                if entry.presets:
                    yield f"<br><small>Presets: {escape('; '.join(entry.presets))}</small>"
                links = (
                    f'<a href="{quote(at)}">{it.upper()}</a>' for it, at in entry.files.items()
                )
                yield f"<p>{' '.join(links)}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
