"""Tables that take a longer route, and large reports: python -m tests.benchmarks.cliffs."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import dask.dataframe as dd
import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from prcomp_py import prcomp, report
from tests.benchmarks.timing import best_time, make_table, print_heading, print_row, run_r, seconds


def conditioning():
    print_heading("Condition number 1e10", "Ours", "× R", "Error over the promise")
    for n, p in [(1_000_000, 20), (200_000, 100), (10_000, 500)]:
        turn = np.linalg.qr(make_table(p, p)).Q
        table = np.random.default_rng(1).standard_normal((n, p)) * np.logspace(0, -10, p) @ turn
        time, *sdev = run_r("cat(best_time(fit <- prcomp(d)), fit$sdev)", table)
        frame, sdev = pd.DataFrame(table), np.array(sdev)
        ours = best_time(partial(prcomp, frame))
        error = np.abs(prcomp(frame).sdev - sdev) / np.maximum(1e-10 * sdev, 1e-14 * sdev[0])
        print_row(f"{n:,} × {p}", seconds(ours), f"{time / ours:.1f}", f"{error.max():.2f}")


def close_calls():
    print_heading("With a pair of indicators", "Ours", "× R", "× scikit-learn")
    for n, p in [(20_000, 8), (1_000_000, 20)]:
        table = make_table(n, p)
        table[:, :2] = np.eye(2)[np.random.default_rng(1).integers(2, size=n)]
        frame = pd.DataFrame(table)
        ours, peer = (best_time(partial(fit, frame)) for fit in (prcomp, PCA().fit_transform))
        in_r = run_r("cat(best_time(prcomp(d)))", table)[0]
        print_row(f"{n:,} × {p}", seconds(ours), f"{in_r / ours:.1f}", f"{peer / ours:.1f}")


def weights():
    print_heading(
        "Weighted, over unweighted", "All positive", "A tenth are 0", "Dask, from Parquet"
    )
    for n, p in [(3_000_000, 2), (2_000_000, 5), (1_000_000, 20), (200_000, 100)]:
        frame = pd.DataFrame(make_table(n, p)).rename(columns=str)
        given = np.random.default_rng(1).uniform(1, 2, n)
        ratios = over_unweighted(frame, given, given * (given > 1.1))
        with TemporaryDirectory() as folder:
            dd.from_pandas(frame.assign(weight=given), 8).to_parquet(folder)
            lazy = dd.read_parquet(folder)
            ratios += over_unweighted(lazy.drop(columns="weight"), lazy["weight"])
        print_row(f"{n:,} × {p}", *ratios)


def over_unweighted(table, *choices):
    plain, *weighted = (
        best_time(partial(prcomp, table, scale=True, weights=each), 2) for each in (None, *choices)
    )
    return [f"{time / plain:.1f}" for time in weighted]


def reports():
    print_heading("Report", "Time", "MB")
    for n, p in [(100_000, 50), (2_000, 5_000)]:
        fit, groups = prcomp(make_table(n, p), scale=True), np.arange(n) % 6
        with TemporaryDirectory() as folder:
            time = best_time(partial(report, fit, path := Path(folder, "a.html"), groups=groups))
            print_row(f"{n:,} × {p:,}", seconds(time), f"{path.stat().st_size / 1e6:.1f}")


if __name__ == "__main__":
    weights()
    reports()
    conditioning()
    close_calls()
