"""The `regcourse` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from course_utils import lessons

FIRST_LESSON = "00_start_here.ipynb"
DEFAULT_FOLDER = Path("regularization-lessons")


def main(argv: Sequence[str] | None = None) -> None:
    words = list(sys.argv[1:] if argv is None else argv)
    split = words.index("--") if "--" in words and words[0] == "start" else len(words)
    options = _parser().parse_args(words[:split])
    if options.command == "start":
        _start(options, words[split + 1 :])
        return
    out = options.out.expanduser().resolve()
    try:
        summary = (_site if options.command == "site" else _export)(options, out)
    except ValueError as error:
        sys.exit(f"regcourse: {error}")
    except OSError as error:
        sys.exit(f"regcourse: cannot write {error.filename or out}: {error.strerror}")
    except KeyboardInterrupt:
        sys.exit("regcourse: interrupted. Run the same command to finish.")
    print(summary)


def _site(options: argparse.Namespace, out: Path) -> str:
    from course_utils.publish.site import build_site

    paths = lessons.find(options.lesson)
    run = build_site(paths, out)
    return f"Lessons: {len(run)} run, {len(paths) - len(run)} unchanged. Open {out / 'index.html'}"


def _export(options: argparse.Namespace, out: Path) -> str:
    from course_utils.publish.export import Choice, export

    choice = Choice(options.explorer, options.preset, options.set)
    count, index = export(lessons.find(options.lesson), choice, out)
    return f"Figures exported: {count}. Open {index}"


def _start(options: argparse.Namespace, for_lab: Sequence[str]) -> None:
    if options.dir is None and lessons.IN_CHECKOUT:
        folder = lessons.FOLDER
        print(f"The lessons are in {folder}")
    else:
        folder = (options.dir or DEFAULT_FOLDER).expanduser().resolve()
        try:
            copied, kept = copy_lessons(lessons.FOLDER, folder)
        except OSError as error:
            cause = "it is a file" if folder.is_file() else error.strerror
            sys.exit(f"regcourse: cannot copy the lessons into {folder}: {cause}")
        print(f"Lessons in {folder}: {copied} copied, {kept} already there and left untouched.")
    if not options.copy_only:
        _open_lab(folder, for_lab)


def copy_lessons(source: Path, folder: Path) -> tuple[int, int]:
    """Copy the lessons that `folder` lacks. Returns how many were copied, and how many not."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = sorted(source.glob("*.ipynb"))
    copied = sum(_create(folder / path.name, path.read_bytes()) for path in paths)
    return copied, len(paths) - copied


def _create(path: Path, content: bytes) -> bool:
    try:
        file = path.open("xb")  # refuses anything already there, even a dangling link
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()  # or half a lesson would pass for the student's own file next time
        raise
    return True


def lab_arguments(folder: Path, given: Sequence[str]) -> list[str]:
    """JupyterLab's command line: our defaults, less any that the user gave."""
    defaults = {
        ("--ServerApp.root_dir", "--notebook-dir"): str(folder),
        ("--ServerApp.ip", "--ip"): "127.0.0.1",
        ("--LabApp.default_url",): f"/lab/tree/{FIRST_LESSON}",
    }
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in most containers
        defaults["--ServerApp.allow_root", "--allow-root"] = "True"
    named = {word.split("=")[0] for word in given}
    ours = [f"{names[0]}={value}" for names, value in defaults.items() if named.isdisjoint(names)]
    return [*ours, *given]


def _open_lab(folder: Path, given: Sequence[str]) -> None:
    from jupyterlab.labapp import main as run_lab

    # The matrices are small: more BLAS threads only fight the browser for the processor.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    sys.stdout.flush()
    sys.argv = ["jupyter-lab", *lab_arguments(folder, given)]
    run_lab()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="regcourse", description="The regularization course.")
    commands = parser.add_subparsers(dest="command", required=True)
    start = commands.add_parser(
        "start",
        help="open the first lesson in JupyterLab",
        usage="regcourse start [DIR] [--copy-only] [-- JupyterLab options]",
        description="Copy the lessons into DIR, never overwriting a file, and open the first.",
        allow_abbrev=False,
    )
    start.add_argument(
        "dir",
        metavar="DIR",
        nargs="?",
        type=Path,
        help=f"default: a checkout's own notebooks folder, or else ./{DEFAULT_FOLDER}",
    )
    start.add_argument("--copy-only", action="store_true", help="stop after the copy")

    site = commands.add_parser(
        "site",
        help="build a static site whose sliders need no kernel",
        description="Build the course as a static site. Only changed lessons are run again.",
        allow_abbrev=False,
    )
    site.add_argument("out", metavar="OUT", type=Path, help="a new folder, or an earlier site")
    export = commands.add_parser(
        "export",
        help="write the figures as PDF, PNG and GIF",
        description="Write figures for your own slides. An unknown name lists the valid ones.",
        allow_abbrev=False,
    )
    export.add_argument("out", metavar="OUT", type=Path, help="its other files are left alone")
    many: dict[str, Any] = {"action": "append", "default": []}
    for command in (site, export):
        command.add_argument("--lesson", metavar="NN", help="such as 04; may be repeated", **many)
    export.add_argument("--explorer", metavar="NAME", help="such as hessian_axes")
    export.add_argument("--preset", metavar="NAME", help="start from this button's position")
    export.add_argument(
        "--set", metavar="CONTROL=VALUE", help="such as alpha=0.4; may be repeated", **many
    )
    return parser


if __name__ == "__main__":
    main()
