"""Time every fit beside its fastest peer, and print Markdown tables.

    python benchmarks/solvers.py                       everything
    python benchmarks/solvers.py lasso huber           only these fits
    python benchmarks/solvers.py --tables growth       only this table

A peer runs at the loosest tolerance at which it comes within 1e-6 of the optimal objective. cvxpy
stands in only where no peer gets there. Our times include input checking. Times are the best of
several runs, in processor time on one BLAS thread, except in the table that compares threads.
"""

import argparse
import math
import os
import platform
import statistics
import subprocess
import sys
import time
import timeit
import tracemalloc
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from itertools import product
from typing import Any, NamedTuple

from solver_cases import CHAPTERS_1_TO_8, LONG_FITS, Case, table
from solver_cases_10_to_12 import CHAPTERS_10_TO_12
from threadpoolctl import threadpool_info, threadpool_limits

CASES = CHAPTERS_1_TO_8 | CHAPTERS_10_TO_12
SIZES = (200, 2000)
LONG_SIZES = (10_000, 30_000, 100_000)
TOLERANCES = [10.0**-power for power in range(1, 13)]
PATIENCE = 1.0  # seconds: a peer that misses the optimum in a run this long gives way to others
CORE = "classification datasets features kernels likelihood losses metrics models networks optimize"
CORE += " regression selection svm clustering components mixtures neighbours trees"


class Entry(NamedTuple):
    """A peer that reached the optimum, and the lowest objective that it found."""

    seconds: float
    name: str
    objective: float


def best_time(run: Callable[[], Any]) -> float:
    """The shortest of five runs or more, or of fewer when they are slow."""
    times: list[float] = []
    while sum(times) < (1.0 if len(times) < 5 else 0.05):
        times.append(timeit.timeit(run, timer=time.process_time, number=1))
    return min(times)


def is_optimal(case: Case, objective: float, best: float) -> bool:
    return objective - best <= 1e-6 * best + 1e-12 * case.at_zero


def fastest_peer(case: Case, ours: float) -> Entry:
    """The quickest peer to match the objective `ours`."""
    fastest = Entry(math.inf, "", math.inf)
    for name, peer in case.peers.items():
        for tolerance in TOLERANCES:
            start = time.process_time()
            model = peer(tolerance)
            seconds = time.process_time() - start
            objective = case.objective(model)
            if seconds > 5 * fastest.seconds + 0.05:
                break
            if not case.convex:
                return Entry(best_time(partial(peer, tolerance)), name, objective)
            if is_optimal(case, objective, ours):
                # A much tighter run would go below our objective if that were not the optimum.
                objective = min(objective, case.objective(peer(tolerance / 1000)))
                entry = Entry(best_time(partial(peer, tolerance)), name, objective)
                fastest = min(fastest, entry)._replace(objective=min(objective, fastest.objective))
                break
            if seconds > PATIENCE and (fastest.name or case.cvxpy):
                break
    if fastest.name:
        return fastest
    if case.cvxpy is None or not is_optimal(case, objective := case.objective(case.cvxpy()), ours):
        raise SystemExit(f"No peer reached our objective, {ours}, at {case.setting}.")
    return Entry(best_time(case.cvxpy), "cvxpy", objective)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def ms(seconds: float) -> str:
    return f"{1000 * seconds:,.{2 if seconds < 0.01 else 0}f}"


def summarise(ratios: dict[str, float]) -> None:
    worst = max(ratios, key=ratios.__getitem__)
    print(f"\nGeometric mean of the ratios: {statistics.geometric_mean(ratios.values()):.2f}.")
    print(f"Worst: {ratios[worst]:.2f} ({worst}).")


@threadpool_limits.wrap(1)
def peers(names: Sequence[str]) -> None:
    heading("Beside the fastest peer", "Fit", "Setting", "n", "ms", "Peer", "Peer's ms", "Ratio")
    ratios, without_cvxpy = {}, []
    for name, hard, n in product(names, (False, True), SIZES):
        case = CASES[name](n, hard)
        objective = case.objective(case.ours())
        peer = fastest_peer(case, objective)
        # With no single optimum, two runs end in different places, but at comparable losses.
        if not is_optimal(case, objective, peer.objective * (1 if case.convex else 1.5)):
            raise SystemExit(
                f"{name}, {case.setting}: {objective}, but a peer has {peer.objective}"
            )
        seconds = best_time(case.ours)
        ratios[f"{name}, {case.setting}, n = {n:,}"] = ratio = seconds / peer.seconds
        without_cvxpy += [ratio] * (peer.name != "cvxpy")
        row(name, case.setting, f"{n:,}", ms(seconds), peer.name, ms(peer.seconds), f"{ratio:.2g}")
    summarise(ratios)
    if without_cvxpy:
        mean = statistics.geometric_mean(without_cvxpy)
        print(f"Geometric mean without the rows against cvxpy: {mean:.2f}.")


