"""Where groups of rows lie on the components, and how well they separate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from prcomp_py.components import Components
from prcomp_py.engine.standardise import Recipe, centre_columns, column_norms
from prcomp_py.interpretation.distances import residual_of
from prcomp_py.interpretation.precision import rounding_level
from prcomp_py.interpretation.tables import like, ratio, titled


@dataclass(frozen=True, eq=False, repr=False)
class CategoryTables:
    """Tables with a row for each (column, category) and a column for each kept component."""

    #: The mean scores of the category's rows.
    coord: pd.DataFrame
    #: The mean as a z score, among random groups of the same size.
    v_test: pd.DataFrame
    #: For each column, the share of the component's variance that lies between its categories.
    eta2: pd.DataFrame
    _has_every_component: bool

    @property
    def cos2(self) -> pd.DataFrame:
        """The share of the category's squared distance from the centre in each component."""
        if not self._has_every_component:
            raise ValueError("the categories' cos2 needs all the components: refit without rank")
        means = self.coord.to_numpy()
        return like(self.coord, ratio(means, column_norms(means.T)[:, None]) ** 2)

    def __repr__(self) -> str:
        tables = {"Categories' coordinates (.categorical.coord)": self.coord}
        if self._has_every_component:
            tables["Categories' squared cosines (.categorical.cos2)"] = self.cos2
        tables["Categories' z scores (.categorical.v_test)"] = self.v_test
        tables["Variance between categories (.categorical.eta2)"] = self.eta2
        return titled(tables)


def category_tables(components: Components, frame: pd.DataFrame) -> CategoryTables:
    """The tables for columns of categories, given in the order of the fitted rows."""
    scores = components.require_scores()
    (n, k), names = scores.shape, scores.columns
    centred, moments = centre_columns(scores.to_numpy(), Recipe(ddof=0))
    rows = pd.DataFrame(centred, copy=False)
    labels: list[tuple[object, object]] = []
    means, z_scores, between = [np.empty((0, k))], [np.empty((0, k))], []
    for name, column in frame.items():
        groups = rows.groupby(column.reset_index(drop=True), observed=True, dropna=False)
        mean, sizes = groups.mean(), np.array(groups.size(), dtype=np.float64)[:, None]
        standard = ratio(mean.to_numpy(), moments.spread)
        labels += [(name, category) for category in mean.index]
        means.append(mean.to_numpy() + moments.center)
        z_scores.append(standard * np.sqrt(ratio(sizes * (n - 1), n - sizes)))
        between.append((sizes * standard**2).sum(axis=0) / n)

    index = pd.MultiIndex.from_tuples(labels, names=[None, None])
    residual = residual_of(components)
    return CategoryTables(
        pd.DataFrame(np.vstack(means), index, names),
        pd.DataFrame(np.vstack(z_scores), index, names),
        pd.DataFrame(between, frame.columns, names, dtype=np.float64),
        residual is not None and bool((residual <= rounding_level(components)).all()),
    )
