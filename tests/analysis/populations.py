"""Known populations: how often intervals cover them, and how many of their rows are flagged."""

import numpy as np
from scipy.stats import random_correlation

from prcomp_py import bootstrap, prcomp

RANK = 3


def log_normal(sigma):
    spread = np.sqrt(np.exp(2 * sigma**2) - np.exp(sigma**2))
    return lambda generator, shape: generator.lognormal(0, sigma, shape) / spread


#: Independent scores of variance 1, with skewness 0, 1.8, 2 and 6.2.
DRAWS = {
    "normal": lambda generator, shape: generator.normal(size=shape),
    "log-normal, σ = 0.5": log_normal(0.5),
    "exponential": lambda generator, shape: generator.exponential(size=shape),
    "log-normal, σ = 1": log_normal(1),
}


def coverage(kind, n, scale, samples, repeats, ratio=3):
    """The share of samples that cover each eigenvalue, proportion and loading, and that have a
    note on close components. Each eigenvalue is ``ratio`` times the next.
    """
    # They sum to 5, so that they can be those of correlations.
    values = np.geomspace(1, ratio**-4.0, 5)
    values *= 5 / values.sum()
    axes = np.linalg.eigh(random_correlation.rvs(values, random_state=1, tol=1e-9))[1][:, ::-1].T
    generator, hits = np.random.default_rng(0), []
    for seed in range(samples):
        table = DRAWS[kind](generator, (n, 5)) * np.sqrt(values) @ axes
        found = bootstrap(table, scale=scale, rank=RANK, repeats=repeats, seed=seed)
        estimates = found.loadings["estimate"].to_numpy().reshape(RANK, -1)
        turned = axes[:RANK] * np.sign((axes[:RANK] * estimates).sum(axis=1, keepdims=True))
        truth = np.concatenate([values[:RANK], values[:RANK] / 5, turned.ravel()])
        limits = np.vstack([found.eigenvalues, found.proportions, found.loadings])[:, 2:]
        is_close = any("too close" in note for note in found.notes)
        hits.append([*((limits[:, 0] <= truth) & (truth <= limits[:, 1])), is_close])
    return np.split(np.mean(hits, axis=0), [RANK, 2 * RANK, -1])


def factor_table(generator, kind, n, p):
    """Three factors and noise, all of that kind."""
    table = DRAWS[kind](generator, (n, 3)) * [2, 1.5, 1] @ generator.normal(size=(3, p))
    return table + DRAWS[kind](generator, (n, p)) * generator.uniform(0.5, 2, p)


def flagged(generator, kind, n, p, k, **options):
    """The share of 100 new rows that a fit to n others takes for outliers."""
    table = factor_table(generator, kind, n + 100, p)
    fit = prcomp(table[:n], signs="largest", **options)
    return fit.outliers(k, newdata=table[n:])["outlier"].mean()
