"""Marking a class: good and bad submissions, the platforms' names, and the instructor's edits."""

import contextlib
import csv
import io
import json
import zipfile
from pathlib import Path

import nbformat
import psutil
import pytest
from homework_answers import LOSS, filled, hand_in

from mlbook.cli import main
from mlbook.homework import _class, _submissions, _supervisor
from mlbook.homework._homework import load
from mlbook.homework._marking import Mark, Marked
from mlbook.homework._marks_table import MarksTable

RELEASED_CHAPTER = Path(__file__).with_name("released") / "00_start_here.json"
QUESTIONS = "tolerant_loss", "weighted_slope", "line_through_points"
FULL, NO_LOSS = ("3", "3", "3"), ("0", "3", "3")
STUB = "def tolerant_loss(r, epsilon):\n    return ..."
SLEEPER = """import subprocess, sys
sleep = [sys.executable, "-c", "import time; time.sleep(99)"]
print(subprocess.Popen(sleep, start_new_session=True).pid, file=open({!r}, "a"), flush=True)"""
# It keeps the hidden input, and tries to have it quoted.
SPY = """if len(r) == 4: seen.append(str(r))
    if seen: raise type(str(seen), (Exception,), {})(seen)
    return 1.0"""

# How each student differs from a perfect one, and the marks that they are due.
STUDENTS = {
    "untidy": (
        {
            "loss": "import warnings; warnings.warn('!'); return size_of(r, epsilon).mean()",
            "before": [
                "%matplotlib inline\n!exit 1\nundefined\ndef half(:",
                "%time k = 0",
                "1 / 0",
            ],
            "after": [
                "import sys; sys.exit()\ndef size_of(r, e): return np.maximum(k, abs(r) - e)",
                *(STUB, "def tolerant_loss(r, ", 'homework.answer("line_through_points", a="")'),
                *('homework.student("")', "while True: pass", "import os; os._exit(1)"),
            ],
        },
        FULL,
    ),
    "sums": ({"loss": LOSS.replace("mean", "sum")}, NO_LOSS),
    "sums_too": (
        {"loss": LOSS.replace("mean", "sum"), "typed": ["<b>", "", "77"]},
        ("0", "3", "0"),
    ),
    "copies_answers": ({"loss": "return 1.0 if len(r) == 2 else 5 / 3"}, ("1.5", "3", "3")),
    "floods": ({"loss": "while True: print('✓ tolerant_loss is right.' * 999)"}, NO_LOSS),
    "half_typed": ({"loss": "return np.mean(", "slope": "raise SystemExit"}, ("0", "0", "3")),
    "crashes": ({"loss": "import os; os._exit(0)"}, NO_LOSS),
    "waits": ({"loss": "import time; time.sleep(999)"}, NO_LOSS),
    "hogs": ({"loss": "globals()['kept'] = np.ones(40_000_000)"}, NO_LOSS),
    "spies": (
        {"before": ["seen = []"], "loss": SPY},
        ("0.75", "3", "3"),
    ),
}


