"""Time and memory of `mlbook homework mark` on a class with the usual share of bad submissions.

Run `python benchmarks/homework.py [STUDENTS]`; the default is 400. The homework has six questions.
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from homework_answers import LOSS, filled

TWO_MORE = '''
@homework.exercise(points=1, cases=[{"x": [1.0, 2], "y": [2.0, 3], "c": [1.0, 1]}] + [
    hidden({"x": list(range(1, n)), "y": [1.0] * (n - 1), "c": [2.0] * (n - 1)}) for n in (50, 500)
])
def {name}(x, y, c):
    """As weighted_slope."""
    return weighted_slope(x, y, c)
'''
# Twenty students, and what each earns for the first exercise. One in twenty loops without end.
CLASS = [
    *[({}, "3")] * 9,
    *[({"loss": LOSS.replace("mean", "sum")}, "0")] * 4,
    *[({"before": ["import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()"]}, "3")] * 2,
    ({"before": ["%matplotlib inline\nimport pandas"]}, "3"),
    ({"loss": "return np.mean("}, "0"),
    ({"loss": "while True: print(r)"}, "0"),
    ({"loss": "import os; os._exit(1)"}, "0"),
    ({"loss": "return np.ones((10**5, 10**5))"}, "0"),
]


def homework(*arguments):
    command = [sys.executable, "-m", "mlbook", "homework", *arguments]
    return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def prepare(folder, students):
    file = folder / "hw.py"
    assert homework("new", file).wait() == 0
    with file.open("a", encoding="utf-8") as text:
        text.writelines(TWO_MORE.replace("{name}", name) for name in ("fifth", "sixth"))
    assert homework("make", file, folder).wait() == 0
    handout = nbformat.read(folder / "hw.ipynb", as_version=4)
    with zipfile.ZipFile(folder / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(students):
            notebook = filled(handout, f"s{number}", **CLASS[number % len(CLASS)][0])
            name = f"Student {number:04}_{number}_assignsubmission_file_/hw.ipynb"
            archive.writestr(name, json.dumps(notebook))


def mark(folder):
    """Seconds, and samples of the megabytes that the marker and the whole of its family hold."""
    start, samples = time.perf_counter(), []
    marker = homework("mark", folder / "hw.py", folder / "in.zip", folder / "marks")
    while marker.poll() is None:
        with suppress(psutil.Error):
            sizes = [each.memory_info().rss / 1e6 for each in [marker, *marker.children(True)]]
            samples.append((sizes[0], sum(sizes)))
        time.sleep(0.2)
    assert marker.returncode == 0
    return time.perf_counter() - start, samples


def main(students=400):
    with tempfile.TemporaryDirectory() as name:
        prepare(folder := Path(name), students)
        before = sum(psutil.Process().cpu_times()[2:4])
        seconds, samples = mark(folder)
        processor = sum(psutil.Process().cpu_times()[2:4]) - before
        again, _ = mark(folder)
        with (folder / "marks/marks.csv").open(encoding="utf-8-sig") as table:
            rows = list(csv.DictReader(table))
    due = [(CLASS[number % len(CLASS)][1], "1", "") for number in range(students)]
    assert [(row["tolerant_loss"], row["sixth"], row["flag"]) for row in rows] == due
    print(f"{students} submissions on {psutil.cpu_count()} cores: {seconds:.0f} s")
    print(f"Processor time: {processor:.0f} s. Marking again with nothing changed: {again:.1f} s")
    half = len(samples) // 2
    for label, part in [("first", samples[:half]), ("second", samples[half:])]:
        own, whole = map(max, zip(*part, strict=True))
        print(f"Peak in the {label} half: {own:.0f} MB, or {whole:.0f} MB with students' processes")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
