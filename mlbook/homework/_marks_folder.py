"""The folder that marking writes, and what it remembers there from one run to the next."""

import hashlib
import json
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mlbook._files import write_whole
from mlbook.homework._homework import HomeworkError, Paper
from mlbook.homework._marking import Mark, Marked
from mlbook.homework._marks_table import Automatic

_VERSION = 1


class MarksFolder:
    """`automatic` has the marks that the last run gave, by student and column."""

    def __init__(self, path: Path, paper: Paper) -> None:
        self.path, self._paper = path, paper
        self._record, self._results = path / ".marking/record.json", path / ".marking/results"
        self.automatic = self._read_record()
        self._results.mkdir(parents=True, exist_ok=True)
        self.remember(self.automatic)

    def remember(self, automatic: Automatic) -> None:
        record = {"version": _VERSION, "title": self._paper.title, "automatic": automatic}
        write_whole(self._record, json.dumps(record).encode())

    def place_of(self, *submission: object) -> Path:
        """Where a result is kept. It is marked anew if it, the homework or mlbook has changed."""
        facts = json.dumps([*submission, self._paper.source, version("mlbook")])
        return self._results / f"{hashlib.sha256(facts.encode()).hexdigest()[:32]}.json"

    def _read_record(self) -> Automatic:
        if not self._record.exists():
            if any(self.path.glob("[!.]*")):
                raise HomeworkError(f"{self.path} holds other files. Name a new or empty folder.")
            return {}
        try:
            record = json.loads(self._record.read_bytes())
            if record["version"] > _VERSION:
                fault = "was written by a newer mlbook"
            elif record["title"] != self._paper.title:
                fault = f"holds the marks of “{record['title']}”"
            else:
                return record["automatic"]
        except (ValueError, LookupError, TypeError):
            fault = "has a damaged record of its marks"
        raise HomeworkError(f"{self.path} {fault}. It is left as it is: name another folder.")


def save(marked: Marked, place: Path) -> None:
    write_whole(place, json.dumps(asdict(marked)).encode())


def saved(place: Path) -> Marked | None:
    try:
        fields: dict[str, Any] = json.loads(place.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    fields["marks"] = {name: Mark(**mark) for name, mark in fields["marks"].items()}
    return Marked(**fields)