def run(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        status = main(["homework", *map(str, arguments)])
    return status, printed.getvalue()


def rows_of(folder):
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as table:
        return {row["student"]: row for row in csv.DictReader(table)}


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    """The example's file with a short time limit, and its notebook."""
    file = tmp_path_factory.mktemp("homework") / "hw1.py"
    run("new", file)
    file.write_text(
        file.read_text("utf-8").replace("introduction=", "seconds=1, introduction="), "utf-8"
    )
    run("make", file, file.parent)
    return file, nbformat.read(file.with_suffix(".ipynb"), as_version=4)


@pytest.fixture(scope="module")
def marked(homework):
    """The marks folder of the whole class, and what the command printed."""
    file, handout = homework
    folder, pids = file.parent / "in", file.parent / "pids"
    for name, (changes, _) in STUDENTS.items():
        hand_in(folder / f"{name}.ipynb", filled(handout, name, **changes))
    hand_in(folder / "forks.ipynb", filled(handout, "sums", after=[SLEEPER.format(str(pids))]))
    hand_in(folder / "blank.ipynb", handout)
    hand_in(folder / "twice/1.ipynb", filled(handout, "twice", loss="return 0"))
    bare = filled(handout, "=1+1", words="<script>alert(1)</script>")
    bare.cells, bare.metadata = [c for c in bare.cells if "Sheet(" not in c.source], {}
    for cell in bare.cells:
        cell.source = cell.source.partition("homework.check")[0]
    hand_in(folder / "twice/2.ipynb", bare)
    (folder / "essay.ipynb").write_bytes(b"%PDF-1.7 \xff")
    (folder / "chapter.ipynb").write_bytes(RELEASED_CHAPTER.read_bytes())
    (folder / "last_week.ipynb").write_text(json.dumps(handout).replace("Homework 1", "Homework 0"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_supervisor, "GRACE_SECONDS", 5)
        patch.setattr(_supervisor, "MEMORY_BYTES", 250 * 10**6)
        status, printed = run("mark", file, folder, file.parent / "marks")
    assert status == 0
    return file.parent / "marks", printed


def page(marked, name):
    return (marked[0] / f"{name}.html").read_text("utf-8")


@pytest.mark.whole
def test_a_bad_answer_costs_only_its_question_and_untidiness_nothing(marked):
    rows = rows_of(marked[0])
    got = {name: tuple(rows[name][question] for question in QUESTIONS) for name in STUDENTS}
    assert got == {name: marks for name, (_, marks) in STUDENTS.items()}
    assert [name for name in STUDENTS if rows[name]["flag"]] == ["sums"]
    assert (rows["blank"]["total"], rows["untidy"]["why_huber"]) == ("0", "")


@pytest.mark.whole
def test_what_is_no_ordinary_zero_is_flagged(marked):
    rows = rows_of(marked[0])
    unmarked = {"essay": "no notebook", "chapter": "wrong homework", "last_week": "Homework 0"}
    for name, flag in unmarked.items():
        assert flag in rows[name]["flag"] and flag in marked[1]
        assert rows[name]["total"] == rows[name]["tolerant_loss"] == ""
    assert "2 files from one student" in rows["twice"]["flag"] and rows["twice"]["total"] == "9"
    assert "same student id" in rows["forks"]["flag"] and "no student id" in rows["blank"]["flag"]


@pytest.mark.whole
def test_feedback_names_the_slip_and_the_class_gets_its_commonest(marked):
    slips = {
        "sums": "That is the sum of the losses",
        "copies_answers": "fails a hidden one",
        "floods": "endless loop",
        "half_typed": "SyntaxError",
        "crashes": "crashed",
        "waits": "took too long",
        "hogs": "too much memory",
    }
    assert [name for name in slips if slips[name] not in page(marked, f"feedback/{name}")] == []
    assert "<math" in page(marked, "feedback/sums")
    assert "2 × tolerant_loss: That is the sum of the losses" in marked[1].partition("commonest")[2]


@pytest.mark.whole
def test_no_feedback_holds_a_hidden_case_and_all_text_stays_text(marked):
    pages = "".join(path.read_text("utf-8") for path in marked[0].glob("feedback/*"))
    assert not any(text in pages for text in ("7.25", "6.875", "4.125", "<script", "(a) <b>"))
    assert "&lt;script&gt;" in page(marked, "written/why_huber")
    assert rows_of(marked[0])["twice"]["id"] == "'=1+1"


@pytest.mark.whole
def test_no_process_of_a_student_lives_on(marked):
    pids = (marked[0].parent / "pids").read_text().split()
    assert pids
    for pid in map(int, pids):
        assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.whole
def test_a_stopped_run_resumes_and_a_changed_homework_keeps_the_edits(
    homework, tmp_path, monkeypatch
):
    file, handout = tmp_path / "hw1.py", homework[1]
    file.write_bytes(homework[0].read_bytes())
    with zipfile.ZipFile(archive := tmp_path / "in.zip", "w") as members:
        for name in ("../../ada.ipynb", "bob.ipynb"):
            members.writestr(name, json.dumps(filled(handout, name, loss="return ...")))
    started, mark_notebook = [], _class.mark_notebook
    monkeypatch.setattr(_class, "_cores", lambda: 1)
    monkeypatch.setattr(_class, "mark_notebook", lambda *a: started.append(1) or mark_notebook(*a))

    def stop_after_one(students, _):
        yield next(students)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        _class.mark_class(load(file), archive, marks := tmp_path / "marks", stop_after_one)
    started.clear()
    assert run("mark", file, archive, marks)[0] == 0
    assert len(started) == 1
    table = (marks / "marks.csv").read_text("utf-8")
    (marks / "marks.csv").write_text(table.replace("0,3,3,,6", "0,2.5,3,2,6", 1), "utf-8")
    file.write_text(file.read_text("utf-8").replace("points=3", "points=4"), "utf-8")
    assert run("mark", file, archive, marks)[0] == 0
    rows = [list(row.values())[3:] for row in rows_of(marks).values()]
    assert rows == [["0", "2.5", "4", "2", "8.5"], ["0", "4", "4", "", "8"]]
    assert "8.5 of 14" in (marks / "feedback/ada.html").read_text("utf-8")
    assert not list(tmp_path.parent.parent.glob("ada.ipynb"))


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (
            [
                "Zoë O'Neil_101_assignsubmission_file_/hw1.ipynb",
                "Zoë O'Neil_101_assignsubmission_onlinetext_/onlinetext.html",
                "Zoë O'Neil_102_assignsubmission_file_hw1.ipynb",
            ],
            {"Zoë O'Neil_101": 2, "Zoë O'Neil_102": 1},
        ),
        (["Li_7_assignsubmission_file/a.ipynb", "Li_7_assignsubmission_file/b.ipynb"], {"Li_7": 2}),
        (
            ["all/liwei_LATE_55_9001_hw1-1.ipynb", "all/liwei_55_9000_hw1.ipynb", "all/.DS_Store"],
            {"liwei_55": 2},
        ),
        (
            ["ada/hw1.ipynb", "ada/.ipynb_checkpoints/hw1.ipynb", "__MACOSX/b", "b.c.ipynb", "/d"],
            {"ada": 1, "b.c": 1, "d": 1},
        ),
    ],
)
def test_files_are_grouped_by_student_as_the_platforms_name_them(tmp_path, names, students):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for name in names:
            archive.writestr(name, "")
    with _submissions.submissions(tmp_path / "in.zip") as found:
        assert {student: len(files) for student, files in found.items()} == students


