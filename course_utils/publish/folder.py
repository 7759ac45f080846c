"""The site's folder: telling our files from anyone else's, and moving a finished build in."""

import json
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

MANIFEST = ".regcourse-site.json"
WORKSHOP = ".regcourse-building"
# What file managers and GitHub Pages leave beside a site. Tolerated, and never touched.
BYSTANDERS = (".git", "CNAME", ".DS_Store", "._*", "Thumbs.db", "desktop.ini")


def claim(site: Path) -> Path:
    """Refuse a folder with other files in it. Returns a place inside it to build in."""
    if site.exists() and not site.is_dir():
        raise ValueError(f"{site} is a file. Name a new or empty folder for the site.")
    ours = _listed(site)
    if foreign := next((file for file in _files(site) if file not in ours), None):
        raise ValueError(
            f"{site} holds files that are not part of a built site, such as {foreign}. "
            "Nothing was changed. Name a new or empty folder, or move those files."
        )
    (site / WORKSHOP).mkdir(parents=True, exist_ok=True)
    return site / WORKSHOP


def install(site: Path, built: Path, kept: Collection[Path]) -> None:
    """Move `built`'s files into the site, and drop its old ones but for the folders `kept`."""
    # Pages go last, so that none ever points at a frame that has yet to arrive.
    new = sorted(_files(built), key=lambda file: file.endswith(".html"))
    staying = {
        f"{folder.relative_to(site).as_posix()}/{file}"
        for folder in kept
        for file in _files(folder)
    }
    old = _listed(site) & set(_files(site))
    _list(site, {*old, *new})  # first, so that an interruption leaves no file unaccounted for
    for file in new:
        (site / file).parent.mkdir(parents=True, exist_ok=True)
        (built / file).replace(site / file)
    for file in old - {*new, *staying}:
        (site / file).unlink()
        with suppress(OSError):  # not empty yet
            os.removedirs((site / file).parent)
    _list(site, {*new, *(staying & old)})
    shutil.rmtree(site / WORKSHOP)


def _files(folder: Path, prefix: str = "") -> Iterator[str]:
    for entry in sorted(folder.iterdir()) if folder.is_dir() else ():
        if any(fnmatch(entry.name, pattern) for pattern in (MANIFEST, WORKSHOP, *BYSTANDERS)):
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _files(entry, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name


def _listed(site: Path) -> set[str]:
    try:
        return set(json.loads((site / MANIFEST).read_bytes())["files"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return set()


def _list(site: Path, files: set[str]) -> None:
    draft = site / WORKSHOP / MANIFEST
    draft.write_text(json.dumps({"format": 1, "files": sorted(files)}), encoding="utf-8")
    draft.replace(site / MANIFEST)
