"""Upload a CSV file, or name one, and choose its target and features."""

import io
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import anywidget
import traitlets
from IPython.core.getipython import get_ipython

from mlbook._display import display_with_still
from mlbook.datasets._bundled import FOLDER
from mlbook.datasets._sheet import read_sheet
from mlbook.datasets._table import Table, counted
from mlbook.datasets._text import MOST_BYTES, refuse_large_file
from mlbook.labs._stamps import Stamps
from mlbook.labs._table_choice import TableChoice, as_text
from mlbook.labs._widgets import _source, close_with_parts

_EXAMPLE, _EXAMPLE_TARGET = "penguins.csv", "sex"
_UNFINISHED = "The upload has not finished. Wait for it or, if it has stopped, upload again."


@dataclass
class _Upload:
    name: str
    size: int
    data: bytearray = field(default_factory=bytearray)

    def file(self) -> io.BytesIO:
        refuse_large_file(self.size)
        if len(self.data) < self.size:
            raise ValueError(_UNFINISHED)
        return io.BytesIO(self.data)


class _Form(anywidget.AnyWidget):
    _esm, _css = _source("table_picker.js"), _source("table_picker.css")

    state = traitlets.Dict().tag(sync=True)


class TablePicker:
    """A form that takes a CSV file, by upload or from `path`, and offers its columns.

    With neither, it holds the penguins. The other arguments are those of `datasets.read_csv`, and
    so are the limits. Running its cell again keeps the upload and the choices, unless `path` has
    changed. An upload stays in the kernel's memory and is never written to disk.
    """

    _on_screen: ClassVar["TablePicker | None"] = None

    def __init__(
        self,
        path: str | PathLike[str] | None = None,
        *,
        categories: Sequence[str] = (),
        separator: str | None = None,
        decimal: str | None = None,
        header_row: int | None = None,
    ) -> None:
        self._path, self._categories = path, categories
        self._options: dict[str, Any] = {
            "separator": separator,
            "decimal": decimal,
            "header_row": header_row,
        }
        self._upload: _Upload | None = None
        self._choice: TableChoice | None = None
        self._table: Table | None = None
        self._handed_out: Table | None = None
        self._problem, self._was_touched = "", False
        self._stamps = Stamps()
        # The kernel may take a click in one thread while it runs cells in another.
        self._lock = threading.RLock()
        self._form = _Form()
        self._form.on_msg(self._on_message)
        if get_ipython() is None:
            self._read()
        else:
            self._take_over(TablePicker._on_screen)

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
        arguments |= {} if self.is_example else self._options
        given = "".join(f", {k}={value!r}" for k, value in arguments.items() if value is not None)
        lines, path = [], repr(Path(self._file_name).name)
        if self.is_example:
            lines.append("from importlib.resources import files")
            path = f"files('mlbook.datasets') / 'tables/{_EXAMPLE}'"
        lines.append(f"table = datasets.read_csv({path}{given})")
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
        return self._upload.name if self._upload else str(self._path or _EXAMPLE)

    def _summary(self) -> str:
        name = Path(self._file_name).name + " (the example)" * self.is_example
        if self._table is None:
            return name
        rows, features = self._table.X.shape
        return (
            f"{name}: predicting {self._table.target_name!r} from {counted(features, 'feature')}, "
            f"with {counted(rows, 'row')}."
        )

    def _take_over(self, previous: "TablePicker | None") -> None:
        """Run All must not lose an upload, so a picker carries on from the one that it replaces."""
        earlier = None
        if previous is not None:
            with previous._lock:
                previous._stamps.expire()
                close_with_parts(previous._form)
                if previous._path == self._path:
                    self._upload, earlier = previous._upload, previous._choice
        TablePicker._on_screen = self
        self._read(earlier)
        invitation = "<p><i>Choose Run ▸ Run All Cells to upload a file or change this.</i></p>"
        notes = self._choice.notes(self._table) if self._choice else []
        still = {
            "text/plain": "\n".join([self._problem or self._summary(), *notes]),
            "text/html": self._form.state["report"] + invitation,
        }
        display_with_still(self._form, still, kind="table")

    def _on_message(self, _: object, message: dict[str, Any], buffers: list[Any]) -> None:
        with self._lock:
            self._stamps.expire()
            self._table, self._was_touched = None, True
            match message["do"], self._choice:
                case "upload", _:
                    self._receive(message["name"], message["size"], message["start"], buffers[0])
                    return
                case "forget", _:
                    self._upload = None
                    self._read()
                    return
                case "target", TableChoice() as choice:
                    choice.aim_at(message["name"])
                case "classes", TableChoice() as choice:
                    choice.classes = message["on"]
                case "tick", TableChoice() as choice:
                    choice.ticked[message["name"]] = message["on"]
            self._update()

    def _receive(self, name: str, size: int, start: int, piece: bytes) -> None:
        if start == 0:
            self._upload = _Upload(name, size)
        upload = self._upload
        if upload and (upload.name, len(upload.data)) == (name, start):
            upload.data += piece
            if len(upload.data) < size <= MOST_BYTES:
                self._problem = _UNFINISHED
                self._form.send(len(upload.data))
                return
        self._read(self._choice)

    def _read(self, earlier: TableChoice | None = None) -> None:
        self._choice, self._problem = None, ""
        self._show(status=f"Reading {self._file_name}…")
        try:
            self._choice = self._fresh_choice()
        except ValueError as error:
            self._problem = str(error)
        if self._choice and earlier:
            self._choice.copy_from(earlier)
        self._update()

    def _fresh_choice(self) -> TableChoice:
        if self.is_example:
            # The arguments may be meant for a file that has yet to be uploaded.
            sheet = read_sheet(FOLDER / _EXAMPLE)
            choice = TableChoice(sheet, [n for n in sheet.names if n in self._categories], None)
            choice.aim_at(_EXAMPLE_TARGET)
            return choice
        source: Any = self._upload.file() if self._upload else self._path
        sheet = read_sheet(source, self._options["separator"], self._options["header_row"])
        return TableChoice(sheet, self._categories, self._options["decimal"])

    def _update(self) -> None:
        if self._choice:
            try:
                self._table, self._problem = self._choice.table(), ""
            except ValueError as error:
                self._problem = str(error)
        is_ready = self._was_touched and not self._problem
        self._show(status="When you have chosen, use Run ▸ Run All Cells." if is_ready else "")

    def _show(self, status: str) -> None:
        choice, report = self._choice, f"<p><b>{as_text(self._summary())}</b></p>"
        if self._problem:
            report += f'<p role="alert">{as_text(self._problem)}</p>'
        if choice:
            notes = "".join(f"<li>{as_text(note)}</li>" for note in choice.notes(self._table))
            report += f"{choice.preview()}<ul>{notes}</ul>"
        self._form.state = {
            "status": status,
            "report": report,
            "uploaded": self._upload is not None,
            "names": list(choice.sheet.names) if choice else [],
            "usable": choice.usable if choice else [],
            "features": choice.features if choice else [],
            "target": choice.target if choice else "",
            "classes": bool(choice and choice.classes),
            "only_classes": bool(choice and choice.only_classes),
        }
