"""Homework: `Homework` and `hidden` for the instructor's file, `Sheet` for the student's notebook.

[Homework](homework.md) describes the commands.
"""

from mlbook.homework._homework import Homework, hidden
from mlbook.homework._sheet import Sheet

__all__ = ["Homework", "Sheet", "hidden"]
