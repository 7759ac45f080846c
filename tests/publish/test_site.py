"""`regcourse site`: rebuilding, failing, and keeping to its own files."""

import json
import shutil

import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image

from course_utils import cli, dropdown, explore, lessons, slider
from course_utils.publish import folder, layers, rendering


def build(out, *options):
    cli.main(["site", str(out), *options])


def test_a_site_is_built_mended_and_rebuilt_a_lesson_at_a_time(course, tmp_path, capfd, contents):
    out = tmp_path / "my site"
    build(out)
    printed = capfd.readouterr()
    assert "2 run, 0 unchanged" in printed.out
    assert "100%" in printed.err and "WARNING" not in printed.err
    good = contents(out)
    assert good["notebooks/00_one.ipynb"] == lessons.every()[0].read_bytes()
    page = BeautifulSoup(good["00_one.html"], "html.parser").article
    assert page.find("a", string="the next")["href"] == "01_two.html"
    assert page.figcaption.text == "</script><b>0.5</b> red False"
    assert [button.text for button in page("button")] == ["far <i>end</i>", "Reset"]
    assert page.label.span.text == "<b>ξ</b>"

    course("01_two", "Other words.", "print(6 * 7)", "x = 1\nx / 0")
    with pytest.raises(SystemExit, match=r"01_two.ipynb failed in code cell 2.*x = 1.*\nZeroDiv"):
        build(out)
    assert contents(out) == good

    (out / "CNAME").write_bytes(b"mine")
    course("01_two", "Other words.", "print(6 * 9)")
    course("00_one", "New words.", *lessons.sources(lessons.every()[0], "code"))
    build(out)
    assert "1 run, 1 unchanged" in capfd.readouterr().out
    now = contents(out)
    assert b"New words." in now["00_one.html"] and b"54" in now["01_two.html"]
    assert len(now) == len(good) + 1 and now["CNAME"] == b"mine"
    assert not (out / folder.WORKSHOP).exists()

    first = lessons.every()[0]
    record = next(out.glob(f"frames/00_one-*/{rendering.RECORD}"))
    assert "explorer/style.py" in json.loads(record.read_bytes())["modules"]
    package = shutil.copytree(rendering.PACKAGE, tmp_path / "package")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rendering, "PACKAGE", package)
        (package / "figures" / "multitask.py").write_bytes(b"")
        assert rendering.earlier(first, [out])
        (package / "explorer" / "style.py").write_bytes(b"")
        assert not rendering.earlier(first, [out])
    (record.parent / "1" / "3.webp").unlink()
    assert not rendering.earlier(first, [out])


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import os\nos._exit(1)", "The kernel died"),
        (
            "from course_utils import explore, slider\n"
            "explore(n=slider(0, 2, step=1))(lambda fig: lambda n: 1 / n)",
            "ZeroDivisionError.*at n = 0",
        ),
    ],
)
def test_a_dead_kernel_or_a_bad_frame_is_named_and_stops_the_rest(course, tmp_path, code, cause):
    course("00_one", "", code)
    course("01_two", "", "import time\ntime.sleep(10_000)")
    with pytest.raises(SystemExit, match=f"00_one.ipynb failed in code cell 1.*\n{cause}"):
        build(tmp_path / "site")


@pytest.mark.parametrize("theirs", ["index.html", "frames/holiday.webp", ".profile"])
@pytest.mark.parametrize("is_a_site", [False, True])
def test_a_folder_with_other_files_is_refused(course, tmp_path, theirs, is_a_site):
    out = tmp_path / "site"
    if is_a_site:
        built = folder.claim(out) / "built"
        built.mkdir()
        (built / "page.html").touch()
        folder.install(out, built, kept=[])
    (out / theirs).parent.mkdir(parents=True, exist_ok=True)
    (out / theirs).write_bytes(b"mine")
    before = set(out.rglob("*"))
    with pytest.raises(SystemExit, match=f"not part of a built site, such as {theirs}"):
        build(out)
    assert set(out.rglob("*")) == before
    with pytest.raises(SystemExit, match="is a file"):
        build(out / theirs)
    assert (out / theirs).read_bytes() == b"mine"


def test_a_layer_over_its_background_is_the_frame(tmp_path):
    @explore(n=slider(0, 9, step=1), color=dropdown(["#F0F0F0", "#7FA3C8"]))
    def wave(fig, color):
        ax = fig.subplots()
        ax.set(xlim=(0, 1), ylim=(0, 9), facecolor=color)
        return lambda n: ax.fill([0, 1, 1], [0, n, 0], alpha=0.3) and f"{n} on {color}"

    layers.write_frames(wave, [[0, 4, 9], [0, 1]], tmp_path)
    index = json.loads((tmp_path / "index.js").read_bytes().partition(b"=")[2].rstrip(b";"))
    positions = [(n, color) for n in (0, 4, 9) for color in (0, 1)]
    for number, (scene, left, top, sentence) in enumerate(index):
        with (
            Image.open(tmp_path / f"background{scene}.webp") as background,
            Image.open(tmp_path / f"{number}.webp") as layer,
            wave.drawn(positions[number]) as (canvas, said),
        ):
            picture = background.convert("RGBA")
            picture.alpha_composite(layer.convert("RGBA"), (left, top))
            assert np.abs(np.array(picture, int) - np.array(canvas.image("RGBA"))).max() <= 8
            assert sentence == said
    assert len(index) == 6
