"""What the benchmarks share: tables, clocks, and a way to time R."""

import os
import platform
import shutil
import subprocess
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np

RSCRIPT = os.environ.get("PRCOMP_RSCRIPT_45") or shutil.which("Rscript")

# Prints the best time of `code`, in the same way as best_time below.
R_CLOCK = """
best_time <- function(code, budget = 1.5) {
  code <- substitute(code)
  best <- Inf
  end <- Sys.time() + budget
  repeat {
    start <- Sys.time()
    eval(code, globalenv())
    best <- min(best, as.numeric(Sys.time() - start, units = "secs"))
    if (Sys.time() > end) return(best)
  }
}
"""


def make_table(n, p, seed=1):
    """Five common factors and noise, in columns with their own units and levels."""
    random = np.random.default_rng(seed)
    table = random.standard_normal((n, 5)) @ random.standard_normal((5, p))
    table += random.standard_normal((n, p))
    table *= random.uniform(0.5, 5, p)
    table += random.uniform(-50, 50, p)
    return table


def best_time(work, budget=1.0):
    """The best of at least two runs."""
    # Idle BLAS threads spin for a while, which would slow whoever runs next.
    time.sleep(0.3)
    times, end = [], time.perf_counter() + budget
    while len(times) < 2 or time.perf_counter() < end:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        del result
    return min(times)


def run_r(code, table=None, rscript=RSCRIPT):
    """The numbers that R prints, with the table as the matrix ``x`` and the data frame ``d``."""
    with tempfile.TemporaryDirectory() as folder:
        setup = "options(digits = 17)"
        if table is not None:
            np.asarray(table, dtype=float).T.tofile(Path(folder) / "x")
            setup += f'; x <- matrix(readBin("x", "double", {table.size}), {len(table)})'
            setup += "; d <- as.data.frame(x)"
        (Path(folder) / "run.R").write_text(f"{R_CLOCK}\n{setup}\n{code}\n")
        clean = {name: value for name, value in os.environ.items() if name != "R_HOME"}
        printed = subprocess.check_output([rscript, "run.R"], cwd=folder, text=True, env=clean)
    return np.array(printed.split(), dtype=float)


def seconds(value):
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*cells):
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))


def print_versions(*packages):
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(", ".join(f"{name} {version(name)}" for name in ("numpy", "pandas", *packages)))
    print(
        subprocess.check_output([RSCRIPT, "-e", "cat(R.version.string, La_version())"], text=True)
    )
