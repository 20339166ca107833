"""Published data with published results, from the folder that MLBOOK_REFERENCE_DIR names."""

import json
import os
from pathlib import Path

import numpy as np
import pytest


def load_reference(name):
    """Return X, y and the entry of expected.json. The file's first column is y."""
    if not (folder := os.environ.get("MLBOOK_REFERENCE_DIR")):
        pytest.skip("set MLBOOK_REFERENCE_DIR to the folder of published reference results")
    entry = json.loads(Path(folder, "expected.json").read_text(encoding="utf-8"))[name]
    table = np.loadtxt(Path(folder, entry["file"]), delimiter=",", skiprows=1)
    return table[:, 1:], table[:, 0], entry
