"""marks.csv, which the instructor edits between runs. What they typed there stays."""

import csv
import io
import math
from collections.abc import Iterator, Mapping
from pathlib import Path

from mlbook._files import write_whole
from mlbook.homework._homework import HomeworkError
from mlbook.homework._marking import Marked

# For each student and column, the mark that the last run gave, or None once it has been edited.
Automatic = dict[str, dict[str, str | None]]


class MarksTable:
    def __init__(self, path: Path, questions: Mapping[str, float], earlier: Automatic) -> None:
        """`questions` gives the points of each."""
        self._path, self._questions, self._earlier = path, questions, earlier
        self._columns = ["student", "id", "flag", *questions, "total"]
        self._rows: list[dict[str, str]] = []
        self._delimiter = ","
        self.automatic = dict(earlier)
        if path.exists():
            self._read()

    def enter(self, student: str, marked: Marked) -> dict[str, str]:
        """Fill in the student's row, except where it was edited. Return it."""
        row = self._row_of(student)
        earlier = self._earlier.get(student, {})
        automatic: dict[str, str | None] = {}
        was_sum = _same(row.get("total", ""), self._total(row))

        def fill(column: str, ours: str, is_ours: bool = False) -> None:
            typed = row.get(column, "").strip()
            if typed and not is_ours and not _same(typed, earlier.get(column)):
                automatic[column] = None
            else:
                row[column] = automatic[column] = ours

        for name in self._questions:
            fill(name, self._written(marked.marks[name].points if marked.marks else None))
        fill("total", self._total(row), is_ours=was_sum)
        flag = "; ".join([*marked.flags, *self._doubts(row)])
        words = {"student": student, "id": marked.student_id, "flag": flag}
        row.update({column: _as_text(text) for column, text in words.items()})
        self.automatic[student] = automatic
        return row

    def write(self) -> None:
        text = io.StringIO()
        writer = csv.DictWriter(text, self._columns, delimiter=self._delimiter)
        writer.writeheader()
        writer.writerows(self._rows)
        # Excel needs the byte order mark to read accents.
        write_whole(self._path, text.getvalue().encode("utf-8-sig", errors="replace"))

    def _row_of(self, student: str) -> dict[str, str]:
        for row in self._rows:
            if row["student"] == _as_text(student):
                return row
        # A spreadsheet may drop the quote that we put first, and the zeros before a number.
        for row in self._rows:
            is_anothers = row["student"] != student and row["student"] in self.automatic
            if row["student"].lstrip("'0") == student.lstrip("'0") and not is_anothers:
                return row
        self._rows.append({"student": student})
        return self._rows[-1]

    def _read(self) -> None:
        try:
            text = self._path.read_bytes().decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise HomeworkError(f"{self._path} is not UTF-8. Save it as “CSV UTF-8”.") from error
        self._delimiter = max(",;\t", key=text.partition("\n")[0].count)
        reader = csv.DictReader(
            io.StringIO(text, newline=""), delimiter=self._delimiter, restval=""
        )
        theirs = list(reader.fieldnames or ())
        self._rows = list(reader)
        if (
            "student" not in theirs
            or len({*theirs}) < len(theirs)
            or any(None in r for r in self._rows)
        ):
            raise HomeworkError(
                f"{self._path} needs the column “student”, and a different heading for each."
            )
        self._columns = list(dict.fromkeys([*theirs, *self._columns]))

    def _doubts(self, row: Mapping[str, str]) -> Iterator[str]:
        """A typed mark stays as it is, so one that may be a slip of the finger is pointed out."""
        for name, points in self._questions.items():
            typed, mark = row[name].strip(), _number(row[name])
            if typed and mark is None:
                yield f"the mark “{typed}” for {name} is not a number, so the total leaves it out"
            elif mark is not None and not 0 <= round(mark, 2) <= round(points, 2):
                yield f"the mark {typed} for {name} is not between 0 and {points:g}"

    def _total(self, row: Mapping[str, str]) -> str:
        """The sum of the marks so far, which is empty if there are none."""
        marks = [mark for name in self._questions if (mark := _number(row.get(name))) is not None]
        return self._written(sum(marks) if marks else None)

    def _written(self, points: float | None) -> str:
        figures = "" if points is None else f"{round(points, 2):g}"
        # Spreadsheets part columns by semicolons where the decimal mark is a comma.
        return figures.replace(".", ",") if self._delimiter == ";" else figures


def _as_text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _number(text: str | None) -> float | None:
    try:
        number = float((text or "").replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _same(text: str, other: str | None) -> bool:
    return _number(text) is not None and _number(text) == _number(other)
