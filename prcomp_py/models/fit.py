"""What ``prcomp`` and ``princomp`` fits have in common."""

from abc import abstractmethod
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Literal,
    NamedTuple,
    NoReturn,
    Self,
    TypeAlias,
    cast,
)

import numpy as np
import pandas as pd

from prcomp_py.arrays import Floats
from prcomp_py.components import Components
from prcomp_py.engine.project import Projection
from prcomp_py.engine.standardise import norm
from prcomp_py.inputs.arguments import component_position
from prcomp_py.inputs.convert import computed, is_dask
from prcomp_py.inputs.formula.design import Design
from prcomp_py.inputs.labels import as_text, is_same
from prcomp_py.inputs.newdata import matching_columns, require_two_dimensions
from prcomp_py.inputs.shortcuts import as_floats, labelled, labelled_vector
from prcomp_py.inputs.spelling import checked_spelling
from prcomp_py.inputs.table import Dropped
from prcomp_py.models.alignment import aligning_signs
from prcomp_py.models.edits import Labels, component_columns, following, per_variable
from prcomp_py.models.fitting import any_table, formula_frame
from prcomp_py.models.interpretable import Interpretable
from prcomp_py.models.summary import Summary, importance_of
from prcomp_py.plots.biplot import biplot
from prcomp_py.plots.screeplot import screeplot

SeriesOrFalse: TypeAlias = "pd.Series[float] | Literal[False]"


class Extras(NamedTuple):
    """What a fit knows beyond R's fields, so that no result depends on ``rank``."""

    #: The number of fitted rows.
    n_obs: int | None = None
    #: Each variable's standard deviation after centring and scaling.
    variable_sdev: Floats | None = None
    #: Each fitted row's distance from the space of the kept components; lazy for Dask data.
    residual: Floats | None = None
    #: The root of the total variance, if ``sdev`` doesn't hold every component.
    total_sdev: float | None = None
    #: Whether the rows had pandas' default labels, which R would show one higher.
    rows_from_zero: bool = False
    #: Whether the table had no row labels at all.
    rows_are_bare: bool = False
    #: Whether a covariance matrix was given, whose divisor is taken to be n − 1.
    is_from_matrix: bool = False