def peak_megabytes(run: Callable[[], Any]) -> float:
    tracemalloc.start()
    run()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


@threadpool_limits.wrap(1)
def growth(names: Sequence[str]) -> None:
    heading(
        "Growth with n, for 20 features (linear is 10×)",
        "Fit",
        *(f"ms at {n:,}" for n in LONG_SIZES),
        "Growth in time",
        *(f"Peak MB at {n:,}" for n in (LONG_SIZES[0], LONG_SIZES[-1])),
        "Growth in memory",
    )
    for label, (kind, fit) in LONG_FITS.items():
        if label.split(",")[0] in names:
            runs = [partial(fit, *table(n, kind, inputs=20)) for n in LONG_SIZES]
            times = [best_time(run) for run in runs]
            least, most = peak_megabytes(runs[0]), peak_megabytes(runs[-1])
            slower, larger = f"{times[-1] / times[0]:.1f}×", f"{most / least:.1f}×"
            row(label, *map(ms, times), slower, f"{least:.1f}", f"{most:.0f}", larger)


def typical_time(run: Callable[[], Any], blas_threads: int) -> float:
    """The median time on the clock: threads cost a wait now and then, which the best run hides."""
    times: list[float] = []
    with threadpool_limits(blas_threads):
        while len(times) < 5 or sum(times) < 0.3:
            times.append(timeit.timeit(run, number=1))
    return statistics.median(times)


def threads(names: Sequence[str]) -> None:
    # OpenBLAS starts a thread for each core, unless the environment says otherwise.
    with threadpool_limits(os.cpu_count()):
        most = max(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")
    heading(
        f"One BLAS thread beside {most}, the default (median time on the clock)",
        "Fit",
        *(f"{what}, n = {n:,}" for n in SIZES for what in ("ms on one", f"{most} over one")),
    )
    ratios = {}
    for name in names:
        cells = []
        for n in SIZES:
            run = CASES[name](n, False).ours
            alone = typical_time(run, 1)
            ratios[f"{name}, n = {n:,}"] = ratio = typical_time(run, most) / alone
            cells += [ms(alone), f"{ratio:.2f}"]
        row(name, *cells)
    summarise(ratios)


def import_time(modules: Sequence[str]) -> tuple[float, list[str]]:
    """Seconds to import `modules` in a fresh interpreter, and every module that it then holds."""
    script = (
        f"import sys, time; start = time.process_time(); import {', '.join(modules)}; "
        "print(time.process_time() - start, *sys.modules)"
    )
    command, one_thread = [sys.executable, "-c", script], os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    runs = [subprocess.check_output(command, text=True, env=one_thread).split() for _ in range(5)]
    return min(float(run[0]) for run in runs), runs[0][1:]


def imports(names: Sequence[str]) -> None:
    ours, loaded = import_time([f"mlbook.{module}" for module in CORE.split()])
    scipy = sorted(m for m in loaded if m.startswith("scipy.") and m[6:].isalpha())
    scipy.remove("scipy.version")
    theirs, _ = import_time(scipy)
    heading("Importing", "The whole core, ms", f"{', '.join(scipy)} alone, ms", "Ratio")
    row(ms(ours), ms(theirs), f"{ours / theirs:.2f}")


def main() -> None:
    tables = {show.__name__: show for show in (peers, growth, threads, imports)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("fits", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    options = parser.parse_args()
    if unknown := [name for name in options.fits if name not in CASES]:
        parser.error(f"no fit is called {unknown[0]}. Choose from: {', '.join(CASES)}")

    libraries = ["numpy", "scipy", "scikit-learn", "statsmodels", "cvxpy"]
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores,",
        f"Python {platform.python_version()},",
        ", ".join(f"{library} {version(library)}" for library in libraries) + ".",
    )
    # Peers warn at loose tolerances, and their objectives are checked here anyway.
    warnings.simplefilter("ignore")
    for name in options.tables:
        tables[name](options.fits)


if __name__ == "__main__":
    main()
