"""Time and peak memory of `datasets.read_csv` as a table of 50 columns grows, beside bare pandas.

Run `python benchmarks/csv_reader.py`. Each reading has its own process, on Linux or macOS.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from mlbook import datasets

STYLES = {"commas": (",", "."), "decimal commas": (";", ",")}


def write_table(path: Path, rows: int, style: str) -> None:
    """45 columns of numbers with a few gaps, three of categories, an id and a date."""
    random = np.random.default_rng(0)
    values = random.normal(0, 100, (rows, 45)).round(4)
    values[random.random(values.shape) < 1e-4] = np.nan
    frame = pd.DataFrame(values).add_prefix("x")
    for name in ("colour", "shade", "tint"):
        frame[name] = random.choice(["red", "green", "blue"], rows)
    frame["id"], frame["day"] = np.arange(rows), "2024-01-31"
    separator, decimal = STYLES[style]
    frame.to_csv(path, sep=separator, decimal=decimal, na_rep="NA", index=False)


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def measure(path: Path, style: str) -> str:
    before, start = peak_megabytes(), time.process_time()
    datasets.read_csv(path, target="x0")
    ours, memory = time.process_time() - start, peak_megabytes() - before
    separator, decimal = STYLES[style]
    start = time.process_time()
    pd.read_csv(path, sep=separator, decimal=decimal)
    return f"{ours:.1f} | {time.process_time() - start:.2f} | {memory:.0f}"


def main() -> None:
    print("| Style | Rows | File (MB) | CPU time (s) | Bare pandas (s) | Added memory (MB) |")
    print("|---|---|---|---|---|---|")
    fresh_processes = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh_processes as pool:
        path = Path(folder, "table.csv")
        for style in STYLES:
            for rows in (25_000, 50_000, 100_000):
                pool.submit(write_table, path, rows, style).result()
                figures = pool.submit(measure, path, style).result()
                print(f"| {style} | {rows:,} | {path.stat().st_size / 1e6:.0f} | {figures} |")


if __name__ == "__main__":
    main()
