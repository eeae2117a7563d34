"""Shapes between the grid's points, and other kinds of table: python -m tests.benchmarks.cliffs."""

import sys
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from sklearn.decomposition import PCA

from prcomp_py import prcomp
from tests.benchmarks.timing import best_time, make_table, print_heading, print_row, run_r, seconds

SHAPES = [
    (500, 10),
    (2_000, 4),
    (2_000, 30),
    (30_000, 10),
    (50_000, 20),
    (1_000, 100),
    (5_000, 100),
    (20_000, 50),
    (5_000_000, 3),
    (10_000, 300),
    (3_000, 1_000),
    (1_900, 1_000),
    (300, 300),
    (100, 500),
    (500, 1_500),
    (30, 300_000),
]


def separate(table):
    return pd.DataFrame({f"v{j}": column.copy() for j, column in enumerate(table.T)}, copy=False)


def mixed(table):
    frame = separate(table)
    return frame.astype(dict(zip(frame.columns[::2], ["int64", "float32"] * 9999, strict=False)))


def chunked(table):
    return pa.Table.from_batches(pa.table(dict(separate(table).items())).to_batches(50_000))


FORMS = {
    "C order": np.ascontiguousarray,
    "Fortran order": np.asfortranarray,
    "float32": lambda table: table.astype(np.float32),
    "int64": lambda table: table.astype(np.int64),
    "separate columns": separate,
    "mixed dtypes": mixed,
    "nullable": lambda table: separate(table).astype("Float64"),
    "Polars": lambda table: pl.DataFrame(table, orient="row"),
    "chunked Arrow": chunked,
}


def shapes():
    print_heading("Table", "Ours", "× scikit-learn")
    for n, p in SHAPES:
        frame = pd.DataFrame(make_table(n, p))
        ours = best_time(partial(prcomp, frame), 0.3)
        theirs = best_time(partial(PCA().fit_transform, frame), 0.3)
        print_row(f"{n:,} × {p:,}", seconds(ours), f"{theirs / ours:.1f}")


def forms():
    sizes = [(10_000, 20), (1_000_000, 20), (200_000, 100), (200, 20_000)]
    tables = [make_table(*size) for size in sizes]
    print_heading("Time over a float64 frame's", *(f"{n:,} × {p:,}" for n, p in sizes))
    plain = [best_time(partial(prcomp, pd.DataFrame(table)), 0.3) for table in tables]
    for name, form in FORMS.items():
        times = [best_time(partial(prcomp, form(table)), 0.3) for table in tables]
        print_row(name, *(f"{time / base:.1f}" for time, base in zip(times, plain, strict=True)))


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


def growth():
    small, large = (best_time(partial(prcomp, make_table(n, 20))) for n in (10**6, 10**7))
    print(f"\nTen times the rows, from 1,000,000 × 20, take {large / small:.1f} times as long.")


if __name__ == "__main__":
    for part in (shapes, forms, conditioning, close_calls, growth):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