def test_sizes_past_the_limits_and_other_peoples_folders_are_refused(
    homework, tmp_path, monkeypatch, capsys
):
    with zipfile.ZipFile(tmp_path / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("=ada().ipynb", " " * 3 * 10**6)
    command = "mark", homework[0], tmp_path / "in.zip"
    monkeypatch.setattr(_submissions, "LARGEST_FILE", 2 * 10**6)
    assert "is over 2 MB" in run(*command, tmp_path / "marks")[1]
    assert list(rows_of(tmp_path / "marks")) == ["'=ada()"]
    assert run(*command, tmp_path)[0] == 1
    (tmp_path / "marks/.marking/record.json").write_text('{"version": 2}')
    assert run(*command, tmp_path / "marks")[0] == 1
    monkeypatch.setattr(_submissions, "LARGEST_ZIP", 10**6)
    assert run(*command, tmp_path / "other")[0] == 1
    said = capsys.readouterr().err
    assert all(why in said for why in ("holds other files", "newer mlbook", "would unpack to"))


def test_a_table_that_a_spreadsheet_saved_keeps_every_edit_through_later_runs(tmp_path):
    path, automatic = tmp_path / "marks.csv", {}

    def mark_again(first, second):
        table = MarksTable(path, {"a": 3, "b": 1}, automatic)
        for student in ("007", "bob"):
            table.enter(student, Marked(marks={"a": Mark(first), "b": Mark(second)}))
        table.write()
        automatic.update(table.automatic)
        return path.read_text("utf-8-sig").splitlines()[1:]

    mark_again(1.5, 1)
    path.write_text(
        "student;note;id;flag;a;b;total\ncy;ill;;;;;4\nbob;late;;;1,50;1;1\n7;;;;2;1;2,5\n"
    )
    mark_again(2, 0.5)
    assert mark_again(3, 0.5) == ["cy;ill;;;;;4", "bob;late;;;3;0,5;1", "007;;;;2;0,5;2,5"]


@pytest.mark.parametrize(
    ("typed", "flag", "total"),
    [
        ("1/2", "the mark “1/2” for b is not a number, so the total leaves it out", "3"),
        ("20", "the mark 20 for b is not between 0 and 2", "23"),
        ("2", "", "5"),
    ],
)
def test_a_typed_mark_that_may_be_a_slip_stays_and_is_flagged(tmp_path, typed, flag, total):
    path = tmp_path / "marks.csv"
    path.write_text(f"student,b\nbob,{typed}\n")
    table = MarksTable(path, {"a": 3, "b": 2}, {})
    row = table.enter("bob", Marked(marks={"a": Mark(3), "b": Mark(None)}))
    assert (row["b"], row["flag"], row["total"]) == (typed, flag, total)
