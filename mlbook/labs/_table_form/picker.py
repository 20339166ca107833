"""Upload a CSV file, or name one, and choose its target and features."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import anywidget
import traitlets
from IPython.core.getipython import get_ipython

from mlbook import _progress
from mlbook._display import display_with_still, widget_script
from mlbook._progress.record import Progress
from mlbook._wording import counted
from mlbook.datasets import CsvFile, Table
from mlbook.labs._table_form.choice import TableChoice
from mlbook.labs._table_form.memory import EXAMPLE, Choices, Memory
from mlbook.labs._table_form.report import report
from mlbook.labs._table_form.stamps import Stamps
from mlbook.labs._table_form.upload import UNFINISHED, Upload

_EXAMPLE_FILE, _EXAMPLE_TARGET = "tables/penguins.csv", "sex"
_HOW_TO_READ = "separator", "decimal", "header_row", "encoding"


class _Form(anywidget.AnyWidget):
    _esm = widget_script(Path(__file__).with_name("form.js"))
    _css = Path(__file__).with_name("form.css").read_text(encoding="utf-8")

    state = traitlets.Dict().tag(sync=True)


class TablePicker:
    """A form that takes a CSV file, by upload or from `path`, and offers its columns.

    With neither, it holds the penguins. The other arguments are those of `datasets.read_csv`, and
    so are the limits. `target` and `features`, if given, take the place of the form's controls.

    The choices for each file are kept in the student's progress file. An upload stays in the
    kernel's memory, and is never written to disk: after a restart, the form asks for it again.
    """

    _on_screen: ClassVar["TablePicker | None"] = None

    def __init__(
        self,
        path: str | PathLike[str] | None = None,
        *,
        target: str | None = None,
        features: Sequence[str] | None = None,
        categories: Sequence[str] = (),
        separator: str | None = None,
        decimal: str | None = None,
        header_row: int | None = None,
        encoding: str | None = None,
    ) -> None:
        arguments = {
            "target": target,
            "features": features,
            "categories": categories or None,
            "separator": separator,
            "decimal": decimal,
            "header_row": header_row,
            "encoding": encoding,
        }
        self._path = path
        self._arguments: dict[str, Any] = {k: v for k, v in arguments.items() if v is not None}
        in_notebook = get_ipython() is not None
        self._memory = Memory(_progress.current() if in_notebook else Progress(), str(path))
        uploaded = self._memory.upload_name()
        self._upload = None if uploaded is None else Upload(uploaded, size=None)
        self._choice: TableChoice | None = None
        self._table: Table | None = None
        self._handed_out: Table | None = None
        self._problem, self._was_touched = "", False
        self._stamps = Stamps()
        # The kernel may take a click in one thread while it runs cells in another.
        self._lock = threading.RLock()
        self._form = _Form()
        self._form.on_msg(self._on_message)
        if in_notebook:
            self._take_over(TablePicker._on_screen)
        else:
            self._read()

    @property
    def table(self) -> Table:
        """The table as chosen now. Raises ValueError if the form shows a problem."""
        with self._lock:
            if self._table is None:
                raise ValueError(self._problem)
            self._handed_out = self._table
            return self._table

    @property
    def is_example(self) -> bool:
        """Whether the table is still the bundled one."""
        return self._path is None and self._upload is None

    @property
    def code(self) -> str:
        """Python that gives the same `X` and `y` beside the file, given `np` and `datasets`."""
        arguments = self._choice.arguments() if self._choice else {}
        arguments |= self._reading_arguments(self._arguments)
        lines, path = [], repr(self._file_name)
        if self.is_example:
            lines.append("from importlib.resources import files")
            path = f"files('mlbook.datasets') / {_EXAMPLE_FILE!r}"
        lines.append(f"table = datasets.read_csv({path}, {_as_code(arguments)})")
        if self._choice and self._choice.rare_classes:
            lines.append(f"common = ~np.isin(table.y, {self._choice.rare_classes!r})")
            return "\n".join([*lines, "X, y = table.X[common], table.y[common]"])
        return "\n".join([*lines, "X, y = table.X, table.y"])

    def stamp(self, step: str, after: str | None = None) -> None:
        """End a cell with this to say which table its output is for.

        The output fades and is marked as out of date when the choice of table changes, or when
        the step named `after` is out of date or is run again.
        """
        with self._lock:
            is_current = self._table is not None and self._handed_out is self._table
            self._stamps.add(step, after, f"For {self._summary()}", is_current)

    @property
    def _file_name(self) -> str:
        if self._upload:
            return self._upload.name
        return EXAMPLE if self._path is None else Path(str(self._path)).name

    def _reading_arguments(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The example ignores them, since they may be meant for a file yet to be uploaded."""
        return {k: v for k, v in arguments.items() if k in _HOW_TO_READ and not self.is_example}

    def _summary(self) -> str:
        name = self._file_name
        if self._table is None:
            return name
        rows, features = self._table.X.shape
        return (
            f"{name}: predicting {self._table.target_name!r} from {counted(features, 'feature')}, "
            f"with {counted(rows, 'row')}."
        )

    def _notes(self) -> list[str]:
        notes = self._choice.notes(self._table) if self._choice else []
        if self._choice and (arguments := self._reading_arguments(self._arguments)):
            notes.append(
                f"Read with {_as_code(arguments)}, as the cell says. Delete any argument that is "
                "left over from another file."
            )
        return [*notes, notice] if (notice := self._memory.progress.notice) else notes

    def _take_over(self, previous: "TablePicker | None") -> None:
        """Run All must not lose an upload, so a picker carries on from the one that it replaces."""
        if previous is not None:
            with previous._lock:
                previous._stamps.expire()
                previous._form.layout.close()
                previous._form.close()
                if previous._path == self._path:
                    self._upload = previous._upload
        TablePicker._on_screen = self
        self._read()
        invitation = "<p><i>Choose Run ▸ Run All Cells to upload a file or change this.</i></p>"
        still = {
            "text/plain": "\n".join([self._problem or self._summary(), *self._notes()]),
            "text/html": self._form.state["report"] + invitation,
        }
        display_with_still(self._form, still, kind="table")

    def _on_message(self, _: object, message: dict[str, Any], buffers: list[Any]) -> None:
        with self._lock:
            self._stamps.expire()
            self._table, self._was_touched = None, True
            if message["do"] == "upload":
                self._receive(message["name"], message["size"], message["start"], buffers[0])
            elif message["do"] == "forget":
                self._set_upload(None)
                self._read()
            elif self._choice:
                self._choose(self._choice, message)

    def _choose(self, choice: TableChoice, message: dict[str, Any]) -> None:
        match message["do"]:
            case "target":
                choice.set_target(message["name"])
            case "classes":
                choice.choices.classes = message["on"]
            case "tick":
                choice.choices.ticks[message["name"]] = message["on"]
        self._memory.keep_choices(self._file_name, choice.choices)
        try:
            self._table, self._problem = choice.table(), ""
        except ValueError as error:
            self._problem = str(error)
        self._show()

    def _set_upload(self, upload: Upload | None) -> None:
        self._upload = upload
        self._memory.keep_upload_name(upload.name if upload else None)

    def _receive(self, name: str, size: int, start: int, piece: bytes) -> None:
        if start == 0:
            self._set_upload(Upload(name, size))
        upload = self._upload
        if upload and (upload.name, len(upload.data)) == (name, start):
            upload.data += piece
            if upload.wants_more:
                self._choice, self._problem = None, UNFINISHED
                self._form.send(len(upload.data))
                return
        self._read()

    def _read(self) -> None:
        self._choice, self._problem = None, ""
        self._show(status=f"Reading {self._file_name}…")
        try:
            self._choice = self._choice_with(self._arguments)
            self._table = self._choice.table()
        except ValueError as error:
            self._problem = f"{self._faulty_arguments()}{error}"
        self._show()

    def _choice_with(self, arguments: dict[str, Any]) -> TableChoice:
        categories = arguments.get("categories", ())
        source: Any = self._upload.file() if self._upload else self._path
        if self.is_example:
            source = files("mlbook.datasets") / _EXAMPLE_FILE
            categories = [name for name in CsvFile(source).names if name in categories]
        file = CsvFile(source, categories=categories, **self._reading_arguments(arguments))
        earlier = self._memory.choices(self._file_name, file.names)
        if self.is_example:
            earlier = earlier or Choices(_EXAMPLE_TARGET, classes=True)
        return TableChoice(file, earlier, arguments.get("target"), arguments.get("features"))

    def _faulty_arguments(self) -> str:
        """Names the argument, or else all of them, without which the file gives a table."""
        singles = [{name: value} for name, value in self._arguments.items()]
        for suspects in [*singles, self._arguments] if len(singles) > 1 else singles:
            with suppress(ValueError):
                others = {k: v for k, v in self._arguments.items() if k not in suspects}
                self._choice_with(others).table()
                return (
                    f"The cause is {_as_code(suspects)} in the form's cell, perhaps meant for "
                    "another file. Give that file, or change the cell and run it again. "
                )
        return ""

    def _show(self, status: str = "") -> None:
        choice = self._choice
        if self._was_touched and self._table is not None:
            status = "When you have chosen, use Run ▸ Run All Cells."
        self._form.state = {
            "status": status,
            "report": report(self._summary(), self._problem, choice, self._notes()),
            "uploaded": self._upload is not None,
            "written": list(self._arguments),
            "names": list(choice.file.names) if choice else [],
            "usable": choice.usable if choice else [],
            "features": choice.features if choice else [],
            "target": choice.target if choice else "",
            "classes": bool(choice and choice.classes),
            "only_classes": bool(choice and choice.only_classes),
        }


def _as_code(arguments: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in arguments.items() if value is not None)
