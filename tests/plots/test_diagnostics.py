"""The outlier map, and the pictures of other results, by their coordinates."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

from prcomp_py import (
    PrcompWarning,
    bootstrap,
    choose_components,
    outlierplot,
    pcr,
    prcomp,
    validationplot,
)
from tests.plots.drawn import ARRESTS, CARS, FITS, IRIS, assert_close, contains, point_sets, words
from tests.tables import make_table

FIT = FITS["arrests"]
MEASURES = ["t2", "distance"]
ODD = ["$a$", "_b", "\\c{", "d"]


@cache
def resampled():
    return bootstrap(ARRESTS.set_axis(ODD, axis=1), scale=True, repeats=60)


def others():
    table = CARS[["mpg"]].assign(cyl=CARS["cyl"].astype(str), same=1.0)
    return prcomp(CARS.iloc[:, 2:], scale=True).supplementary(table)


def cutoffs(lines):
    return [lines[0].get_xdata()[0], lines[1].get_ydata()[0]]


def test_the_outlier_map_draws_the_table_and_names_the_outliers():
    ax, table = FIT.outlierplot("PC2", level=0.9), FIT.outliers(2, level=0.9)
    assert_close(point_sets(ax)[0], table[MEASURES])
    assert_close(cutoffs(ax.lines), table[["t2_cutoff", "distance_cutoff"]].iloc[0])
    named = {text.get_text(): text.get_position() for text in ax.texts}
    assert list(named) == table.index[table["outlier"]].tolist()
    assert_close(list(named.values()), table.loc[list(named), MEASURES])
    assert words(ax.get_legend().get_texts()) == ["90% cut-offs"]


def test_new_rows_have_their_own_markers_cutoffs_and_numbers():
    new = ARRESTS.head(3).reset_index(drop=True) * np.array([[1], [np.nan], [9]])
    with pytest.warns(PrcompWarning, match="left out 1 new row"):
        ax = outlierplot(FIT, 2, newdata=new)
    table = FIT.outliers(2, newdata=new).dropna()
    assert_close(point_sets(ax)[1], table[MEASURES])
    assert_close(cutoffs(ax.lines[2:]), table[["t2_cutoff", "distance_cutoff"]].iloc[0])
    assert [text.get_text() for text in ax.texts if text.get_style() == "italic"] == ["3"]
    assert ax.get_xlim()[1] > table["t2"].max()


def test_unequal_cutoffs_are_a_band():
    fit = prcomp(ARRESTS, weights=np.arange(1, 51))
    (band,), limits = outlierplot(fit, 2).patches, fit.outliers(2)["t2_cutoff"]
    assert_close([band.get_x(), band.get_x() + band.get_width()], [limits.min(), limits.max()])


def test_groups_split_the_points():
    ax = outlierplot(FITS["iris"], 2, groups=IRIS["Species"], labels=False)
    assert_close(point_sets(ax)[2], FITS["iris"].outliers(2)[MEASURES].iloc[100:])
    assert not ax.texts


def test_a_lone_outlier_shows_beside_a_crowd():
    table = make_table("factors", 1, 30_000, 5)
    table[7] *= 4
    fit = prcomp(table)
    ax = outlierplot(fit, 2, labels=False)
    ax.figure.canvas.draw()
    x, y = ax.transData.transform(fit.outliers(2)[MEASURES].iloc[7]).astype(int)
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1]
    assert pixels[y - 1 : y + 2, x - 1 : x + 2, 0].min() < 60
    assert len(outlierplot(fit, 2).texts) == 10


def test_with_every_component_no_row_has_a_distance():
    ax = outlierplot(FIT, 4)
    assert not point_sets(ax)[0][:, 1].any()
    assert ax.get_ylim()[0] < 0 < ax.get_ylim()[1]


def test_the_scree_plot_has_both_rules_lines():
    result = choose_components(ARRESTS, scale=True)
    eigenvalues, shuffled, stick = (line.get_xydata() for line in result.plot().lines)
    assert_close(eigenvalues, np.column_stack([[1, 2, 3, 4], FIT.sdev**2]))
    assert_close(shuffled[:, 1], result.evidence["shuffled"])
    # With a total of 4, the ith piece is 1/i + … + 1/4.
    assert_close(stick[:, 1], np.array([25, 13, 7, 3]) / 12)
    assert len(result.plot(2).lines[0].get_xdata()) == 2


def test_the_validation_curve_rings_the_chosen_number():
    model = pcr("mpg ~ .", CARS, scale=True)
    curve, ring = (line.get_xydata() for line in validationplot(model).lines)
    assert_close(curve, model.cv["rmsep"].reset_index())
    assert_close(ring, [[model.ncomp, model.cv["rmsep"].min()]])


def test_the_heat_map_has_correlations_ratios_and_stars():
    result = others()
    ax = result.plot([2, "PC1"])
    numeric, categorical = (image.get_array().filled(np.nan) for image in ax.images)
    assert_close(numeric[:2], result.numeric.cor[["PC2", "PC1"]])
    assert_close(categorical[2:] ** 2, result.categorical.eta2[["PC2", "PC1"]])
    assert np.isnan(numeric[2]).all()
    assert words(ax.get_yticklabels()) == ["mpg", "same", "cyl"]
    assert words(ax.get_xticklabels()) == ["PC2", "PC1"]
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    assert cells[1, 0] == f"{numeric[0, 1]:.2f}***".replace("-", "−")
    assert cells[0, 0] == f"{numeric[0, 0]:.2f}".replace("-", "−")
    assert cells[0, 1] == "NA"


def test_the_heat_map_says_when_it_shows_only_the_strongest():
    ax = others().plot(top=1)
    assert words(ax.get_yticklabels()) == ["cyl"]
    assert "1 strongest of 3 columns" in ax.get_xlabel()


def test_each_interval_is_beside_its_variables_name():
    ax = resampled().plot([1, 2], palette={"PC1": "red", "PC2": "blue"})
    names = words(ax.get_yticklabels())
    assert sorted(names) == sorted(ODD)
    for component, dots, bars in zip(["PC1", "PC2"], ax.lines, ax.collections, strict=False):
        table, ends = resampled().loadings.loc[component].loc[names], np.array(bars.get_segments())
        assert_close(dots.get_xdata(), table["estimate"])
        assert_close(ends[:, :, 0], table[["lower", "upper"]])
        assert_close(ends[:, 0, 1], dots.get_ydata())
        assert_close(dots.get_ydata().round(), ax.get_yticks())
    assert [line.get_color() for line in ax.lines[:2]] == ["red", "blue"]


def test_a_spectrums_intervals_are_a_band():
    ax, table = resampled().plot(2, type="lines"), resampled().loadings.loc["PC2"]
    assert_close(ax.lines[0].get_ydata(), table["estimate"])
    outline = pd.DataFrame(ax.collections[0].get_paths()[0].vertices).groupby(0)[1]
    assert_close(outline.agg(["min", "max"]), table[["lower", "upper"]])
    assert words(ax.get_xticklabels()) == ODD


def test_a_band_lies_over_the_same_axis_as_the_loading_curve():
    table = ARRESTS.set_axis(["4000 cm-1", "3500 cm-1", "2000 cm-1", "600 cm-1"], axis=1)
    band = bootstrap(table, repeats=60).plot(1, type="lines")
    assert band.lines[0].get_xdata().tolist() == [600, 2000, 3500, 4000]
    assert_close(band.lines[0].get_ydata(), prcomp(table).rotation["PC1"][::-1])
    assert band.get_xlim() == (4000, 600)
    assert band.get_xlabel() == "cm-1"


def test_unnamed_variables_are_numbered_as_in_the_other_pictures():
    ax = bootstrap(ARRESTS.to_numpy(), repeats=60).plot(top=1)
    assert words(ax.get_yticklabels()) == ["Var 2"]


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: outlierplot(FIT, 2, newdata=ARRESTS.head(2), ax=ax),
        lambda ax: choose_components(CARS).plot(ax=ax),
        lambda ax: validationplot(pcr("mpg ~ .", CARS), ax=ax),
        lambda ax: others().plot(ax=ax),
        lambda ax: resampled().plot([1, 2], ax=ax),
    ],
)
def test_in_one_column_of_a_paper_the_data_keep_two_thirds(draw):
    figure, ax = pyplot.subplots(figsize=(3.35, 3.35), layout="constrained")
    assert draw(ax) is ax
    figure.draw_without_rendering()
    assert ax.bbox.width >= 2 / 3 * figure.bbox.width
    assert contains(figure.bbox, ax.get_tightbbox())


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: outlierplot(prcomp(ARRESTS, retx=False), 2), "no scores"),
        (lambda: outlierplot(FIT.varimax(2), 2), "unrotated components"),
        (lambda: validationplot(FIT), r"result of pcr\(\)"),
        (lambda: validationplot(pcr("mpg ~ .", CARS, 2)), "without ncomp"),
        (lambda: others().plot([]), "choices must list"),
        (lambda: resampled().plot(5), "no component 5"),
        (lambda: resampled().plot(type="lines", top=2), "top is for points"),
        (lambda: choose_components(ARRESTS * 1e200).plot(), "too large or too small"),
    ],
)
def test_what_cannot_be_drawn_is_refused(draw, message):
    with pytest.raises((ValueError, TypeError), match=message):
        draw()
    assert not pyplot.get_fignums()
