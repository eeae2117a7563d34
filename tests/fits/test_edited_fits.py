"""A fit's methods follow its fields when they are sorted, cut, renamed or added to."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from prcomp_py import biplot, datasets, pcr, prcomp, princomp, read_rds, write_rds

ARRESTS, AIR = datasets.load("USArrests"), datasets.load("airquality")


def assert_same(table, expected):
    assert_frame_equal(table, expected, check_like=True, check_index_type=False)


@pytest.mark.parametrize("scale", [False, True])
@given(orders=st.tuples(*[st.permutations(range(4))] * 2))
def test_variables_in_another_order(scale, orders):
    fit, plain = prcomp(ARRESTS, scale=scale, rank=2), prcomp(ARRESTS, scale=scale, rank=2)
    fit.rotation, fit.center = fit.rotation.iloc[orders[0]], fit.center.iloc[orders[1]]
    assert_same(fit.predict(ARRESTS), plain.x)
    assert_same(fit.reconstruct(2), plain.reconstruct(2))
    assert_same(fit.variables().cor, plain.variables().cor)


@pytest.mark.parametrize("na_action", ["omit", "exclude"])
def test_rows_in_another_order(na_action, tmp_path):
    fit = prcomp(AIR, scale=True, rank=2, na_action=na_action)
    outliers, cos2 = fit.outliers(2), fit.individuals().cos2
    fit.x = fit.x.sort_values("PC1")
    write_rds(fit, tmp_path / "fit.rds")
    for edited in (fit, fit.flip(1), read_rds(tmp_path / "fit.rds")):
        assert_same(edited.outliers(2), outliers)
    fit.x = fit.x.iloc[:20]
    assert_same(fit.individuals().cos2, cos2.loc[fit.x.index])


@pytest.mark.parametrize("added", [np.arange(50) % 3, "text"])
def test_an_added_column_is_not_a_component(added):
    fit, plain = prcomp(ARRESTS, scale=True, rank=2), prcomp(ARRESTS, scale=True, rank=2)
    fit.x["group"] = added
    fit.rotation.insert(0, "size", 1.0)
    assert_same(fit.outliers(2), plain.outliers(2))
    assert_same(fit.predict(ARRESTS), plain.x)
    assert_same(fit.flip(1).x, plain.flip(1).x)


def test_new_names_keep_their_places():
    fit, plain = prcomp(ARRESTS, rank=2), prcomp(ARRESTS, rank=2)
    fit.rotation.index, fit.rotation.columns = list("abcd"), ["Crime", "PC2"]
    fit.x.index = range(50)
    assert_allclose(fit.reconstruct(2), plain.reconstruct(2))
    assert_allclose(fit.variables().cor, plain.variables().cor)
    assert_allclose(fit.individuals().cos2, plain.individuals().cos2)


@pytest.mark.parametrize("model", [prcomp, princomp])
def test_cut_scores_give_no_distances(model):
    fit = model(ARRESTS)
    field = "x" if model is prcomp else "scores"
    setattr(fit, field, getattr(fit, field).iloc[:, :2])
    assert len(biplot(fit.flip(2)).texts) == 54
    with pytest.raises(ValueError, match="rank="):
        fit.outliers(2)


def test_edits_that_cannot_be_followed():
    fit = prcomp(ARRESTS)
    fit.rotation = fit.rotation[["PC1", "PC3"]]
    with pytest.raises(ValueError, match=r"fit\.rotation must keep its first components"):
        fit.variables()
    fit = prcomp(ARRESTS)
    fit.center = fit.center.iloc[:3]
    with pytest.raises(ValueError, match=r"fit\.center must"):
        fit.predict(ARRESTS)


def test_a_regression_is_unmoved_by_flipping_its_components():
    cars = datasets.load("mtcars")
    model = pcr("mpg ~ .", cars, 2, True)
    model.components.rotation = -model.components.rotation
    assert_allclose(model.predict(cars), model.fitted_values)
