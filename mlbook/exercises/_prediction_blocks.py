"""Read the predictions that stand in a chapter's text.

<!-- prediction: name -->
The question?

- [ ] A wrong choice.
  Why it is wrong.
- [x] The right choice.
  Why it is right.
<!-- end -->
"""

import re

from mlbook.exercises._prediction import Prediction

BLOCK = re.compile(
    r"^<!-- prediction: (?P<name>\w+)(?P<tags>.*)-->\n(?P<words>(?s:.*?))^<!-- end -->", re.M
)
_CHOICE = re.compile(r"^- \[([ xX])\] (.*)\n", re.M)


def predictions_in(text: str) -> dict[str, Prediction]:
    predictions = {}
    for name, _, words in BLOCK.findall(text):
        if name in predictions:
            raise ValueError(f"two predictions are called {name}. Rename one.")
        predictions[name] = _prediction(name, words)
    return predictions


def _prediction(name: str, words: str) -> Prediction:
    if "<!-- prediction:" in words:
        raise ValueError(f"prediction {name} lacks its closing line, <!-- end -->.")
    question, *parts = (" ".join(part.split()) for part in _CHOICE.split(words))
    marks, choices, reasons = parts[0::3], parts[1::3], parts[2::3]
    right = [choice for mark, choice in zip(marks, choices, strict=True) if mark]
    if len(right) != 1:
        raise ValueError(
            f"prediction {name} has {len(right)} choices that start with '- [x]', and needs one."
        )
    return Prediction(question, dict(zip(choices, reasons, strict=True)), right[0])
