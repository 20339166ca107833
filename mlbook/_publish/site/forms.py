"""The form of problems that an output stands for. The build and the page's worker both make it."""

from collections.abc import Mapping
from typing import Any

from mlbook._progress.record import Progress
from mlbook.problems._forms.chapter import KindsForm
from mlbook.problems._forms.exam import ExamForm
from mlbook.problems._forms.form import Form
from mlbook.problems._forms.practice import PracticeForm
from mlbook.problems._library import Library

IN_A_CHAPTER = {"problem", "problems"}
_WITH_HISTORY = {"practice": PracticeForm, "exam": ExamForm}
KINDS = {*IN_A_CHAPTER, *_WITH_HISTORY}


def form_for(facts: Mapping[str, Any], library: Library, progress: Progress) -> Form:
    if facts["kind"] in _WITH_HISTORY:
        return _WITH_HISTORY[facts["kind"]](library, progress)
    kinds = [facts["name"]] if facts["kind"] == "problem" else library.kinds(facts["chapter"])
    return KindsForm(library, progress, kinds=kinds)
