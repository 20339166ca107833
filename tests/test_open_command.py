"""`mlbook open`, up to the moment when JupyterLab starts."""

import json
import os
from pathlib import Path

import pytest
from book import BOOK
from jupyterlab.labapp import LabApp

from mlbook._publish import PublishError
from mlbook.cli import main
from mlbook.cli._extras import require_extra

CHAPTER = "01_regression.ipynb"


@pytest.fixture(autouse=True)
def launches(monkeypatch, tmp_path):
    """Each start of JupyterLab, as its folder and its arguments."""
    started = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(LabApp, "launch_instance", lambda argv: started.append((Path.cwd(), argv)))
    return started


def edit(path, change):
    notebook = json.loads(path.read_bytes())
    change(notebook)
    path.write_text(json.dumps(notebook))
    return path.read_bytes()


def test_it_copies_the_book_and_starts_there_at_the_first_page(launches, tmp_path):
    assert main(["open"]) == 0
    [(folder, arguments)] = launches
    assert folder == tmp_path / "my-mlbook"
    assert sorted(path.name for path in folder.iterdir()) == [p.name for p in BOOK.notebooks()]
    assert arguments[0] == "--LabApp.default_url=/lab/tree/00_start_here.ipynb"


@pytest.mark.parametrize(
    ("line", "folder", "passed_on"),
    [
        ("--port 8890", "my-mlbook", "--port 8890"),
        ("--port 8890 mine", "mine", "--port 8890"),
        ("--no-browser mine --ip=127.0.0.1", "mine", "--no-browser --ip=127.0.0.1"),
        ("mine --ServerApp.port 8890 -y", "mine", "--ServerApp.port 8890 -y"),
    ],
)
def test_options_that_it_does_not_know_go_to_jupyterlab(launches, line, folder, passed_on):
    main(["open", *line.split()])
    [(started_in, arguments)] = launches
    assert (started_in.name, arguments[-len(passed_on.split()) :]) == (folder, passed_on.split())


@pytest.mark.parametrize("line", ["--copy-only mine", "mine --copy-only"])
def test_copy_only_starts_nothing(launches, tmp_path, line):
    assert main(["open", *line.split()]) == 0
    assert (tmp_path / "mine" / CHAPTER).exists()
    assert launches == []


def test_a_students_work_is_kept_and_is_not_called_out_of_date(tmp_path, capsys):
    folder = tmp_path / "my book é $HOME"
    main(["open", str(folder)])
    work = edit(folder / CHAPTER, lambda notebook: notebook["cells"].pop())
    main(["open", str(folder)])
    assert (folder / CHAPTER).read_bytes() == work
    assert "newer edition" not in capsys.readouterr().out


def test_a_newer_chapter_is_announced_and_the_remedy_works(tmp_path, capsys):
    main(["open", str(tmp_path)])
    work = edit(tmp_path / CHAPTER, lambda nb: nb["metadata"]["mlbook"].update(edition="older"))
    main(["open", str(tmp_path)])
    [remark] = [line for line in capsys.readouterr().out.splitlines() if "newer edition" in line]
    assert CHAPTER in remark and "rename" in remark
    kept = (tmp_path / CHAPTER).rename(tmp_path / "mine.ipynb")
    main(["open", str(tmp_path)])
    assert kept.read_bytes() == work
    assert (tmp_path / CHAPTER).read_bytes() == (BOOK.root / CHAPTER).read_bytes()


@pytest.mark.parametrize("damage", [b"", b"[1]", b'{"cells": [', b"\xff\xfe\x00"])
def test_a_damaged_copy_is_reported_and_left_alone(tmp_path, capsys, damage):
    (tmp_path / CHAPTER).write_bytes(damage)
    assert main(["open", str(tmp_path)]) == 0
    assert (tmp_path / CHAPTER).read_bytes() == damage
    assert f"{CHAPTER} cannot be read" in capsys.readouterr().out


def test_a_link_to_a_missing_file_is_not_written_through(tmp_path):
    (tmp_path / CHAPTER).symlink_to(tmp_path / "elsewhere")
    assert main(["open", str(tmp_path)]) == 0
    assert not (tmp_path / "elsewhere").exists()


def test_a_file_in_place_of_the_folder_is_refused(launches, tmp_path, capsys):
    (tmp_path / "notes").write_text("mine")
    assert main(["open", "notes"]) == 1
    assert "is a file" in capsys.readouterr().err
    assert not launches


def test_a_missing_extra_prints_its_install_command():
    with pytest.raises(PublishError, match=r"-m pip install .*'voila>="):
        require_extra("slides", "a_module_that_is_not_installed")


def test_kernels_get_one_thread_unless_the_user_has_chosen(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    main(["open"])
    assert os.environ["OMP_NUM_THREADS"] == "4"
    monkeypatch.delenv("OMP_NUM_THREADS")
    main(["open"])
    assert os.environ["OMP_NUM_THREADS"] == "1"
