"""Each function beside its counterpart in R: python -m tests.benchmarks.everything [NAME...].

FactoMineR, factoextra, psych and pls are run by the R in PRCOMP_RSCRIPT_42, as Debian packages
them; everything else by the R in PRCOMP_RSCRIPT_45.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import prcomp_py
from prcomp_py.sklearn import PrcompTransformer
from tests.benchmarks.timing import (
    RSCRIPT,
    best_time,
    make_table,
    print_heading,
    print_row,
    print_versions,
    run_r,
    seconds,
)

SIZES = [(50, 6), (2_000, 20), (100_000, 30)]
R_SETUP = """fit <- prcomp(d, scale. = TRUE); pc <- princomp(d); cv <- cov(d)
    m <- x[seq_len(min(nrow(x), 5000)), 1:4]; g <- factor(seq_len(nrow(d)) %% 3)
    shown <- function(o) { sink(nullfile()); print(o); sink() }
    drawn <- function(o) { png("a.png", 600, 600); if (inherits(o, "gg")) print(o); dev.off() }
    write.csv(d, "d.csv"); saveRDS(fit, "fit.rds")"""
FACTOMINER = "FactoMineR::PCA({}, graph = FALSE)"

# Our call and R's. A method that R has only as part of a whole fit is timed with our fit too.
JOBS = {
    "formula": ("prcomp('~ . + log(abs(V1))', d)", "prcomp(~ . + log(abs(V1)), d)"),
    "textbook signs": ("prcomp(d, signs='textbook')", "prcomp(d)"),
    "princomp": ("princomp(d)", "princomp(d)"),
    "princomp, covmat": ("princomp(covmat=cv)", "princomp(covmat = cv)"),
    "prcomp_irlba": ("prcomp_irlba(d, 2)", "irlba::prcomp_irlba(x, 2)"),
    "predict": ("predict(fit, d)", "predict(fit, d)"),
    "print": ("str(fit)", "shown(fit)"),
    "summary, printed": ("str(summary(fit))", "shown(summary(fit))"),
    "loadings, printed": ("str(loadings(pc))", "shown(loadings(pc))"),
    "flip": (
        "fit.flip(2)",
        "{ f <- fit; f$rotation[, 2] <- -f$rotation[, 2]; f$x[, 2] <- -f$x[, 2] }",
    ),
    "align": ("fit.align(fit)", None),
    "varimax": ("varimax(m)", "varimax(m)"),
    "promax": ("promax(m)", "promax(m)"),
    "fit.varimax": ("prcomp(d, scale=True).varimax(3)", "psych::principal(d, 3)"),
    "n_components": ("fit.n_components()", "which(summary(fit)$importance[3, ] >= 0.85)[1]"),
    "choose_components": (
        "choose_components(d, scale=True)",
        "{ sink(nullfile()); psych::fa.parallel(d, fa = 'pc', plot = FALSE); sink() }",
    ),
    "eigenvalues": ("fit.eigenvalues()", "factoextra::get_eigenvalue(fit)"),
    "variables": ("fit.variables()", "factoextra::get_pca_var(fit)"),
    "individuals": ("fit.individuals()", "factoextra::get_pca_ind(fit)"),
    "supplementary": (
        "prcomp(d, scale=True).supplementary(g)",
        FACTOMINER.format("cbind(d, g), quali.sup = ncol(d) + 1"),
    ),
    "reconstruct": (
        "fit.reconstruct(2)",
        "t(tcrossprod(fit$rotation[, 1:2], fit$x[, 1:2]) * fit$scale + fit$center)",
    ),
    "outliers": ("fit.outliers(2)", None),
    "impute": ("impute(gappy, 2)", None),
    "pcr": ("pcr('V1 ~ .', d, 3)", "pls::pcr(V1 ~ ., 3, data = d)"),
    "pcr, cross-validated": ("pcr('V1 ~ .', d)", "pls::pcr(V1 ~ ., data = d, validation = 'CV')"),
    "transformer": ("PrcompTransformer().fit_transform(d)", "prcomp(d)"),
    "read_table": ("read_table('d.csv')", "read.csv('d.csv', row.names = 1)"),
    "export": ("export(fit.x, 'x.csv')", "write.csv(fit$x, 'x.csv')"),
    "write_rds": ("write_rds(fit, 'fit.rds')", "saveRDS(fit, 'fit.rds')"),
    "read_rds": ("read_rds('fit.rds')", "readRDS('fit.rds')"),
    "compare_with_r": ("compare_with_r(d)", None),
    "biplot": ("drawn(biplot(fit))", "drawn(biplot(fit))"),
    "screeplot": ("drawn(screeplot(fit))", "drawn(screeplot(fit))"),
    "scoreplot": (
        "drawn(scoreplot(fit, groups=g))",
        "drawn(factoextra::fviz_pca_ind(fit, 1:2, 'point', habillage = g, addEllipses = TRUE))",
    ),
    "loadingplot": ("drawn(loadingplot(fit))", None),
    "circleplot": ("drawn(circleplot(fit))", "drawn(factoextra::fviz_pca_var(fit, repel = TRUE))"),
    "contribplot": ("drawn(contribplot(fit))", "drawn(factoextra::fviz_contrib(fit, 'var'))"),
    "axesplot": ("drawn(axesplot(fit, d, ['V1', 'V2']))", None),
}
#: For calls that are slower than R's on the smallest table: what they cost with no code of ours.
FLOORS = {
    "read_table": ("`pandas.read_csv`", "pd.read_csv('d.csv', index_col=0)"),
    "read_rds": ("unpickling the fit's four pandas objects", "pickle.loads(pickled)"),
    "write_rds": ("writing ready bytes, and a rename", "replaced(pickled)"),
    "export": ("Arrow's writer, and a rename", "replaced(as_csv(arrow))"),
    "flip": (
        "two products, two DataFrames",
        "[pd.DataFrame(a * sign, copy=False) for a in (x, v)]",
    ),
    "reconstruct": (
        "the product, one DataFrame",
        "pd.DataFrame(x[:, :2] @ (v[:, :2].T * sign) + sign, copy=False)",
    ),
}


def replaced(data):
    Path("draft").write_bytes(data)
    Path("draft").replace("written")


def as_csv(arrow):
    csv.write_csv(arrow, buffer := pa.BufferOutputStream())
    return buffer.getvalue()


def drawn(ax):
    ax.figure.savefig("a.png")
    plt.close(ax.figure)


def namespace_for(table):
    d = pd.DataFrame(table, columns=[f"V{j + 1}" for j in range(table.shape[1])])
    fit = prcomp_py.prcomp(d, scale=True)
    d.to_csv("d.csv")
    prcomp_py.write_rds(fit, "fit.rds")
    return {name: getattr(prcomp_py, name) for name in prcomp_py.__all__} | {
        "PrcompTransformer": PrcompTransformer,
        "drawn": drawn,
        "d": d,
        "fit": fit,
        "pc": prcomp_py.princomp(d),
        "cv": d.cov(),
        "m": table[:5000, :4],
        "g": pd.Series(np.arange(len(d)) % 3, dtype="category", name="g"),
        "gappy": d.mask(np.random.default_rng(1).random(d.shape) < 0.02),
    }


def times_in_r(table, jobs):
    times = {}
    for rscript, is_debians in [(RSCRIPT, False), (os.environ["PRCOMP_RSCRIPT_42"], True)]:
        calls = {
            name: call
            for name, (_, call) in jobs.items()
            if call and ("::" in call and "irlba" not in call) == is_debians
        }
        # A first run of a moment's length loads the package; a long one is its own measure.
        code = "".join(f"\ncat(suppressWarnings(best_time({c}, 2)), '')" for c in calls.values())
        times |= zip(calls, run_r(R_SETUP + code, table, rscript), strict=True)
    return times


def functions(names):
    jobs = {name: job for name, job in JOBS.items() if name in names or not names}
    cells = {name: [] for name in jobs}
    for size in SIZES:
        table = make_table(*size)
        namespace, theirs = namespace_for(table), times_in_r(table, jobs)
        for name, (call, _) in jobs.items():
            ours = best_time(partial(eval, compile(call, name, "eval"), namespace), 0.3)
            cells[name] += [seconds(ours), f"{theirs[name] / ours:.1f}" if name in theirs else "–"]
    print_heading("Call", *(text for n, p in SIZES for text in (f"{n:,} × {p}", "× R")))
    for name, row in cells.items():
        print_row(name, *row)


def floors():
    table = make_table(*SIZES[0])
    namespace, theirs = namespace_for(table), times_in_r(table, {n: JOBS[n] for n in FLOORS})
    fit = namespace["fit"]
    namespace |= globals() | {
        "pickled": pickle.dumps([fit.rotation, fit.x, fit.center, fit.scale]),
        "arrow": pa.table(fit.x),
        "x": fit.x.to_numpy(),
        "v": fit.rotation.to_numpy(),
        "sign": np.ones(len(fit.sdev)),
    }
    print_heading("Call", "R's whole call", "The libraries alone", "Their time")
    for name, (about, call) in FLOORS.items():
        least = best_time(partial(eval, compile(call, name, "eval"), namespace), 0.3)
        print_row(name, seconds(theirs[name]), about, seconds(least))


def whole_programs():
    print_heading("Program", "Ours", "× R")
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    script = "fit <- prcomp(read.csv('big.csv')); fit; summary(fit)"
    for name, rows in [("`prcomp FILE`, 50 rows", 50), ("`prcomp FILE`, 200 MB", 540_000)]:
        pd.DataFrame(make_table(rows, 20)).add_prefix("v").to_csv("big.csv", index=False)
        ours = best_time(partial(run, [sys.executable, "-m", "prcomp_py", "big.csv"]))
        theirs = best_time(partial(run, [RSCRIPT, "-e", script]))
        print_row(name, seconds(ours), f"{theirs / ours:.1f}")

    wide = make_table(200, 20_000)
    ours = best_time(prcomp_py.prcomp(wide).format)
    code = "fit <- prcomp(x); cat(best_time({ sink(nullfile()); print(fit); sink() }))"
    print_row("printing 20,000 variables", seconds(ours), f"{run_r(code, wide)[0] / ours:.1f}")

    clock = (
        "import time, pandas; start = time.perf_counter(); {}; print(time.perf_counter() - start)"
    )
    for statement in ("import prcomp_py", "from prcomp_py import prcomp"):
        command = [sys.executable, "-c", clock.format(statement)]
        # As after a real install, the bytecode is compiled once and kept.
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": "bytecode"}
        best = min(float(subprocess.check_output(command, env=env)) for _ in range(5))
        print_row(f"`{statement}`, after pandas", seconds(best), "–")


if __name__ == "__main__":
    plt.switch_backend("Agg")
    warnings.simplefilter("ignore", prcomp_py.PrcompWarning)
    print_versions("matplotlib")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        functions(sys.argv[1:])
        if not sys.argv[1:]:
            floors()
            whole_programs()
