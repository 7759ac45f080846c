"""The published hub settings, and an update through nbgitpuller that keeps a student's work."""

import subprocess
import sys

import jinja2
import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell
from traitlets.config import PyFileConfigLoader

from course_utils.merge import main, merge_cells
from tools import lessons


@pytest.fixture(scope="module")
def config():
    return PyFileConfigLoader("jupyterhub_config.py", str(lessons.ROOT / "hub")).load_config()


def test_students_sign_in_as_themselves_and_no_password_is_published(config):
    assert config.JupyterHub.authenticator_class == "pam"
    assert config.JupyterHub.spawner_class == "localprocess"
    assert "password" not in str(config).lower() and "allow_all" not in str(config)


def test_the_hubs_pages_never_give_up_on_a_slow_script(config):
    hubs_own = {"templates/page.html": "{% block script %}{% endblock %}"}
    loaders = [
        jinja2.FileSystemLoader(config.JupyterHub.template_paths),
        jinja2.DictLoader(hubs_own),
    ]
    page = jinja2.Environment(loader=jinja2.ChoiceLoader(loaders)).get_template("page.html")
    assert "require.config({waitSeconds: 0})" in page.render()


def test_an_update_arrives_whole_and_the_answers_stay(config, tmp_path, monkeypatch):
    for name, value in config.Spawner.environment.items():
        monkeypatch.setenv(name, value)
    course, home = tmp_path / "course", tmp_path / "a student"
    course.mkdir()

    def save(notebook, folder):
        (folder / "lesson.ipynb").write_text(nbformat.writes(notebook), encoding="utf-8")

    def hand_out(notebook):
        save(notebook, course)
        author = ["-c", "user.name=Lecturer", "-c", "user.email=lecturer@example.org"]
        for words in (["init", "-b", "main"], ["add", "."], [*author, "commit", "-m", "Lesson"]):
            subprocess.run(["git", *words], cwd=course, check=True, capture_output=True)
        pull = [sys.executable, "-c", "from nbgitpuller.pull import main; main()"]
        subprocess.run([*pull, course.as_uri(), "main", home], check=True)
        return lessons.read(home / "lesson.ipynb")

    lesson = lessons.read(lessons.LESSONS[4])
    mine = hand_out(lesson)
    stub = next(n for n, cell in enumerate(lesson.cells) if "NotImplementedError" in cell.source)
    mine.cells[stub].source = "my answer"
    mine.cells.insert(stub + 1, new_code_cell("my own cell"))
    save(mine, home)
    lesson.cells[0].source += "\n\nA correction."
    lesson.cells[stub].source += "\n# a better stub"
    lesson.cells.insert(stub + 1, new_markdown_cell("A new paragraph."))
    del lesson.cells[2]

    expected = [cell.source for cell in lesson.cells]
    expected[stub - 1 : stub] = ["my answer", "my own cell"]
    merged = hand_out(lesson)
    nbformat.validate(merged)
    assert [cell.source for cell in merged.cells] == expected


notebooks = st.dictionaries(st.sampled_from("abcdef"), st.sampled_from(["x", "y", "z"]))


@given(notebooks, notebooks, notebooks)
def test_a_students_cells_win_and_all_others_are_the_updates(handed_out, students, updated):
    def cells(sources):
        return [{"id": key, "source": [text], "metadata": {}} for key, text in sources.items()]

    merged = merge_cells(cells(handed_out), cells(students), cells(updated))
    work = {key: text for key, text in students.items() if handed_out.get(key) != text}
    assert sorted((c["id"], *c["source"]) for c in merged) == sorted((updated | work).items())
    assert [cell["id"] for cell in merged if cell["id"] in updated] == list(updated)


@pytest.mark.parametrize("content", [b"", b"{half", b"[]", b'{"cells": [{"source": "no id"}]}'])
def test_a_notebook_that_cannot_be_merged_is_kept(tmp_path, content, capsys):
    (mine := tmp_path / "mine").write_bytes(content)
    main([lessons.LESSONS[0], mine, lessons.LESSONS[0]])
    assert mine.read_bytes() == content
    assert "kept as it is" in capsys.readouterr().out
