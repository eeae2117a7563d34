"""prcomp_irlba and Dask beside their peers: python -m tests.benchmarks.large [irlba] [cluster].

Needs R's irlba package, dask-ml and psutil, and 5 GB of temporary disk space.
"""

import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import PCA

from prcomp_py import prcomp, prcomp_irlba
from tests.benchmarks.timing import (
    best_time,
    make_table,
    print_heading,
    print_row,
    print_versions,
    run_r,
    seconds,
)

# irlba runs at its default tolerance, which is a little less accurate than we promise to be.
IRLBA = "set.seed(1); cat(best_time(fit <- irlba::prcomp_irlba(x, 10)), fit$sdev)"
PARTS, ROWS, COLUMNS = 100, 100_000, 50


def irlba_in_r(table):
    if not sparse.issparse(table):
        return run_r(IRLBA, table)
    cells = table.tocoo()
    build = "x <- Matrix::sparseMatrix(d[[1]], d[[2]], x = d[[3]], dims = c({}, {}));"
    triples = np.column_stack([cells.row + 1, cells.col + 1, cells.data])
    return run_r(build.format(*table.shape) + IRLBA, triples)


def irlba():
    print_heading("10 components of", "Ours", "× irlba", "× arpack", "Error: ours, irlba")
    tables = {
        "4,000 × 2,000": make_table(4000, 2000),
        "50,000 × 20,000 at 1%": sparse.random_array((50_000, 20_000), density=0.01, rng=1).tocsr(),
    }
    for name, table in tables.items():
        arpack = PCA(10, svd_solver="arpack", random_state=0)
        theirs = best_time(partial(arpack.fit_transform, table))
        ours = best_time(partial(prcomp_irlba, table, 10))
        r_time, *r_sdev = irlba_in_r(table)
        # scikit-learn's arpack iterates to machine precision.
        exact = np.sqrt(arpack.explained_variance_)
        errors = [np.abs(sdev / exact - 1).max() for sdev in (prcomp_irlba(table, 10).sdev, r_sdev)]
        ratios = (f"{peer / ours:.1f}" for peer in (r_time, theirs))
        print_row(name, seconds(ours), *ratios, ", ".join(f"{error:.0e}" for error in errors))


def watched(client, work):
    """The result, the time, and the workers' peak resident memory together, in MB."""
    import psutil

    workers = [psutil.Process(pid) for pid in client.run(lambda: psutil.Process().pid).values()]
    peaks, done = [], threading.Event()

    def watch():
        while not done.wait(0.05):
            peaks.append(sum(w.memory_info().rss for w in workers if w.is_running()))

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    try:
        result = work()
    finally:
        done.set()
    return result, time.perf_counter() - start, max(peaks) / 1e6


def cluster():
    import dask.dataframe as dd
    from dask_ml.decomposition import PCA as DaskPCA  # noqa: N811
    from distributed import Client, LocalCluster

    whole = make_table(PARTS * ROWS, COLUMNS)
    whole -= (mean := whole.mean(axis=0))
    triangles = [np.linalg.qr(part, mode="r") for part in np.split(whole, PARTS)]
    exact = np.linalg.svd(np.vstack(triangles), compute_uv=False) / np.sqrt(len(whole) - 1)
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    options |= {"n_workers": 2, "threads_per_worker": 1}
    with tempfile.TemporaryDirectory() as folder:
        for number, part in enumerate(np.split(whole, PARTS)):
            frame = pd.DataFrame(part + mean, columns=[f"v{j}" for j in range(COLUMNS)])
            frame.to_parquet(Path(folder) / f"{number:03}.parquet", use_dictionary=False)
        print_heading(f"{whole.nbytes / 1e9:.0f} GB of Parquet", "Time", "Peak MB", "Error")
        del whole, part
        table = dd.read_parquet(folder)
        array = table.to_dask_array(lengths=[ROWS] * table.npartitions)

        def dask_ml():
            return np.sqrt(DaskPCA(svd_solver="full").fit(array).explained_variance_)

        for name, limit, fit in [
            ("prcomp, 1 GB a worker", "1GB", lambda: prcomp(table).sdev),
            ("dask-ml, 1 GB a worker", "1GB", dask_ml),
            ("dask-ml, no limit", 0, dask_ml),
        ]:
            with LocalCluster(memory_limit=limit, **options) as workers, Client(workers) as client:
                try:
                    sdev, taken, peak = watched(client, fit)
                except MemoryError:
                    print_row(name, "out of memory", "", "")
                    continue
            print_row(name, seconds(taken), f"{peak:.0f}", f"{np.abs(sdev / exact - 1).max():.0e}")


if __name__ == "__main__":
    print_versions("scipy", "scikit-learn", "dask", "dask-ml")
    for part in (irlba, cluster):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
