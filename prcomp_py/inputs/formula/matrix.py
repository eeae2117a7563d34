"""The model matrix: one column for each term, or several where ``poly`` makes several."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from prcomp_py.arrays import Floats
from prcomp_py.inputs.formula.columns import numeric_columns
from prcomp_py.inputs.formula.evaluator import Evaluator
from prcomp_py.inputs.formula.plan import Plan
from prcomp_py.inputs.formula.syntax import FormulaError, Name, deparse
from prcomp_py.inputs.formula.terms import MOST_TERMS, Variable, too_large


def model_matrix(
    plan: Plan, data: pd.DataFrame, constants: dict[str, list[float]], *, is_fitting: bool
) -> pd.DataFrame:
    """The terms' values on every row. When fitting, ``constants`` is filled in."""
    evaluator = _evaluator(data, plan.needed, constants, is_fitting)
    plain = [_column_of(term) for term in plan.terms]
    if tuple(plain) == plan.needed:
        return pd.DataFrame(evaluator.table.T, data.index, list(plan.needed), copy=False)

    variables = dict.fromkeys(variable for term in plan.terms for variable in term)
    made = {variable: _named_rows(variable, evaluator.variable(variable)) for variable in variables}
    widths = [math.prod(len(made[variable]) for variable in term) for term in plan.terms]
    if sum(widths) > MOST_TERMS + len(plan.mentioned):
        raise too_large(plan.terms[widths.index(max(widths))][0].at)

    values = np.empty((sum(widths), len(data)))
    names: list[str] = []
    labels: list[str] = []
    with np.errstate(all="ignore"):
        for term, column in zip(plan.terms, plain, strict=True):
            # In R, the first variable's columns vary fastest.
            for backwards in product(*(made[variable] for variable in reversed(term))):
                texts, rows = zip(*reversed(backwards), strict=True)
                values[len(names)] = math.prod(rows[1:], start=rows[0])
                names.append(":".join(texts))
                labels.append(names[-1] if column is None else column)
    # A column keeps its own label, unless only backticks tell it from a computed term.
    is_clear = len(set(labels)) == len(labels)
    return pd.DataFrame(values.T, data.index, labels if is_clear else names, copy=False)


def response_values(plan: Plan, data: pd.DataFrame) -> "pd.Series[float]":
    """The left-hand side's value on every row."""
    if plan.response is None:
        raise FormulaError('the formula needs a response, as in "y ~ a + b"', 0)
    values = _evaluator(data, plan.response_needs, {}, True).variable(plan.response)
    if len(values) > 1:
        raise FormulaError("the response must be one column", plan.response.at)
    name = plan.response.text if isinstance(plan.response, Name) else deparse(plan.response)
    return pd.Series(values[0], data.index, name=name, copy=True)


def _evaluator(
    data: pd.DataFrame, needed: Sequence[str], constants: dict[str, list[float]], is_fitting: bool
) -> Evaluator:
    rows = {name: row for row, name in enumerate(needed)}
    return Evaluator(numeric_columns(data, needed), rows, constants, is_fitting)


def _column_of(term: tuple[Variable, ...]) -> str | None:
    return term[0].text if len(term) == 1 and isinstance(term[0], Name) else None


def _named_rows(variable: Variable, values: Floats) -> list[tuple[str, Floats]]:
    text = deparse(variable)
    if len(values) == 1:
        return [(text, values[0])]
    return [(f"{text}{number}", row) for number, row in enumerate(values, start=1)]
