"""Exercises that check themselves, and predictions.

`from mlbook.exercises.margins import chapter` gives those of the chapter `05_margins`.
"""

import sys

from mlbook.exercises._chapter import Chapter
from mlbook.exercises._loading import ChapterImporter, use_book
from mlbook.exercises._report import Result

__all__ = ["Chapter", "Result", "use_book"]

sys.meta_path.append(ChapterImporter())
