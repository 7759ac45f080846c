"""The form, the upload, and the files that the lab keeps."""

import html
import os
from pathlib import Path

import pytest

from course_utils.lab import Lab


def status(form):
    return html.unescape(form.status.value)


def upload(form, name, content, piece=1000):
    for start in range(0, len(content) or 1, piece):
        message = {"name": name, "size": len(content), "start": start}
        form.upload._receive(None, message, [memoryview(content[start : start + piece])])


@pytest.fixture
def content(make_table):
    return make_table().to_csv(index=False).encode()


def test_the_guess_is_shown_can_be_changed_and_survives_run_all(make_table):
    table = make_table(3)
    table.assign(y=table["y"].cat.codes).to_csv("mine.csv", index=False)
    form = Lab().form
    form.path.value = "mine.csv"
    assert "Choose the Target" in status(form)
    form.target.value = "y"
    assert "The guess is classification, since the target has only 3 values" in status(form)
    form.kind.value = "regression"
    assert Lab().form.task().kind == "regression"


def test_an_upload_is_kept_whole_and_overwrites_nothing(content):
    form = Lab().form
    for each in (content, content, content + b"\n"):
        upload(form, "../mine.csv", each)
    kept = {path.as_posix(): path.read_bytes() for path in Path().rglob("*.csv")}
    assert kept == {"lab-files/mine.csv": content, "lab-files/mine-2.csv": content + b"\n"}
    form.target.value = "y"
    assert len(form.task().y) == 120


def test_a_cleaned_table_overwrites_nothing(run_all, content):
    Path("lab-files").mkdir()
    for name in ("mine.csv", "lab-files/mine-cleaned.csv"):
        Path(name).write_bytes(content + b"\n")
    assert "lab-files/mine-cleaned-2.csv" in run_all("mine.csv", "y").script
    assert Path("lab-files/mine-cleaned.csv").read_bytes() == content + b"\n"


def test_an_upload_past_the_limit_is_refused_at_its_first_piece():
    form = Lab().form
    form.upload._receive(None, {"name": "big.csv", "size": 251e6, "start": 0}, [memoryview(b"a")])
    with pytest.raises(ValueError, match="251 MB, and the limit is 250 MB"):
        form.task()
    assert not list(Path().iterdir())
    form.table.value = "Wines"
    assert form.task().kind == "classification, 3 classes"


@pytest.mark.parametrize("junk", [b"", b"\x89PNG\r\n\x1a\n\x00\x00", b"PK\x03\x04"])
def test_an_upload_that_is_no_table_is_answered_and_the_next_one_works(junk, content):
    form = Lab().form
    upload(form, "junk.csv", junk)
    assert "Predict" not in status(form)
    assert "Choose the Target" not in status(form)
    upload(form, "mine.csv", content)
    assert "Choose the Target" in status(form)


def test_a_file_that_is_saved_again_is_read_again(make_table):
    make_table().to_csv("mine.csv", index=False)
    form = Lab("mine.csv", "Y").form
    assert form.task() is form.task()
    make_table(rows=50).to_csv("mine.csv", index=False)
    os.utime("mine.csv", (0, 0))
    assert len(form.task().y) == 50


def test_a_file_that_is_saved_again_keeps_the_latest_target(make_table):
    table = make_table()
    other = table.select_dtypes("number").columns.drop("y")[0]
    table.to_csv("mine.csv", index=False)
    form = Lab("mine.csv", "y").form
    form.target.value = other
    os.utime("mine.csv", (0, 0))
    assert form.task().y.name == other


def test_a_reading_option_mends_a_misread_file(make_table):
    make_table().rename(columns={"y": "čas"}).drop(columns="town").to_csv(
        "mine.csv", index=False, encoding="cp1250"
    )
    form = Lab("mine.csv", "čas").form
    assert "Predict" not in status(form)
    form.options["encoding"].value = "cp1250"
    assert "Predict “čas”" in status(form)
