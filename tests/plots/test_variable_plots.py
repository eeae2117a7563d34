import numpy as np
import pytest

from prcomp_py import PrcompWarning, circleplot, contribplot, loadingplot, prcomp
from tests.plots.drawn import FITS, SALE, R, arrows, assert_close, point_sets, words

FIT = FITS["supermarket"]


def bars(ax):
    return dict(
        zip(words(ax.get_yticklabels()), (bar.get_width() for bar in ax.patches), strict=True)
    )


@pytest.mark.parametrize(("draw", "table"), [(loadingplot, "rotation"), (circleplot, "cor")])
@pytest.mark.parametrize("rank", [None, 3])
def test_arrows_end_at_rs_numbers(draw, table, rank):
    ax = draw(prcomp(SALE, rank=rank), (1, 3))
    order = SALE.columns.get_indexer(words(ax.texts))
    assert sorted(order) == [0, 1, 2, 3]
    assert_close(arrows(ax)[:, 1], np.array(R["supermarket"][table])[order][:, [0, 2]])
    assert ax.get_ylabel().endswith("PC3 (2.0%)")
    assert ax.get_aspect() == 1


def test_one_component_gives_signed_bars_in_order():
    drawn = bars(loadingplot(FIT, "PC1"))
    assert list(drawn) == ["b", "a", "c", "d"]
    assert_close([drawn[name] for name in "abcd"], np.array(R["supermarket"]["rotation"])[:, 0])
    assert list(bars(loadingplot(FIT, 1, top=2))) == ["b", "d"]


def test_the_circle_has_radius_one():
    assert_close(np.hypot(*circleplot(FIT).lines[-1].get_data()), 1)


def test_a_constant_variable_is_left_out_of_the_circle():
    with pytest.warns(PrcompWarning, match="left out 'e'"):
        assert sorted(words(circleplot(prcomp(SALE.assign(e=3))).texts)) == list("abcd")


@pytest.mark.parametrize("case", R["contributions"], ids=lambda case: str(case["choices"]))
def test_contributions_are_factoextras(case):
    ax = contribplot(FITS["mtcars"], case["choices"])
    expected = dict(sorted(case["percent"].items(), key=lambda item: -item[1]))
    assert list(bars(ax)) == list(expected)
    assert_close(list(bars(ax).values()), list(expected.values()))
    assert_close(ax.lines[-1].get_xdata(), 100 / 11)


@pytest.mark.parametrize("draw", [loadingplot, circleplot])
def test_top_leaves_out_the_rest_and_says_so(draw):
    ax = draw(FITS["mtcars"], top=3)
    assert (len(ax.texts), len(arrows(ax)), point_sets(ax)) == (3, 3, [])
    assert ax.get_xlabel().endswith("The 3 strongest of 11 variables")


@pytest.mark.parametrize(
    ("draw", "choices", "message"),
    [
        (loadingplot, (1, 2, 3), "must be 1 or 2"),
        (circleplot, 1, "must be 2"),
        (contribplot, [], "choices is empty"),
        (contribplot, 0, "1-based"),
    ],
)
def test_bad_choices(draw, choices, message):
    with pytest.raises(ValueError, match=message):
        draw(FIT, choices)