@dataclass(eq=False, repr=False, kw_only=True)
class Fit(Interpretable):
    """The methods of every fit. Its fields may be assigned to, and the methods follow by label."""

    #: What this kind of fit calls its directions, its scores, and the option that asks for those.
    _FIELDS: ClassVar[tuple[str, str, str]]
    #: What the components' names begin with.
    _PREFIX: ClassVar[str]
    #: The variances' divisor is n less this.
    _DDOF: ClassVar[int]

    sdev: Any
    center: SeriesOrFalse
    scale: SeriesOrFalse
    dropped: Dropped | None = None
    #: The formula, with what is needed to compute its terms on new data.
    design: Design | None = None
    #: The call as R would print it. R's ``prcomp`` records one only with a formula.
    call: str | None = None
    extras: Extras = Extras()  # noqa: RUF009
    #: The labels that ``extras`` is in the order of.
    made_with: Labels | None = None

    biplot = biplot
    screeplot = screeplot
    plot = screeplot

    def __post_init__(self) -> None:
        if self.made_with is None:
            self._remember_labels()

    def _remember_labels(self) -> None:
        directions, scores = self._directions, self._scores
        names, rows = directions.columns, None
        if isinstance(scores, pd.DataFrame):
            # In a fit from R, one of the two may have been cut.
            names, rows = max(names, scores.columns, key=len), scores.index
        self.made_with = Labels(directions.index, names, rows)

    @property
    def na_action(self) -> pd.Index | None:
        """The labels of the rows that were dropped for their gaps; ``None`` if none was."""
        return self.dropped.labels if self.dropped else None

    @property
    def _directions(self) -> pd.DataFrame:
        directions = getattr(self, self._FIELDS[0])
        if not isinstance(directions, pd.DataFrame):
            raise TypeError(f"fit.{self._FIELDS[0]} must stay a DataFrame, with its labels")
        return directions

    @property
    def _scores(self) -> Any:
        return getattr(self, self._FIELDS[1])

    def _components_in(self, field: int) -> Any:
        """The directions (0) or the scores (1), without columns that the user has added."""
        table = self._scores if field else self._directions
        if table is None or self.made_with is None:
            return table
        if not hasattr(table, "columns"):
            raise TypeError(f"fit.{self._FIELDS[1]} must stay a DataFrame, with its labels")
        return component_columns(table, self._FIELDS[field], self.made_with.components)

    @abstractmethod
    def summary(self) -> Summary:
        """The importance of the components."""

    @abstractmethod
    def format(self, digits: int = 7, width: int = 80) -> str:
        """R's printed text."""

    def __repr__(self) -> str:
        return self.format()

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            directions, scores, _ = self._FIELDS
            raise AttributeError(
                f"a {type(self).__name__.lower()} fit has no {name!r}: as in R, its fields are "
                f"sdev, {directions}, center, scale and {scores}. Shares are in eigenvalues()"
            )

    def as_components(self) -> Components:
        sdev, rotation, extras = as_floats(self.sdev), self._components_in(0), self.extras
        center, scale = self._center_and_scale()
        spread = extras.variable_sdev
        if spread is not None and self.made_with:
            spread = following(spread, self.made_with.variables, rotation.index)
        return Components(
            sdev=sdev,
            rotation=rotation,
            fetch_scores=self._fitted_scores,
            prefix=self._PREFIX,
            center=center,
            scale=scale,
            n_obs=extras.n_obs,
            ddof=1 if extras.is_from_matrix else self._DDOF,
            total_sdev=extras.total_sdev or norm(sdev),
            variable_sdev=spread,
            fetch_residual=self._fitted_residual,
            rows_from_zero=extras.rows_from_zero,
            rows_are_bare=extras.rows_are_bare,
            is_from_matrix=extras.is_from_matrix,
            dropped_positions=self.dropped.positions if self.dropped else None,
        )

    def _importance(self, decimals: int | None) -> pd.DataFrame:
        sdev = as_floats(self.sdev)
        return importance_of(sdev, self.extras.total_sdev or norm(sdev), self._PREFIX, decimals)

    def _fitted_scores(self) -> pd.DataFrame | None:
        scores: pd.DataFrame | None = computed(self._components_in(1))
        if scores is not None and self.dropped and self.dropped.is_excluded:
            return scores[scores.iloc[:, 0].notna().to_numpy()]
        return scores

    def _fitted_residual(self) -> Floats | None:
        residual: Floats | None = computed(self.extras.residual)
        scores, labels = self._components_in(1), self.made_with
        if residual is None or scores is None or labels is None:
            return residual
        if len(scores.columns) < len(labels.components):
            return None
        if labels.rows is None or is_same(labels.rows, scores.index):
            return residual
        if not (self.dropped and self.dropped.is_excluded):
            return following(residual, labels.rows, scores.index)
        places = self.dropped.positions - np.arange(len(self.dropped.positions))
        padded = following(np.insert(residual, places, np.nan), labels.rows, scores.index)
        return None if padded is None else padded[~np.isnan(padded)]

    def _center_and_scale(self) -> tuple[Floats, Floats]:
        center, scale, names = self.center, self.scale, self._directions.index
        return (
            np.zeros(len(names)) if center is False else per_variable(center, "center", names),
            np.ones(len(names)) if scale is False else per_variable(scale, "scale", names),
        )

    @checked_spelling
    def predict(self, newdata: Any = None) -> pd.DataFrame:
        """The scores of new rows, or with no argument those of the fitted rows.

        Parameters
        ----------
        newdata
            Any table that ``prcomp`` takes. If the fit's variables have names, columns are found
            by name and others are ignored; a formula's terms are computed afresh. A row with a
            gap gets NaN scores, and Dask data gets lazy ones.

        Examples
        --------
        >>> from prcomp_py import datasets, prcomp
        >>> fit = prcomp(datasets.load("supermarket"), rank=2)
        >>> fit.predict({"d": [9], "c": [8], "b": [0], "a": [2]}).round(4)
              PC1     PC2
        0 -3.9651 -1.3866
        """
        if newdata is None:
            if self._scores is None:
                raise ValueError(
                    f"no scores are available: refit with '{self._FIELDS[2]}=True', or pass newdata"
                )
            return cast("pd.DataFrame", self._scores.copy())
        require_two_dimensions(newdata)
        directions = self._components_in(0)
        center, scale = self._center_and_scale()
        if np.isnan(center).any():
            raise ValueError(
                "this fit has no centre to subtract from newdata, because it was made from a "
                "matrix alone: pass covmat={'cov': ..., 'center': ...} to princomp"
            )
        if self.design:
            newdata = formula_frame(newdata, "newdata")
            # R wants the terms already computed, so its users' tables may have only those.
            offered = set(as_text(newdata.columns))
            if offered.issuperset(self.design.variables) or not offered.issuperset(
                directions.index
            ):
                newdata = self.design.evaluate(newdata)
        table = any_table(newdata, "newdata", partial(matching_columns, directions.index))
        projection = Projection(center, scale, directions.to_numpy(dtype=float))
        return cast("pd.DataFrame", table.scores(projection, directions.columns))

    def flip(self, *components: int | str | Iterable[int | str]) -> Self:
        """A new fit with these components negated, in the rotation and the scores alike.

        Examples
        --------
        >>> from prcomp_py import datasets, prcomp
        >>> prcomp(datasets.load("supermarket")).flip(3, "PC4").rotation.head(1)
                PC1       PC2       PC3       PC4
        a  0.430296  0.626442 -0.012707 -0.649811
        """
        names = self._components_in(0).columns
        signs = np.ones(len(names))
        for given in components:
            is_list = not isinstance(given, int | str) and isinstance(given, Iterable)
            for component in given if is_list else [given]:  # type: ignore[union-attr]
                signs[component_position(component, names)] = -1.0
        return self._with_signs(signs)

    def align(self, reference: Any) -> Self:
        """A new fit with the signs of another fit, or of a table of loadings from a book.

        Parameters
        ----------
        reference
            A fit, or loadings with variables in rows. Labelled rows and columns are matched by
            name, and may be a selection in any order. Cells may be rounded, typed as text, or
            blank. A component that the reference doesn't show keeps its sign.

        Raises
        ------
        ValueError
            If the reference is not the same analysis. A fit to similar rows, such as a resample,
            only gives a warning.

        Examples
        --------
        >>> from prcomp_py import datasets, prcomp
        >>> fit = prcomp(datasets.load("USArrests"), scale=True)
        >>> fit.align({"PC2": {"Murder": 0.42, "Rape": -0.17}}).rotation["PC2"].round(2).tolist()
        [0.42, 0.19, -0.87, -0.17]
        """
        return self._with_signs(aligning_signs(self.as_components(), reference))

    def _with_signs(self, signs: Floats) -> Self:
        directions, scores = self._components_in(0), self._components_in(1)
        if scores is not None:
            scores = (
                scores.map_partitions(_signed, signs) if is_dask(scores) else _signed(scores, signs)
            )
        changes = {name: _copied(getattr(self, name)) for name in ("sdev", "center", "scale")}
        changes |= {self._FIELDS[0]: _signed(directions, signs), self._FIELDS[1]: scores}
        return replace(self, **changes)


def _copied(field: Any) -> Any:
    if isinstance(field, pd.Series):
        return labelled_vector(as_floats(field).copy(), field.index, field.name)
    return copy(field)


def _signed(table: pd.DataFrame, signs: Floats) -> pd.DataFrame:
    if (spare := len(table.columns) - len(signs)) != 0:
        # One of the two tables has been cut.
        signs = np.append(signs, [1.0] * spare)[: len(table.columns)]
    return labelled(table.to_numpy(dtype=float) * signs, table.index, table.columns)
