"""Known populations: how often intervals cover them, and how many of their rows are flagged."""

import numpy as np
from scipy.stats import random_correlation

from prcomp_py import bootstrap, prcomp

#: Each is a third of the one before. They sum to 5, so that they can be those of correlations.
EIGENVALUES = 5 * 3.0 ** -np.arange(5) / (3.0 ** -np.arange(5)).sum()
AXES = np.linalg.eigh(random_correlation.rvs(EIGENVALUES, random_state=1))[1][:, ::-1].T
#: Independent scores of variance 1, with skewness 0, 2 and 6.2.
DRAWS = {
    "normal": lambda generator, shape: generator.normal(size=shape),
    "exponential": lambda generator, shape: generator.exponential(size=shape),
    "log-normal": lambda generator, shape: (
        generator.lognormal(size=shape) / (np.e**2 - np.e) ** 0.5
    ),
}
RANK = 3


def coverage(kind, n, scale, samples, repeats):
    """The share of samples that cover each eigenvalue, each proportion and each loading."""
    generator, hits = np.random.default_rng(0), []
    for seed in range(samples):
        table = DRAWS[kind](generator, (n, 5)) * np.sqrt(EIGENVALUES) @ AXES
        found = bootstrap(table, scale=scale, rank=RANK, repeats=repeats, seed=seed)
        estimates = found.loadings["estimate"].to_numpy().reshape(RANK, -1)
        axes = AXES[:RANK] * np.sign((AXES[:RANK] * estimates).sum(axis=1, keepdims=True))
        truth = np.concatenate([EIGENVALUES[:RANK], EIGENVALUES[:RANK] / 5, axes.ravel()])
        limits = np.vstack([found.eigenvalues, found.proportions, found.loadings])[:, 2:]
        hits.append((limits[:, 0] <= truth) & (truth <= limits[:, 1]))
    return np.split(np.mean(hits, axis=0), [RANK, 2 * RANK])


def factor_table(generator, kind, n, p):
    """Three factors and noise, all of that kind."""
    table = DRAWS[kind](generator, (n, 3)) * [2, 1.5, 1] @ generator.normal(size=(3, p))
    return table + DRAWS[kind](generator, (n, p)) * generator.uniform(0.5, 2, p)


def flagged(generator, kind, n, p, k, **options):
    """The share of 100 new rows that a fit to n others takes for outliers."""
    table = factor_table(generator, kind, n + 100, p)
    fit = prcomp(table[:n], signs="largest", **options)
    return fit.outliers(k, newdata=table[n:])["outlier"].mean()
