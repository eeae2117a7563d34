"""Weighted fits, against cov.wt and FactoMineR."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from threadpoolctl import threadpool_limits

from prcomp_py import compare_with_r, datasets, prcomp, princomp, read_rds, write_rds
from prcomp_py.sklearn import PrcompTransformer
from tests.io.rds import cases
from tests.tables import assert_same_fit, assert_sdev_promise, fixture, make_table, scrambled

R = fixture("weights")
ARRESTS, CARS = datasets.load("USArrests"), datasets.load("mtcars")
PEOPLE = ARRESTS["UrbanPop"].astype(float)


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, sparse.csr_array])
@pytest.mark.parametrize("case", R["cov_wt"], ids=lambda case: f"{case['table']}{case['scale']}")
def test_prcomp_has_cov_wts_covariance(case, form):
    table = make_table(*case["table"])
    weights = np.abs(scrambled(9, len(table), 1)[:, 0]) + 0.5
    fit = prcomp(form(table), center=case["center"], scale=case["scale"], weights=weights, rank=3)
    assert_sdev_promise(fit.sdev[:4], case["sdev"])
    assert_allclose(fit.center[:4] if case["center"] else np.zeros(4), case["means"], rtol=1e-12)
    assert_allclose(fit.rotation[:4], case["rotation"], atol=1e-10)
    assert_allclose(fit.x[:4], case["x"], atol=1e-10 * fit.sdev[0])


@pytest.mark.parametrize("case", R["factominer"], ids=["equal", "unequal"])
def test_every_table_is_factominers(case):
    active = CARS[["disp", "hp", "drat", "wt", "qsec"]]
    fit = princomp(active, cor=True, weights=case["weights"])
    fit = fit.align(np.array(case["variables"]["coord"]))
    extra = fit.supplementary(CARS[["mpg", "carb", "cyl", "am"]].astype({"cyl": str, "am": str}))
    assert_allclose(fit.eigenvalues() * [1, 100, 100], case["eig"], rtol=1e-10)
    parts = fit.variables(), fit.individuals(), extra.numeric, extra.categorical
    for ours, name in zip(
        parts, ["variables", "individuals", "numeric", "categories"], strict=True
    ):
        for table, expected in case[name].items():
            assert_allclose(getattr(ours, table.replace(".", "_")), expected, atol=1e-9)
    assert_allclose(extra.numeric.p_value.iloc[:, :3], case["numeric_p"], rtol=1e-8)
    assert_allclose(extra.categorical.p_value.iloc[:, :3], case["categorical_p"], rtol=1e-8)


@pytest.mark.parametrize("model", [prcomp, princomp])
def test_equal_weights_give_the_unweighted_fit(model):
    assert_array_equal(model(ARRESTS, weights=[0.3] * 50).predict(), model(ARRESTS).predict())


@given(factor=st.sampled_from([1e-300, 0.1, 7, 1e300]), order=st.permutations(range(50)))
def test_only_ratios_matter_and_a_series_goes_by_label(factor, order):
    fit = prcomp(ARRESTS, scale=True, weights=factor * PEOPLE.iloc[order])
    assert_same_fit(fit, prcomp(ARRESTS, scale=True, weights=PEOPLE.to_numpy()))


@pytest.mark.parametrize("shape", [(40, 5), (6000, 5), (14, 900)])
def test_a_row_of_weight_zero_is_a_new_row(shape):
    table = make_table("plain", 1, *shape)
    is_fitted = np.arange(len(table)) % 4 > 0
    table[0] *= 1e6
    fit = prcomp(table, scale=True, rank=2, weights=is_fitted)
    without = prcomp(table[is_fitted], scale=True, rank=2)
    assert_sdev_promise(fit.sdev, without.sdev)
    assert_allclose(fit.x, without.predict(table), rtol=1e-9, atol=1e-9)
    assert not fit.individuals().contrib[~is_fitted].any(axis=None)
    rows = fit.outliers(2).astype(float)
    assert_allclose(rows[is_fitted], without.outliers(2).astype(float), rtol=1e-8)
    assert_allclose(rows[~is_fitted], without.outliers(2, newdata=table[~is_fitted]).astype(float))


@given(
    zeros=st.lists(st.tuples(st.integers(0, 9000), st.integers(1, 3000)), max_size=4),
    step=st.integers(1, 3),
    layout=st.sampled_from("CF"),
)
def test_rows_of_weight_zero_may_lie_anywhere_in_a_tall_table(zeros, step, layout):
    table, weights = make_table("plain", 1, 13_000, 5).copy(layout), 1.0 + np.arange(13_000) % 7
    for start, length in zeros:
        weights[start : start + length : step] = 0
    table[weights == 0] = 1e9
    fit = prcomp(table, weights=weights)
    without = prcomp(table[weights > 0], weights=weights[weights > 0])
    assert_sdev_promise(fit.sdev, without.sdev)
    assert_allclose(fit.rotation, without.rotation, atol=1e-10)


@pytest.mark.parametrize("unit", [1e-170, 1, 1e170])
@pytest.mark.parametrize("far", [0, 30, 1e3])
def test_the_first_rows_may_be_far_off_and_carry_next_to_no_weight(far, unit):
    table = make_table("plain", 1, 6000, 4) * np.geomspace(1, 1e-2, 4)
    weights = np.where(np.arange(6000) < 500, 1e-30, 1.0 + np.arange(6000) % 3)
    table[:500] += far
    expected = np.sqrt(np.linalg.eigvalsh(np.cov(table.T, aweights=weights))[::-1])
    assert_sdev_promise(prcomp(table * unit, weights=weights).sdev / unit, expected)


def test_a_later_change_to_the_weights_does_not_reach_the_fit():
    weights = PEOPLE.to_numpy() / PEOPLE.max()
    fit = prcomp(ARRESTS, weights=weights)
    before = fit.individuals().contrib
    weights[:25] = 0
    assert fit.individuals().contrib.equals(before)


def test_whole_weights_are_repeated_rows():
    times = np.arange(50) % 3 + 1
    fit, repeated = (
        princomp(ARRESTS, weights=times),
        princomp(ARRESTS.iloc[np.arange(50).repeat(times)]),
    )
    assert_allclose(fit.sdev, repeated.sdev, rtol=1e-12)
    assert_allclose(fit.varimax(2).loadings, repeated.varimax(2).loadings, atol=1e-9)
    cutoffs = (model.outliers(2)["distance_cutoff"].iloc[0] for model in (fit, repeated))
    assert_allclose(*cutoffs, rtol=1e-10)


def test_weighted_cutoffs_let_the_stated_share_of_normal_rows_through():
    random, flagged = np.random.default_rng(0), []
    for _ in range(200):
        table = random.normal(size=(60, 2)) * [3, 1]
        rows = prcomp(table, weights=random.gamma(2, size=60)).outliers(2)
        flagged.append((rows.t2 > rows.t2_cutoff).mean())
    assert np.mean(flagged) == pytest.approx(0.025, abs=0.007)


def test_through_a_formula_a_subset_and_missing_values():
    air = datasets.load("airquality")
    options = {"subset": air["Month"] > 5, "na_action": "exclude", "weights": air["Ozone"]}
    fit = prcomp("~ log(Ozone) + Wind + Temp", air, **options)
    kept = air[air["Month"] > 5].dropna(subset="Ozone")
    table = np.c_[np.log(kept["Ozone"]), kept[["Wind", "Temp"]]]
    assert_allclose(fit.x.dropna(), prcomp(table, weights=kept["Ozone"]).x, atol=1e-10)
    assert len(fit.x) == (air["Month"] > 5).sum()


def test_a_saved_fit_keeps_its_weights(tmp_path):
    write_rds(fit := prcomp(ARRESTS, rank=2, weights=PEOPLE), tmp_path / "fit.rds")
    cases.assert_same_fit(again := read_rds(tmp_path / "fit.rds"), fit)
    pd.testing.assert_frame_equal(again.individuals().contrib, fit.individuals().contrib)


def test_the_transformer():
    scores = PrcompTransformer(scale=True).fit_transform(ARRESTS, sample_weight=PEOPLE)
    assert_array_equal(scores, prcomp(ARRESTS, scale=True, weights=PEOPLE).x)
    with pytest.raises(ValueError, match=r"^sample_weight must be finite"):
        PrcompTransformer().fit(ARRESTS, sample_weight=-PEOPLE)


@pytest.mark.parametrize(
    ("weights", "words"),
    [
        (PEOPLE.where(ARRESTS.index != "Ohio", -1), "row 'Ohio' is -1"),
        (PEOPLE.where(ARRESTS.index != "Ohio"), "row 'Ohio' is missing"),
        (PEOPLE.astype(object).where(ARRESTS.index != "Ohio", None), "row 'Ohio' is missing"),
        (PEOPLE.where(ARRESTS.index != "Ohio", np.inf), "row 'Ohio' is inf"),
        (0 * PEOPLE, "not all be zero.*'Alabama'"),
        ([1] + [1e-20] * 49, "nearly all the weight"),
        (PEOPLE[1:], "lacks 'Alabama'"),
        ([1, 2], "2 values, but there are 50 rows"),
        ("UrbanPop", r"table\['column'\]"),
        (ARRESTS.index, "must be numbers"),
    ],
)
def test_bad_weights(weights, words):
    with pytest.raises((ValueError, TypeError), match=words):
        prcomp(ARRESTS, weights=weights)


def test_faults_in_the_table_are_named():
    weights = PEOPLE.where(ARRESTS.index != "Ohio", 0)
    for row in ("Ohio", "Utah"):
        with pytest.raises(ValueError, match=f"row '{row}', column 'Murder' is missing"):
            prcomp(ARRESTS.drop(index=row).reindex(ARRESTS.index), weights=weights)
    for column in (np.resize([0.3, 0.1 + 0.2], 50), (weights == 0) + 0.1):
        with pytest.raises(ValueError, match="nothing varies in column 'flat'"):
            prcomp(ARRESTS.assign(flat=column), scale=True, weights=weights)


def test_what_cannot_honour_weights_refuses_them():
    with pytest.raises(ValueError, match="covmat"):
        princomp(covmat=ARRESTS.cov(), weights=PEOPLE)
    with pytest.raises(ValueError, match="takes no weights"):
        compare_with_r(ARRESTS, weights=PEOPLE)


@pytest.mark.parametrize("least", [0, 1])
def test_a_tall_table_is_never_copied_whole(least):
    table, weights = np.tile(make_table("plain", 1, 50_000, 40), (8, 1)), np.arange(400_000) % 5
    with threadpool_limits(2):
        tracemalloc.start()
        prcomp(table, scale=True, rank=1, weights=weights + least)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < table.nbytes / 2
