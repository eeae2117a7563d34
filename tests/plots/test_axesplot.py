import numpy as np
import polars as pl
import pytest

from prcomp_py import PrcompWarning, axesplot, datasets, prcomp, princomp
from tests.plots.drawn import CARS, FITS, IRIS, R, arrows, assert_close, point_sets

PAIR = CARS[["wt", "mpg"]]


@pytest.mark.parametrize("case", R["principal_axes"], ids=lambda case: f"scale={case['scale']}")
def test_axes_are_rs_and_meet_at_a_right_angle(case):
    ax = axesplot(prcomp(PAIR, scale=case["scale"]), PAIR)
    assert_close(point_sets(ax)[0], PAIR)
    assert_close(arrows(ax)[:, 0], [case["center"]] * 2)
    assert_close(arrows(ax)[:, 1], case["tips"])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("wt", "mpg")
    ax.figure.draw_without_rendering()
    first, second = ax.transData.transform(case["tips"]) - ax.transData.transform(case["center"])
    assert first @ second == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    "data",
    [
        CARS,
        CARS.assign(name=CARS.index),
        PAIR[["mpg", "wt"]],
        PAIR.to_numpy(),
        pl.from_pandas(CARS),
    ],
    ids=["wider", "with text", "reordered", "array", "polars"],
)
def test_the_fits_two_variables_are_found(data):
    assert_close(point_sets(axesplot(prcomp(PAIR), data))[0], PAIR)


@pytest.mark.parametrize("arguments", [(CARS, ["wt", "mpg"]), (PAIR,)], ids=["named", "cut"])
def test_a_tip_of_a_wider_fit_is_the_row_that_scores_two_sdevs(arguments):
    fit = FITS["mtcars"]
    row = fit.center + fit.scale * fit.rotation["PC3"] * 2 * fit.sdev[2]
    assert_close(arrows(axesplot(fit, *arguments, choices=3))[:, 1], [row[["wt", "mpg"]]])


def test_unnamed_variables_go_by_position():
    ax = axesplot(prcomp(CARS.to_numpy()), CARS.to_numpy(), [5, 0])
    assert_close(point_sets(ax)[0], PAIR)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Var 6", "Var 1")


def test_a_fit_without_means_uses_the_tables():
    assert_close(arrows(axesplot(princomp(covmat=PAIR.cov()), PAIR))[0, 0], PAIR.mean())


def test_rows_with_gaps_are_counted_and_keep_their_groups():
    air = datasets.load("airquality")
    fit = prcomp(air[["Ozone", "Temp"]], na_action="omit")
    with pytest.warns(PrcompWarning, match="37 rows"):
        ax = axesplot(fit, air, groups=air["Month"].tolist())
    assert_close(point_sets(ax)[1], air.query("Month == 6")[["Ozone", "Temp"]].dropna())


@pytest.mark.parametrize(
    ("data", "columns", "message"),
    [
        (IRIS, None, "columns="),
        (IRIS, ["Petal.Width"], "columns="),
        (IRIS, ["Petal.Width", "Species"], "no variable 'Species'"),
        (CARS, ["Petal.Width", "Petal.Length"], "Petal.Width"),
        (np.ones((3, 2)), ["Petal.Width", "Petal.Length"], "column"),
        (IRIS.assign(**{"Petal.Width": np.inf}), ["Petal.Width", "Petal.Length"], "infinite"),
    ],
)
def test_bad_columns(data, columns, message):
    with pytest.raises(ValueError, match=message):
        axesplot(FITS["iris"], data, columns)
