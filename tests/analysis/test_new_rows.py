"""Rows that took no part in the fit."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from prcomp_py import datasets, prcomp, prcomp_irlba
from prcomp_py.analysis.left_out import left_out
from prcomp_py.fit.fit import fit_of
from tests.analysis.populations import factor_table, flagged
from tests.tables import fixture, make_table

R, ARRESTS = fixture("new-rows"), datasets.load("USArrests")
OLD, NEW = ARRESTS[:40], ARRESTS[40:]


@pytest.mark.parametrize("rank", [2, None])
def test_their_tables_are_rs(rank):
    fit, new = prcomp(OLD, scale=True, rank=rank), NEW.iloc[:, ::-1]
    assert_allclose(fit.individuals(new).cos2, np.array(R["cos2"])[:, :rank], atol=1e-11)
    assert_allclose(fit.reconstruct(2, newdata=new), R["reconstructed"], rtol=1e-11)
    rows = fit.outliers(2, newdata=new)
    assert rows.index.equals(NEW.index)
    for name in ("t2", "t2_cutoff", "distance"):
        assert_allclose(rows[name], R[name], rtol=1e-10)


def test_they_have_no_contributions():
    tables = prcomp(OLD).individuals(NEW)
    assert "Contributions" not in repr(tables)
    with pytest.raises(ValueError, match="took no part"):
        _ = tables.contrib


def test_a_missing_value_spoils_only_its_row():
    fit, holed = prcomp(OLD, rank=2), NEW.copy()
    holed.iloc[0, 0] = np.nan
    rows = fit.outliers(2, newdata=holed)
    assert rows.iloc[0][["t2", "distance", "outlier"]].isna().tolist() == [True, True, False]
    assert not rows["outlier"].iloc[0]
    assert rows[1:].equals(fit.outliers(2, newdata=NEW)[1:])


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("k", [2, 3, 6])
@pytest.mark.parametrize(("n", "p"), [(40, 400), (20, 2000), (60, 60), (25, 10), (500, 12)])
def test_few_ordinary_rows_are_flagged(n, p, k, scale):
    random, shares = np.random.default_rng(n + p), []
    for _ in range(20):
        rows = random.normal(size=(n + 100, 3)) @ random.normal(size=(3, p))
        rows += random.normal(size=rows.shape)
        fit = prcomp(rows[:n], scale=scale, rank=k)
        shares.append(fit.outliers(k, newdata=rows[n:])["outlier"].mean())
    assert np.mean(shares) <= 0.1


def test_strange_rows_are_flagged_on_a_wide_table():
    random = np.random.default_rng(0)
    rows = random.normal(size=(140, 3)) @ random.normal(size=(3, 400))
    rows += random.normal(size=rows.shape) * np.where(np.arange(140) < 40, 1, 1.3)[:, None]
    assert prcomp(rows[:40], rank=3).outliers(3, newdata=rows[40:])["outlier"].all()


def test_the_cutoff_does_not_change_with_rank():
    table = make_table("factors", 1, 45, 300)
    fits = prcomp(table[:40]), prcomp(table[:40], rank=2), prcomp_irlba(table[:40], 2)
    whole, cut, partial = (fit.outliers(2, newdata=table[40:])["distance_cutoff"] for fit in fits)
    assert_allclose(cut, whole, rtol=1e-10)
    assert_allclose(partial, whole, rtol=0.005)


def worked_out(fit, k):
    made, distance = fit_of(fit), fit.outliers(k)["distance"].to_numpy()
    return left_out(made, made.place(), np.full(len(distance), 1 / len(distance)), distance, k)


def refitted(table, k, **options):
    fits = (prcomp(np.delete(table, at, axis=0), **options) for at in range(len(table)))
    return pd.concat(fit.outliers(k, newdata=table[[at]]) for at, fit in enumerate(fits))


def test_with_one_direction_left_the_leave_one_out_distances_are_exact():
    table = make_table("plain", 1, 15, 3)
    assert_allclose(worked_out(prcomp(table), 2).distance, refitted(table, 2).distance, rtol=1e-8)


def test_on_every_component_the_leave_one_out_t2_is_exact():
    table = make_table("plain", 1, 15, 3)
    assert_allclose(worked_out(prcomp(table), 3).t2, refitted(table, 3).t2, rtol=1e-8)


def test_a_row_that_is_left_out_no_longer_widens_the_scale():
    table = factor_table(np.random.default_rng(0), "log-normal, σ = 1", 40, 1500)
    found = worked_out(prcomp(table, scale=True), 3).distance
    assert_allclose(found, refitted(table, 3, scale=True).distance, rtol=0.1)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("law", ["exponential", "log-normal, σ = 1"])
@pytest.mark.parametrize(("n", "p", "k"), [(40, 400, 3), (64, 1500, 3), (600, 20, 5)])
def test_few_ordinary_rows_of_skewed_data_are_flagged(n, p, k, law, scale):
    random = np.random.default_rng(n + p)
    assert np.mean([flagged(random, law, n, p, k, scale=scale) for _ in range(40)]) <= 0.1


def test_a_few_wild_fitted_rows_do_not_raise_the_cutoffs():
    table = np.random.default_rng(0).normal(size=(200, 6)) * [9, 7, 1, 1, 1, 1]
    clean = prcomp(table).outliers(2, newdata=table[:1]).iloc[0]
    table[:3, 2:] *= 8
    dirty = prcomp(table).outliers(2, newdata=table[:1]).iloc[0]
    assert dirty.t2_cutoff == clean.t2_cutoff
    assert dirty.distance_cutoff < 1.2 * clean.distance_cutoff


def test_one_wild_row_among_few_does_not_set_the_cutoffs():
    table = np.random.default_rng(0).normal(size=(12, 3))
    table[0, 0] = 50
    assert prcomp(table).outliers(1, newdata=table[:1] * 2)["outlier"].all()


@given(
    n=st.integers(5, 30),
    p=st.integers(2, 40),
    seed=st.integers(0, 999),
    level=st.sampled_from([0.5, 0.9, 0.975, 0.999]),
    scale=st.booleans(),
    center=st.booleans(),
)
def test_sparse_counts_give_finite_cutoffs(n, p, seed, level, scale, center):
    table = np.random.default_rng(seed).poisson(0.2, (n, p)).astype(float)
    table[np.arange(p) % n, np.arange(p)] += 9
    rows = prcomp(table, scale=scale, center=center).outliers(1, level=level, newdata=table[:2])
    assert np.isfinite(rows[["t2_cutoff", "distance_cutoff"]]).all(axis=None)
