import numpy as np
import pytest
from matplotlib.colors import same_color

from prcomp_py import prcomp, screeplot
from tests.plots.drawn import FITS, SALE, R, assert_close, case_name, limits, words


def heights(ax):
    return [bar.get_height() for bar in ax.patches]


def guides(ax):
    return [line.get_ydata()[0] for line in ax.lines if len(line.get_ydata()) == 2]


@pytest.mark.parametrize("case", R["screeplots"], ids=case_name)
def test_geometry_is_rs(case):
    ax = screeplot(FITS[case["fit"]], **dict(case["options"]))
    ours = (
        ax.lines[0].get_xydata()
        if case["line"]
        else [(bar.get_x(), bar.get_x() + bar.get_width(), bar.get_height()) for bar in ax.patches]
    )
    expected = zip(*(case["line"] or case["bars"]).values(), strict=True)
    assert_close(ours, [slot for slot in expected if None not in slot])
    assert_close(limits(ax), case["usr"])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("", "Variances")


def test_components_are_labelled_as_in_r():
    assert words(screeplot(FITS["arrests"]).get_xticklabels()) == []
    assert words(screeplot(FITS["arrests"], 3, type="lines").get_xticklabels()) == ["1", "2", "3"]
    assert words(screeplot(FITS["arrests_princomp"], 2).get_xticklabels()) == ["Comp.1", "Comp.2"]


@pytest.mark.parametrize("options", [{}, {"npcs": 24}, {"npcs": 900, "type": "lines"}])
def test_tick_labels_are_thinned_to_fit(options):
    ax = screeplot(FITS["harman"], **options)
    ax.figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in ax.get_xticklabels()]
    assert len(boxes) >= 4
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


@pytest.mark.parametrize("name", ["mtcars", "mtcars_rank2"])
def test_shares_curve_and_lines(name):
    ax = screeplot(FITS[name], threshold=[0.8, 0.95], kaiser=True)
    percent = 100 * np.array(R["mtcars_shares"][:10])
    assert_close(heights(ax), percent)
    assert_close(ax.lines[0].get_ydata(), percent.cumsum())
    assert_close(guides(ax), [95, 80, 100 / 11])
    assert words(ax.get_legend().get_texts())[:3] == ["Cumulative", "95%", "80%"]


def test_bar_colours_are_recycled():
    bars = screeplot(FITS["arrests"], col=["red", 4]).patches
    assert same_color([bar.get_facecolor() for bar in bars], ["red", "#2297E6"] * 2)


def test_kaiser_line_is_the_mean_variance():
    assert_close(guides(screeplot(FITS["arrests"], kaiser=True)), [1])
    assert_close(guides(screeplot(FITS["supermarket"], kaiser=True)), [SALE.var().mean()])


def test_the_curve_goes_on_until_it_crosses_its_threshold():
    totals = screeplot(FITS["harman"], cumulative=True).lines[0].get_ydata()
    assert len(totals) > 10
    assert totals[-2] < 85 <= totals[-1]


def test_hundreds_of_bars_become_one_shape():
    fit = prcomp(np.random.default_rng(0).normal(size=(260, 250)))
    (shape,) = screeplot(fit, 250).collections
    assert np.isin(fit.sdev**2, shape.get_paths()[0].vertices[:, 1]).all()


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_variances_out_of_range_point_to_shares(size):
    fit = prcomp(SALE * size)
    with pytest.raises(ValueError, match="share=True"):
        screeplot(fit)
    usual = screeplot(FITS["supermarket"], share=True)
    assert_close(heights(screeplot(fit, share=True)), heights(usual))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"npcs": 0}, "npcs must be a whole number"),
        ({"npcs": 10**9}, "npcs must be a whole number"),
        ({"type": "pie"}, "should be one of 'barplot', 'lines'"),
        ({"type": ""}, "should be one of"),
        ({"threshold": 85}, "such as 0.85"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        screeplot(FITS["arrests"], **options)
