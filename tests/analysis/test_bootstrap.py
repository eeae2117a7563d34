import pickle
import sys
import tracemalloc

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from prcomp_py import bootstrap, datasets, export, prcomp, princomp, progress
from prcomp_py.analysis import resampling
from tests.analysis.populations import coverage
from tests.tables import fixture

R = fixture("bootstrap")
ARRESTS, CARS = datasets.load("USArrests"), datasets.load("mtcars")
TABLES = ("eigenvalues", "proportions", "loadings")


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


def assert_same(ours, expected, tables=TABLES, rtol=1e-7):
    for name in tables:
        assert_allclose(getattr(ours, name), getattr(expected, name), rtol=rtol)


@pytest.mark.parametrize("case", R["cases"], ids=lambda case: case["data"])
def test_on_the_same_resamples_the_results_are_boots(case, monkeypatch):
    rows = np.array([text.split() for text in case["rows"]], dtype=np.intp) - 1
    monkeypatch.setattr(resampling, "drawn_rows", lambda n, repeats, seed: rows[repeats])
    table = datasets.load(case["data"])[case["columns"]]
    found = bootstrap(table, scale=case["scale"], level=case["level"], repeats=len(rows))
    for name in TABLES:
        assert_allclose(getattr(found, name), case[name], rtol=2e-5)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("kind", ["normal", "exponential"])
def test_intervals_cover_as_often_as_they_say(kind, scale):
    for covered in coverage(kind, 200, scale, samples=200, repeats=119)[:3]:
        assert 0.90 <= covered.mean() <= 0.98


def test_every_loading_is_covered_though_its_resamples_are_skewed():
    loadings = coverage("exponential", 50, True, samples=600, repeats=119, ratio=10)[2]
    assert loadings.min() >= 0.90


def test_a_loading_of_one_can_be_covered():
    found = bootstrap(normal(200, 3) * [9, 3, 1], signs="largest").loadings
    assert found.loc[[("PC1", 0), ("PC2", 1), ("PC3", 2)], "upper"].tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("table", "scale"),
    [
        (normal(12, 40) * np.geomspace(30, 1, 40), False),
        (normal(12, 40) + 3 * normal(12, 1), True),
        (normal(30, 3) * [1, 1e-5, 1e-10], False),
        (normal(30, 3) @ [[1, 1, 1], [0, 1e-3, 0], [0, 0, 1e-6]], True),
        (normal(30, 3), [1, 5, 25]),
    ],
    ids=["wide", "wide, scaled", "graded", "nearly collinear", "given scale"],
)
def test_every_route_is_a_loop_over_prcomp(table, scale):
    found = bootstrap(table, scale=scale, rank=3, repeats=50, seed=4)
    first = prcomp(table, scale=scale).rotation.to_numpy()[:, 0]
    draws = resampling.drawn_rows(len(table), range(50), 4)
    fits = [prcomp(table[rows], scale=scale) for rows in draws]
    sizes = np.array([fit.eigenvalues().to_numpy()[:3] for fit in fits]).std(axis=0, ddof=1)
    assert_allclose(found.eigenvalues.se, sizes[:, 0], rtol=1e-5)
    assert_allclose(found.proportions.se, sizes[:, 1], rtol=1e-5)
    nearest = []
    for fit in fits:
        cosines = first @ fit.rotation.to_numpy()
        at = np.abs(cosines[fit.sdev > 1e-12]).argmax()
        nearest.append(fit.rotation.to_numpy()[:, at] * np.sign(cosines[at]))
    expected = np.std(nearest, axis=0, ddof=1)
    assert_allclose(found.loadings.se["PC1"], expected, rtol=1e-5, atol=1e-14)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(3, 25), st.integers(1, 8), st.booleans(), st.integers(0, 999))
