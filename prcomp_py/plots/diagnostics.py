"""Pictures of what ``choose_components``, ``pcr``, ``supplementary`` and ``bootstrap`` return."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from prcomp_py.analysis.eigenvalues import broken_stick
from prcomp_py.arrays import Floats, Positions
from prcomp_py.data.arguments import choice, component_position, count
from prcomp_py.data.labels import Labels, as_text
from prcomp_py.data.spelling import checked_spelling
from prcomp_py.errors import listed, warn
from prcomp_py.plots.arrows import selection_note, strongest
from prcomp_py.plots.canvas import (
    add_keys,
    add_legend,
    open_frame,
    picture,
    round_ticks,
    set_titles,
)
from prcomp_py.plots.curves import VariableAxis
from prcomp_py.plots.layout import ColourBar, Legend, layout_of
from prcomp_py.plots.options import Palette, palette_colours
from prcomp_py.plots.plane import Choices, as_list
from prcomp_py.plots.style import (
    BLUE,
    PALE,
    VERMILION,
    Colour,
    as_typed,
    colour,
    folded,
    ink,
    names_height,
)

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

    from prcomp_py.analysis.bootstrap import Bootstrap
    from prcomp_py.analysis.choose import ComponentChoice
    from prcomp_py.analysis.pcr import Pcr
    from prcomp_py.analysis.supplementary import SupplementaryTables
    from prcomp_py.plots.canvas import Picture

_USUAL_NPCS, _USUAL_COLUMNS = 10, 8
_MOST_MARKED = 60
_MOST_NAMES, _MOST_COLUMNS = 200, 40
_CELL_INCHES = 0.68
#: R's significance codes.
_STARS = 0.05, 0.01, 0.001


@checked_spelling
def choiceplot(
    result: ComponentChoice,
    npcs: int | None = None,
    *,
    col: Any = BLUE,
    legend: Legend = "upper right",
    cex: float = 1,
    main: str | None = None,
    ax: Axes | None = None,
) -> Picture:
    """Draw the scree plot, with the lines that parallel analysis and the broken stick set.

    Each rule keeps the components that come before the first to fall below its line.

    Parameters
    ----------
    npcs
        How many components: by default 10, or as many as it takes to cross both lines.
    col
        The colour of the eigenvalues.
    legend, cex, main, ax
        As in ``scoreplot``.

    Examples
    --------
    >>> from prcomp_py import choose_components, datasets
    >>> ax = choose_components(datasets.load("mtcars"), scale=True).plot()
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['Eigenvalues', 'Parallel analysis keeps 2', 'Broken stick keeps 2']
    """
    eigenvalues, shuffled = result.evidence[["eigenvalue", "shuffled"]].to_numpy().T
    if not 0 < eigenvalues.sum() < np.inf:
        raise ValueError("the variances are too large or too small to draw: rescale the table")
    stick = broken_stick(len(eigenvalues)) * eigenvalues.sum()
    by_shuffles, by_stick = result.counts["parallel"], result.counts["broken_stick"]
    usual = max(_USUAL_NPCS, by_shuffles + 2, by_stick + 2)
    shown = min(count(usual if npcs is None else npcs, "npcs"), len(eigenvalues))
    numbers = np.arange(1, shown + 1)

    with picture(ax, 5.6, 3.8, legend=legend, cex=cex) as ax:
        lines = {"Eigenvalues": _draw_curve(ax, numbers, eigenvalues[:shown], colour(col))}
        for name, bars, shade, dashes in (
            (f"Parallel analysis keeps {by_shuffles}", shuffled, VERMILION, "--"),
            (f"Broken stick keeps {by_stick}", stick, ink(), ":"),
        ):
            (lines[name],) = ax.plot(numbers, bars[:shown], color=shade, ls=dashes, lw=1.3)
        ax.set_ylim(bottom=0)
        set_titles(ax, main, "Component", "Eigenvalue")
        add_legend(ax, list(lines.values()), list(lines))
    return ax


@checked_spelling
def validationplot(
    model: Pcr,
    *,
    col: Any = BLUE,
    legend: Legend = "upper right",
    cex: float = 1,
    main: str | None = None,
    ax: Axes | None = None,
) -> Picture:
    """Draw a regression's cross-validated error against its number of components.

    Parameters
    ----------
    model
        The result of ``pcr``, that was cross-validated. A ring marks the number that it chose.
    col
        The curve's colour.
    legend, cex, main, ax
        As in ``scoreplot``.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from prcomp_py import datasets, pcr, validationplot
    >>> validationplot(pcr("mpg ~ .", datasets.load("mtcars"), scale=True)).get_ylabel()
    'Cross-validated RMSEP of mpg'
    """
    from prcomp_py.analysis.pcr import Pcr

    if not isinstance(model, Pcr):
        raise TypeError(
            f"validationplot draws the result of pcr(), not a {type(model).__name__}. For a table "
            "with no response, use choose_components(x).plot()"
        )
    if model.cv is None:
        raise ValueError("the model has no cross-validation to draw: call pcr() without ncomp")
    errors = model.cv["rmsep"]

    with picture(ax, 5.2, 3.6, legend=legend, cex=cex) as ax:
        _draw_curve(ax, errors.index.to_numpy(), errors.to_numpy(), colour(col))
        ring = ax.plot(model.ncomp, errors[model.ncomp], "o", color=VERMILION, mfc="none", ms=10)
        ylab = f"Cross-validated RMSEP of {model.fitted_values.name}"
        set_titles(ax, main, "Number of components", ylab)
        add_legend(ax, ring, [f"Chosen: {model.ncomp}"])
    return ax


@checked_spelling
def supplementaryplot(
    result: SupplementaryTables,
    choices: Choices | None = None,
    *,
    top: int | None = None,
    legend: Legend = None,
    cex: float = 1,
    main: str | None = None,
    ax: Axes | None = None,
) -> Picture:
    """Draw a heat map of how strongly each column goes with each component.

    A numeric column shows its correlation, in blue or red. A categorical one shows its
    correlation ratio η, the root of ``eta2``, which has no sign and is grey. Stars mark p-values
    below 0.05, 0.01 and 0.001, with no allowance for the number of tests. On axes too narrow for
    the numbers, only the stars are written.

    Parameters
    ----------
    choices
        The components, by 1-based number or name; by default the first eight.
    top
        Draw only this many columns, the strongest. By default all of them up to 40, and past
        that 20.
    legend, cex, main, ax
        As in ``scoreplot``.

    Examples
    --------
    >>> from prcomp_py import datasets, prcomp
    >>> iris = datasets.load("iris")
    >>> ax = prcomp(iris.iloc[:, :3], scale=True).supplementary(iris.iloc[:, 3:]).plot(1)
    >>> [text.get_text() for text in ax.texts]
    ['0.92***', '0.95***']
    """
    numeric, categorical = result.numeric, result.categorical
    components = numeric.cor.columns
    positions = _chosen(components, components[:_USUAL_COLUMNS] if choices is None else choices)
    values = np.vstack([numeric.cor, np.sqrt(categorical.eta2)])[:, positions]
    p_values = np.vstack([numeric.p_value, categorical.p_value])[:, positions]
    every_name = as_text(numeric.cor.index) + as_text(categorical.eta2.index)
    shown = np.sort(_strongest_rows(values, top))
    values, p_values, names = values[shown], p_values[shown], [every_name[at] for at in shown]
    is_numeric = shown < len(numeric.cor)
    width = max(1.5, cex * _CELL_INCHES * len(positions))
    height = names_height(names, 0.16, least=0.8)

    with picture(ax, width, height, legend=legend, cex=cex) as ax:
        for rows, title, shades, least in (
            (is_numeric, "Correlation", "RdBu", -1),
            (~is_numeric, "Categories (η)", "Greys", 0),
        ):
            if rows.any():
                cells = np.where(rows[:, None], values, np.nan)
                image = ax.imshow(cells, shades, vmin=least, vmax=1, aspect="auto")
                image.set_interpolation("nearest")
                add_keys(ax, [ColourBar(image, title)])
        has_room = layout_of(ax).width >= 0.99 * width
        for (row, column), value in np.ndenumerate(values):
            number = f"{value:z.2f}".replace("-", "−") * has_room
            stars = "*" * sum(float(p_values[row, column]) < level for level in _STARS)
            text = "NA" if np.isnan(value) else number + stars
            shade = ink() if np.isnan(value) else "white" if abs(value) > 0.65 else "black"
            ax.text(column, row, text, color=shade, ha="center", va="center", fontsize="small")
        headings = as_text(components[positions])
        ax.set_xticks(range(len(headings)), headings, **as_typed(headings))
        _name_rows(ax, names)
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
        note = selection_note(len(shown), len(every_name), "column")
        set_titles(ax, main, f"* p < 0.05   ** p < 0.01   *** p < 0.001{note}", None)
    return ax


@checked_spelling
def bootstrapplot(
    result: Bootstrap,
    choices: Choices = 1,
    *,
    type: Literal["points", "lines"] = "points",
    top: int | None = None,
    palette: Palette | None = None,
    legend: Legend = None,
    cex: float = 1,
    main: str | None = None,
    ax: Axes | None = None,
) -> Picture:
    """Draw the loadings with their intervals.

    Parameters
    ----------
    choices
        One or more components, by 1-based number or name.
    type
        ``"points"``, sorted by the first component; or ``"lines"``, a curve in a band over the
        variables in their order, for a spectrum.
    top
        Draw points for only this many variables, those with the largest loadings. By default all
        of them up to 40, and past that 20.
    palette
        A colour for each component.
    legend, cex, main, ax
        As in ``scoreplot``.

    Examples
    --------
    >>> from prcomp_py import bootstrap, datasets
    >>> ax = bootstrap(datasets.load("USArrests"), scale=True).plot()
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['UrbanPop', 'Murder', 'Rape', 'Assault']
    """
    components = result.eigenvalues.index
    components = components[_chosen(components, choices)]
    tables = [pd.DataFrame(result.loadings.loc[name]) for name in components]
    if lost := [n for n, t in zip(components, tables, strict=True) if t["lower"].isna().all()]:
        warn(f"there are no intervals to draw for {listed(lost)}: see the result's notes")
    shades = palette_colours(palette, components)
    variables = Labels.of(tables[0].index.rename(None), "variable")
    if np.array_equal(variables.index, np.arange(len(variables))):
        variables = Labels.of(len(variables), "variable")
    names, note = variables.texts(), ""

    is_curve = choice(type, "type", ("points", "lines")) == "lines"
    if is_curve and top is not None:
        raise ValueError("top is for points: a curve shows every variable")
    if not is_curve:
        estimates = np.column_stack([table["estimate"] for table in tables])
        shown = _strongest_rows(estimates, top)
        shown = shown[np.argsort(-estimates[shown, 0], kind="stable")]
        tables, names = [table.iloc[shown] for table in tables], [names[at] for at in shown]
        note = selection_note(len(shown), len(variables))
    inches = (6.2, 3.2) if is_curve else (4.6, names_height(names, 0.08 * len(tables), least=2))
    which = f" on {components[0]}" if len(tables) == 1 else ""
    title = f"Loading{which}, with {100 * result.level:g}% interval{note}"

    with picture(ax, *inches, legend=legend, cex=cex) as ax:
        if is_curve:
            axis = VariableAxis(variables)
            handles = _draw_bands(ax, tables, names, shades, axis)
            set_titles(ax, main, axis.title, title)
        else:
            handles = _draw_intervals(ax, tables, names, shades)
            set_titles(ax, main, title, None)
        open_frame(ax)
        if len(handles) > 1:
            add_legend(ax, handles, as_text(components))
    return ax


def _draw_intervals(
    ax: Axes, tables: list[pd.DataFrame], names: list[str], shades: list[Colour]
) -> list[Artist]:
    handles: list[Artist] = []
    offsets = np.linspace(-0.45, 0.45, len(tables) + 2)[1:-1]
    for table, shade, offset, marker in zip(tables, shades, offsets, cycle("os^Dv"), strict=False):
        rows = np.arange(len(table)) + offset
        ax.hlines(rows, table["lower"], table["upper"], color=shade, linewidth=1.4)
        handles += ax.plot(table["estimate"], rows, marker, color=shade, markersize=5)
    ax.axvline(0, color=ink(), linewidth=0.8, zorder=0.7)
    ax.grid(axis="y", color=PALE, linewidth=0.4)
    ax.set_axisbelow(True)
    round_ticks(ax.xaxis)
    _name_rows(ax, names)
    return handles


def _draw_bands(
    ax: Axes, tables: list[pd.DataFrame], names: list[str], shades: list[Colour], axis: VariableAxis
) -> list[Artist]:
    handles: list[Artist] = []
    for table, shade in zip(tables, shades, strict=True):
        estimate, lower, upper = table[["estimate", "lower", "upper"]].to_numpy()[axis.order].T
        ax.fill_between(axis.across, lower, upper, color=shade, alpha=0.25, lw=0)
        handles += ax.plot(axis.across, estimate, color=shade, linewidth=1.2)
    axis.mark(ax, names)
    return handles


def _draw_curve(ax: Axes, counts: Any, values: Floats, shade: Colour) -> Line2D:
    """Values against a number of components."""
    open_frame(ax)
    round_ticks(ax.xaxis, integer=True)
    round_ticks(ax.yaxis)
    marker = "o" if len(values) <= _MOST_MARKED else ""
    return ax.plot(counts, values, color=shade, linewidth=1.3, marker=marker, markersize=4.5)[0]


def _chosen(components: pd.Index, choices: Choices) -> list[int]:
    positions = [component_position(one, components) for one in as_list(choices)]
    if not 1 <= len(positions) <= _MOST_COLUMNS:
        raise ValueError(f"choices must list 1 to {_MOST_COLUMNS} components, not {len(positions)}")
    return positions


def _strongest_rows(values: Floats, top: int | None) -> Positions:
    shown = strongest(np.nan_to_num(np.abs(values)).max(axis=1), top)
    if len(shown) > _MOST_NAMES:
        raise ValueError(f"top must be at most {_MOST_NAMES} for the names to be read, not {top}")
    return shown


def _name_rows(ax: Axes, names: list[str]) -> None:
    ax.set_yticks(range(len(names)), [folded(name) for name in names], **as_typed(names))
    ax.set_ylim(len(names) - 0.5, -0.5)
