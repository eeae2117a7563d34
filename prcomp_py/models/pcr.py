"""Principal components regression: least squares on the leading components."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from prcomp_py.arrays import Floats, Positions
from prcomp_py.engine.standardise import SAFE_SIZES
from prcomp_py.errors import counted, quoted
from prcomp_py.inputs.arguments import count, flag
from prcomp_py.inputs.convert import as_table
from prcomp_py.inputs.formula.design import build_regression
from prcomp_py.inputs.selection import apply_na_action, subset_positions
from prcomp_py.inputs.spelling import checked_spelling
from prcomp_py.inputs.table import Dropped
from prcomp_py.interpretation.precision import require_variance
from prcomp_py.models.finite import finite_values
from prcomp_py.models.fitting import Wording, formula_frame
from prcomp_py.models.pcr_validation import cross_validate, folds_of
from prcomp_py.models.prcomp import Prcomp, prcomp


@dataclass(frozen=True, eq=False, repr=False)
class Pcr:
    """The result of ``pcr``.

    Attributes
    ----------
    ncomp
        The number of components used.
    coefficients
        The intercept and the slopes on the original variables, in their own units.
    fitted_values, residuals
        For the fitted rows, with NaN for rows that ``na_action="exclude"`` left out.
    ols
        The statsmodels result of the regression on the components.
    components
        The ``prcomp`` fit of the predictors.
    cv
        The root mean square error of prediction (``rmsep``) for each number of components;
        ``None`` if ``ncomp`` was given.
    """

    formula: str
    ncomp: int
    coefficients: "pd.Series[float]"
    fitted_values: "pd.Series[float]"
    residuals: "pd.Series[float]"
    ols: Any
    components: Prcomp
    cv: pd.DataFrame | None

    @checked_spelling
    def predict(self, newdata: Any = None) -> "pd.Series[float]":
        """The response predicted from raw new rows, or with no argument the fitted values."""
        if newdata is None:
            return self.fitted_values.copy()
        scores, params = self.components.predict(newdata), self.ols.params.to_numpy()
        predicted = params[0] + scores.to_numpy() @ params[1:]
        return pd.Series(predicted, scores.index, name=self.fitted_values.name)

    def summary(self) -> Any:
        """The statsmodels summary of the regression on the components."""
        return self.ols.summary()

    def __repr__(self) -> str:
        share = self.components.as_components().shares[: self.ncomp].sum()
        chosen = "" if self.cv is None else ", chosen by cross-validation"
        return (
            f"Principal components regression: {self.formula}\n"
            f"{counted(self.ncomp, 'component')} on {counted(int(self.ols.nobs), 'row')}{chosen}\n"
            f"Variance explained: {share:.1%} of the predictors, {self.ols.rsquared:.1%} of "
            f"{self.fitted_values.name}\n\nCoefficients:\n{self.coefficients.to_string(max_rows=60)}"
        )


@checked_spelling
def pcr(
    formula: str,
    data: Any,
    ncomp: int | None = None,
    scale: bool = False,
    *,
    subset: Any = None,
    na_action: str | None = None,
    folds: Any = 10,
    seed: int = 0,
) -> Pcr:
    """Regress a response on the leading principal components of its predictors.

    Parameters
    ----------
    formula
        Such as ``"mpg ~ ."``.
    data
        The table in which the formula's names are looked up.
    ncomp
        The number of components. By default, the one with the least cross-validated error.
    scale
        Whether to divide each predictor by its standard deviation.
    subset, na_action
        As in ``prcomp``.
    folds
        For cross-validation, the number of random groups of rows, or each row's group.
    seed
        The same seed gives the same groups.

    Examples
    --------
    >>> from prcomp_py import datasets
    >>> fit = pcr("mpg ~ wt + hp + disp", datasets.load("mtcars"), ncomp=1, scale=True)
    >>> fit.predict({"wt": [3.0], "hp": [120], "disp": [200]}).round(2).tolist()
    [21.76]
    """
    if not isinstance(formula, str):
        raise TypeError(f'formula must be text such as "y ~ .", not a {type(formula).__name__}')
    scale = flag(scale, "scale")
    design, predictors, response = build_regression(formula, formula_frame(data, "data"))
    values, kept, dropped = _complete_rows(predictors, response, subset, na_action)
    x = pd.DataFrame(values[:, :-1], response.index[kept], predictors.columns, copy=False)
    y = pd.Series(values[:, -1], x.index, name=response.name)
    if y.min() == y.max():
        raise ValueError(f"nothing varies in the response, {quoted(y.name)}")

    cv = None
    if ncomp is None:
        groups = folds_of(folds, response.index, kept, seed)
        ncomp, cv = cross_validate(x, values[:, -1], groups, scale)
    ncomp = count(ncomp, "ncomp", most=min(len(x) - 1, x.shape[1]))
    components = replace(prcomp(x, scale=scale, rank=ncomp), design=design)
    view = components.as_components()
    require_variance(view, ncomp)
    if not SAFE_SIZES[0] < view.sdev[0] < SAFE_SIZES[1]:
        raise ValueError("the predictors are too large or too small to square: use scale=True")

    ols = _least_squares(y, view.require_scores())
    params = ols.params.to_numpy()
    slopes = view.rotation.to_numpy() @ params[1:] / view.scale
    coefficients = pd.Series(
        np.append(params[0] - slopes @ view.center, slopes), x.columns.insert(0, "(Intercept)")
    )
    fitted, residuals = (_padded(part, response, dropped) for part in (ols.fittedvalues, ols.resid))
    return Pcr(formula, ncomp, coefficients, fitted, residuals, ols, components, cv)


def _complete_rows(
    predictors: pd.DataFrame, response: "pd.Series[float]", subset: Any, na_action: str | None
) -> tuple[Floats, Positions, Dropped | None]:
    """The rows to fit, with the response last; their places in the data; and those dropped."""
    table = as_table(pd.concat([predictors, response], axis=1))
    kept = np.arange(len(response)) if subset is None else subset_positions(table.index, subset)
    _, dropped = apply_na_action(table.take(kept), na_action, is_formula=True)
    if dropped:
        kept = np.delete(kept, dropped.positions)
    if len(kept) < 2:
        raise ValueError(f"a regression needs at least 2 complete rows, not {len(kept)}")
    wording = Wording("missing values in object") if na_action == "fail" else Wording()
    return finite_values(table.take(kept), wording), kept, dropped


def _least_squares(y: "pd.Series[float]", scores: pd.DataFrame) -> Any:
    from statsmodels.regression.linear_model import OLS

    values = np.column_stack([np.ones(len(y)), scores.to_numpy()])
    regressors = pd.DataFrame(values, y.index, ["const", *scores.columns], copy=False)
    model = OLS(y, regressors, hasconst=True)
    # The columns are orthogonal, so their rank is known; a guess at it would depend on the units.
    model.df_model, model.df_resid = scores.shape[1], len(y) - regressors.shape[1]
    return model.fit(method="qr")


def _padded(
    values: "pd.Series[float]", response: "pd.Series[float]", dropped: Dropped | None
) -> "pd.Series[float]":
    """Named after the response, with NaN in the places of excluded rows."""
    if dropped and dropped.is_excluded:
        places = np.delete(np.arange(len(values) + len(dropped.labels)), dropped.positions)
        order = np.argsort(np.concatenate([places, dropped.positions]))
        values = pd.concat([values, pd.Series(np.nan, dropped.labels)]).iloc[order]
    return values.rename(str(response.name))
