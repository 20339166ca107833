"""Notes on columns. A wide table repeats itself, so notes of one kind are merged."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from mlbook._wording import listed

MOST_NOTES_OF_A_KIND = 2


class Note(NamedTuple):
    kind: str
    column: str
    text: str


def merged(notes: Iterable[Note]) -> list[str]:
    """Where a kind has many notes, the first stands for the rest, whose columns it names."""
    by_kind: dict[str, list[Note]] = defaultdict(list)
    for note in notes:
        by_kind[note.kind].append(note)
    texts = []
    for first, *rest in by_kind.values():
        if len(rest) < MOST_NOTES_OF_A_KIND:
            texts += [note.text for note in (first, *rest)]
        else:
            texts.append(f"{first.text} Likewise {listed([note.column for note in rest], 20)}.")
    return texts
