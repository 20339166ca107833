"""What the form keeps across a restart: the names of files and columns, and never their cells."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from mlbook._progress.record import Progress

EXAMPLE = "penguins.csv (the example)"
_CHOICES, _UPLOADS = "tables", "uploads"


@dataclass
class Choices:
    target: str
    classes: bool
    ticks: dict[str, bool] = field(default_factory=dict)  # only the boxes that were clicked


@dataclass
class Memory:
    progress: Progress
    path: str  # the cell's own argument, so that forms with different paths are kept apart

    def upload_name(self) -> str | None:
        name = self.progress.read(_UPLOADS).get(self.path)
        return name if isinstance(name, str) else None

    def keep_upload_name(self, name: str | None) -> None:
        self.progress.write(_UPLOADS, self.path, name)

    def keep_choices(self, file_name: str, choices: Choices) -> None:
        self.progress.write(_CHOICES, file_name, asdict(choices))

    def choices(self, file_name: str, columns: Sequence[str]) -> Choices | None:
        """A new file may be a corrected copy, so it takes the latest choices that fit it."""
        kept = {}
        for name, stored in self.progress.read(_CHOICES).items():
            match stored:
                case {"target": str(target), "classes": bool(classes), "ticks": dict(ticks)}:
                    kept[name] = Choices(target, classes, dict(ticks))
        if file_name in kept or file_name == EXAMPLE:
            return kept.get(file_name)
        kept.pop(EXAMPLE, None)
        latest = next((c for c in reversed(kept.values()) if c.target in columns), None)
        if latest:
            self.keep_choices(file_name, latest)
        return latest