def test_any_small_table_gives_the_fit_and_ordered_limits(n, p, scale, seed):
    table = np.random.default_rng(seed).integers(0, 4, (n, p)).astype(float)
    table[0] += 4
    found, fit = bootstrap(table, scale=scale, repeats=60), prcomp(table, scale=scale)
    k = len(found.eigenvalues)
    assert_allclose(found.eigenvalues.estimate, fit.sdev[:k] ** 2)
    assert_allclose(found.loadings.estimate, fit.rotation.to_numpy()[:, :k].T.ravel())
    has_gaps = any("no intervals" in note for note in found.notes)
    for name, least, most in zip(TABLES, (0, 0, -1), (np.inf, 1, 1), strict=True):
        part = getattr(found, name)
        assert part.isna().any(axis=None) == has_gaps
        lower, upper = part.dropna().to_numpy().T[2:]
        assert ((least <= lower) & (lower <= upper) & (upper <= most)).all()


def test_components_that_swap_are_matched_and_named():
    table = np.linalg.qr(normal(300, 5))[0] * [9, 3.05, 3, 1, 0.3]
    found = bootstrap(table, signs="largest")
    (note,) = found.notes
    assert note.startswith("PC2 and PC3 are too close")
    # Matched, a component never turns by more than 45°.
    assert found.loadings.se["PC2", 1] < (1 - np.sqrt(0.5)) / 2
    assert found.loadings.se["PC1"].max() < 0.03
    assert bootstrap(table, rank=2).notes == (note,)
    assert bootstrap(table, rank=1).notes == ()


def test_rank_signs_and_batches_change_nothing_else(monkeypatch):
    whole = bootstrap(CARS, scale=True, repeats=200)
    monkeypatch.setattr(resampling, "_BATCH_CELLS", 2000)
    part = bootstrap(CARS, scale=True, repeats=200, rank=2, signs="largest")
    assert_frame_equal(part.eigenvalues, whole.eigenvalues.head(2))
    assert_allclose(part.loadings.se, whole.loadings.se[:22])
    expected = prcomp(CARS, scale=True, signs="largest").rotation["PC2"]
    assert_allclose(part.loadings.estimate["PC2"][expected.index], expected)


