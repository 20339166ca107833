"""Problems to work on paper, with fresh numbers for each seed, and their marking."""

from mlbook.problems import authoring
from mlbook.problems._library import draw, kinds
from mlbook.problems._problem import Marking, Problem

__all__ = ["Marking", "Problem", "authoring", "draw", "kinds"]
