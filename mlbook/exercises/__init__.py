"""Exercises that check themselves, and predictions. Each chapter's module holds one `chapter`."""

from mlbook.exercises._chapter import Chapter

__all__ = ["Chapter"]