def test_the_seed_decides_the_resamples():
    first, again, other = (bootstrap(ARRESTS, seed=seed).loadings for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_formulas_and_rows_are_chosen_as_in_prcomp():
    air = datasets.load("airquality")
    ours = bootstrap("~ Ozone + Wind", air, subset=air.Month > 5, na_action="exclude")
    assert_same(ours, bootstrap(air[air.Month > 5][["Ozone", "Wind"]].dropna()))


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(("factor", "shift"), [(1e200, 0), (1e-200, 0), (1, 1e9)])
def test_units_do_not_matter(factor, shift, scale):
    plain = (ARRESTS * 10).round()
    moved = bootstrap(plain * factor + shift, scale=scale, signs="largest")
    assert_same(moved, bootstrap(plain, scale=scale, signs="largest"), TABLES[1:], rtol=1e-6)


def test_a_share_of_nearly_all_stays_there():
    found = bootstrap(normal(50, 2) * [1, 1e-9]).proportions
    assert found.lower["PC1"] > 1 - 1e-11
    assert 1e-19 < found.lower["PC2"] < found.estimate["PC2"] < found.upper["PC2"] < 1e-17


def test_a_column_that_is_constant_in_some_resamples_is_named():
    found = bootstrap(ARRESTS.assign(rare=[0.7] + [0.1] * 49), scale=True, rank=2)
    absent = (resampling.drawn_rows(50, range(1000), 0) > 0).all(axis=1).sum()
    assert f"In {absent} of the resamples" in found.notes[-1]
    assert "'rare'" in found.notes[-1]
    assert np.isfinite(found.loadings).all(axis=None)


def test_components_that_resamples_lack_have_no_intervals():
    found = bootstrap(normal(20, 100), repeats=200)
    assert len(found.eigenvalues) == 19
    assert found.eigenvalues.lower.notna().iloc[[0, 5, 15]].tolist() == [True, True, False]
    assert "to PC19" in found.notes[-2]
    assert "only 20 rows for 100 variables" in found.notes[-1]
    assert len(bootstrap(ARRESTS.assign(total=ARRESTS.sum(axis=1))).eigenvalues) == 4


def test_too_few_repeats_are_noted():
    assert "too few" in bootstrap(ARRESTS, repeats=38).notes[-1]
    assert bootstrap(ARRESTS, repeats=39).notes == ()


def test_memory_does_not_grow_with_the_loadings_of_every_resample():
    table = normal(20, 5000)
    tracemalloc.start()
    bootstrap(table, rank=5, repeats=2000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2000 * 5000 * 5 * 8 / 4


def test_a_watcher_sees_progress(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    bootstrap(ARRESTS)
    assert "bootstrap" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", ["csv", "md", "tex", "html"])
def test_notes_are_printed_and_exported(suffix, tmp_path):
    found = pickle.loads(pickle.dumps(bootstrap(CARS.add_prefix("<b>"), scale=True, rank=3)))
    export(found, tmp_path / f"found.{suffix}")
    for text in (repr(found), found._repr_html_(), (tmp_path / f"found.{suffix}").read_text()):
        assert "PC3 and PC4 are too close" in text
        assert "Proportions of variance" in text
    assert "<b>" not in found._repr_html_()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: bootstrap(ARRESTS, level=95), "level must be between 0 and 1"),
        (lambda: bootstrap(ARRESTS, repeats=1), "repeats"),
        (lambda: bootstrap(ARRESTS, repeats=10**12), "memory"),
        (lambda: bootstrap(ARRESTS, seed=-1), "seed"),
        (lambda: bootstrap(ARRESTS.head(2)), "at least 3 rows"),
        (lambda: bootstrap(ARRESTS * 0), "no variance"),
        (lambda: bootstrap(ARRESTS.assign(one=1), scale=True), "'one'"),
        (lambda: bootstrap(datasets.load("airquality")), "missing"),
        (lambda: bootstrap(da.ones((100, 3))), "in memory"),
        (lambda: bootstrap(prcomp(ARRESTS)), "not a Prcomp"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()


def test_confint_is_andersons():
    found = prcomp(ARRESTS, rank=2).confint(0.9)
    assert found.columns.tolist() == ["eigenvalue", "lower", "upper"]
    assert_allclose(found, R["anderson"], rtol=1e-9)
    matrix = princomp(covmat={"cov": ARRESTS.cov(), "n_obs": 50})
    assert_allclose(matrix.confint(level=0.9), R["anderson"], rtol=1e-9)


def test_confint_covers_on_normal_data():
    tables = normal(300, 200, 3) * [3, 1, 0.3]
    found = pd.concat(prcomp(table).confint().assign(true=[9, 1, 0.09]) for table in tables)
    assert 0.93 < found["true"].between(found.lower, found.upper).mean() < 0.97


@pytest.mark.parametrize(
    ("fit", "words"),
    [
        (lambda: prcomp(ARRESTS, scale=True), "bootstrap"),
        (lambda: prcomp(ARRESTS / ARRESTS.std()), "bootstrap"),
        (lambda: prcomp(ARRESTS / ARRESTS.std(ddof=0)), "bootstrap"),
        (lambda: princomp(ARRESTS, cor=True), "bootstrap"),
        (lambda: princomp(covmat={"cov": ARRESTS.corr(), "n_obs": 50}), "bootstrap"),
        (lambda: prcomp(ARRESTS, weights=ARRESTS.UrbanPop), "weight"),
        (lambda: prcomp(ARRESTS, center=False), "center=True"),
        (lambda: princomp(covmat=ARRESTS.cov()), "n_obs"),
        (lambda: prcomp(normal(20, 30)), "more rows than variables"),
        (lambda: prcomp(ARRESTS.head(7)), "more than 7"),
    ],
)
def test_confint_refuses_what_its_theory_does_not_cover(fit, words):
    made = fit()
    with pytest.raises(ValueError, match=words):
        made.confint()
