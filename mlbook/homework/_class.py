"""Mark a whole class, and write the marks folder."""

import os
import re
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from mlbook._files import write_whole
from mlbook.homework import _pages
from mlbook.homework._handout import STAMP
from mlbook.homework._homework import HomeworkError, Paper, Written
from mlbook.homework._marking import Marked, mark_notebook
from mlbook.homework._marks_folder import MarksFolder, save, saved
from mlbook.homework._marks_table import MarksTable
from mlbook.homework._sheet import comparable
from mlbook.homework._submissions import File, NoNotebook, submissions

# Wraps the finished students, given how many there will be.
ProgressBar = Callable[[Iterable[Future[Marked]], int], Iterable[Future[Marked]]]
_Rows = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Summary:
    """`slips` holds how many students made it, the question and the slip, commonest first."""

    students: int
    flags: dict[str, str]
    slips: list[tuple[int, str, str]]


def mark_class(paper: Paper, source: Path, destination: Path, bar: ProgressBar) -> Summary:
    if destination.is_relative_to(source):
        raise HomeworkError(f"{destination} is among the submissions. Name a folder elsewhere.")
    with submissions(source) as students:
        folder = MarksFolder(destination, paper)
        _table(paper, folder)  # to refuse an unreadable one now, and not after the long wait
        cancel, pool = threading.Event(), ThreadPoolExecutor(_cores())
        try:
            work = {
                student: pool.submit(_mark_student, paper, files, folder, cancel)
                for student, files in students.items()
            }
            for finished in bar(as_completed(work.values()), len(work)):
                finished.result()
        finally:
            cancel.set()
            pool.shutdown(cancel_futures=True)
    results = {student: finished.result() for student, finished in work.items()}
    _flag_shared_ids(results)
    rows = _write_table(paper, results, folder)
    _write_pages(paper, results, rows, folder)
    flags = {student: row["flag"] for student, row in rows.items() if row["flag"]}
    return Summary(len(results), flags, _commonest_slips(results.values()))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _mark_student(
    paper: Paper, files: list[File], folder: MarksFolder, cancel: threading.Event
) -> Marked:
    notebooks, faults = [], []
    for file in files:
        try:
            notebooks.append((file.name, _mark_file(paper, file, folder, cancel)))
        except NoNotebook as error:
            faults.append(str(error))
    if not notebooks:
        return Marked(flags=[f"no notebook: {', '.join(faults[:3])}"])
    name, best = max(notebooks, key=lambda pair: _rank(pair[1]))
    if len(notebooks) > 1:
        best.flags.append(f"{len(notebooks)} files from one student: the best is marked, {name}")
    return best


def _mark_file(paper: Paper, file: File, folder: MarksFolder, cancel: threading.Event) -> Marked:
    cells, metadata = file.notebook()
    place = folder.place_of(file.name, cells, metadata.get(STAMP))
    if (marked := saved(place)) is None:
        try:
            marked = mark_notebook(paper, cells, metadata, cancel)
        except Exception as error:  # say an answer that breaks the instructor's judge
            if cancel.is_set():
                raise
            return Marked(flags=[f"marking it failed with a {type(error).__name__}"])
        if marked.is_complete:  # one that ran out of time may do better on a quieter machine
            save(marked, place)
    return marked


def _rank(marked: Marked) -> tuple[bool, float, int]:
    marks = marked.marks.values()
    return bool(marks), sum(m.points or 0 for m in marks), sum(len(m.quoted) for m in marks)


def _flag_shared_ids(results: Mapping[str, Marked]) -> None:
    counts = Counter(comparable(marked.student_id) for marked in results.values())
    for marked in results.values():
        if marked.student_id and (count := counts[comparable(marked.student_id)]) > 1:
            marked.flags.append(f"{count} files have this same student id")


def _table(paper: Paper, folder: MarksFolder) -> MarksTable:
    points = {question.name: question.points for question in paper.questions}
    return MarksTable(folder.path / "marks.csv", points, folder.automatic)


def _write_table(paper: Paper, results: Mapping[str, Marked], folder: MarksFolder) -> _Rows:
    table = _table(paper, folder)
    rows = {student: table.enter(student, marked) for student, marked in results.items()}
    table.write()
    folder.remember(table.automatic)
    return rows


def _write_pages(
    paper: Paper, results: Mapping[str, Marked], rows: _Rows, folder: MarksFolder
) -> None:
    def write_page(name: str, content: bytes) -> None:
        (folder.path / name).parent.mkdir(exist_ok=True)
        write_whole(folder.path / name, content)

    for student, name in _pages.file_names(results).items():
        page = _pages.feedback(paper, student, results[student], rows[student])
        write_page(f"feedback/{name}", page)
    for question in paper.questions:
        if isinstance(question, Written):
            marks = {student: each.marks.get(question.name) for student, each in results.items()}
            answers = {
                student: mark.quoted for student, mark in marks.items() if mark and mark.quoted
            }
            write_page(f"written/{question.name}.html", _pages.written_answers(question, answers))


def _commonest_slips(results: Iterable[Marked]) -> list[tuple[int, str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], str] = {}
    for marked in results:
        for name, mark in marked.marks.items():
            for slip in mark.slips:
                key = name, re.sub(r"[-−]?\d[\d./]*", "", slip)  # a problem's numbers vary
                counts[key] += 1
                examples.setdefault(key, slip)
    return [(count, key[0], examples[key]) for key, count in counts.most_common()]
