"""Tables pasted from a console are the tables that were printed."""

from io import StringIO

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from prcomp_py import datasets, read_table
from tests.tables import fixture

R = fixture("printouts")
CARS = datasets.load("mtcars")


@pytest.mark.parametrize("name", R["cases"])
@pytest.mark.parametrize("way", R["cases"]["crabs"]["texts"])
def test_tibbles_data_tables_and_frames_without_row_names(name, way):
    case = R["cases"][name]
    table = read_table(StringIO(case["texts"][way]))
    # Without other row labels, a first column of distinct text names the rows.
    table = table.reset_index(drop=table.index.name is None)
    assert_frame_equal(table, pd.DataFrame(case["columns"]), check_exact=True)


@pytest.mark.parametrize("case", R["counts"])
def test_counts_with_named_axes(case):
    expected = pd.DataFrame(case["cells"], case["rows"], case["columns"])
    assert_frame_equal(read_table(StringIO(case["text"])), expected)


@pytest.mark.parametrize("width", [None, 40])
@pytest.mark.parametrize(
    "table", [CARS, CARS.rename_axis("model"), pd.crosstab(CARS["cyl"], CARS["carb"])]
)
def test_pandas_frames(table, width):
    expected = table.rename(index=str, columns=str).rename_axis(index=None, columns=None)
    assert_frame_equal(
        read_table(StringIO(table.to_string(line_width=width))), expected, check_dtype=False
    )


def test_a_row_of_gaps_is_not_a_row_of_types():
    assert len(read_table(StringIO("    a    b\n    x    y\n <NA> <NA>\n    x    z\n"))) == 3
