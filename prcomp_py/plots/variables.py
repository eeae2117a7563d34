"""Pictures of the variables: loadings, the correlation circle and contributions."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from prcomp_py.analysis.principal import Principal
from prcomp_py.analysis.supplementary import SupplementaryTables
from prcomp_py.arrays import Floats, Positions
from prcomp_py.data.arguments import choice
from prcomp_py.data.labels import Labels, as_text
from prcomp_py.data.spelling import checked_spelling
from prcomp_py.errors import listed, warn
from prcomp_py.fit.fit import Fitted
from prcomp_py.plots.arrows import (
    ORIGIN,
    ExtraArrows,
    draw_arrows,
    draw_others,
    selection_note,
    strongest,
    supplementary_loadings,
)
from prcomp_py.plots.canvas import (
    add_keys,
    add_legend,
    open_frame,
    picture,
    round_ticks,
    set_titles,
)
from prcomp_py.plots.curves import VariableAxis
from prcomp_py.plots.ellipses import UNIT_CIRCLE
from prcomp_py.plots.fits import (
    AnyFit,
    Rotated,
    any_fit,
    correlations,
    row_measures,
    supplementary_of,
    unrotated_fit,
    variable_measures,
)
from prcomp_py.plots.layout import ColourBar, Legend
from prcomp_py.plots.options import (
    MEASURE_TITLES,
    Col,
    Look,
    Measure,
    Palette,
    Values,
    chosen_subset,
    gradient,
    look_of,
    one_colour,
    palette_colours,
)
from prcomp_py.plots.plane import Choices, Frame, axis_title, chosen, chosen_pair, mark_plane
from prcomp_py.plots.points import add_extras_legend, row_labels
from prcomp_py.plots.style import (
    GREY,
    MOST_TICK_NAMES,
    SAFE,
    VERMILION,
    Colour,
    as_typed,
    folded,
    ink,
    names_height,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap

    from prcomp_py.plots.canvas import Picture

_MOST_BARS = 500
_CELL_INCHES = 0.6
_LUMINANCE = np.array([0.299, 0.587, 0.114])
_DASHES = ("-", "--", ":", "-.")
_MOST_MARKED = 30


@checked_spelling
def loadingplot(
    fit: Fitted | Principal,
    choices: Choices = (1, 2),
    *,
    type: Literal["arrows", "bars", "lines"] | None = None,
    groups: Values | None = None,
    col: Col | None = None,
    palette: Palette | None = None,
    labels: bool | Values = True,
    subset: Values | None = None,
    top: int | None = None,
    supplementary: Any = None,
    legend: Legend = None,
    cex: float = 1,
    main: str | None = None,
    ax: Axes | None = None,
) -> Picture:
    """Draw the loadings as arrows, as sorted bars, or as curves over wavelength or time.

    Parameters
    ----------
    fit
        Any fit, or rotated components.
    choices
        Components by 1-based number or name: two for arrows, one for bars, any for lines.
    type
        By default ``"arrows"`` for two components and ``"bars"`` for one. ``"lines"`` draws a
        curve for each, over the variables' names if those are dates or numbers (``400``, ``X400``
        or ``400 nm``), and otherwise in the table's order.
    groups, col, palette, labels, subset, top, legend, cex, main, ax
        As in ``circleplot``. Curves take one ``col``, or a ``palette`` for the components.
    supplementary
        Other numeric columns of the fitted rows, as dashed arrows.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from prcomp_py import datasets, loadingplot, prcomp
    >>> ax = loadingplot(prcomp(datasets.load("supermarket")), 1)
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['b', 'a', 'c', 'd']
    """
    verified = any_fit(fit)
    positions = chosen(verified, choices)
    kind = _loading_type(type, len(positions))
    drawn = chosen_subset(verified.variables, subset)
    loadings = verified.rotation.to_numpy(np.float64)[drawn][:, positions]
    names = _names(verified.variables, drawn, labels)
    if supplementary is not None and (kind != "arrows" or isinstance(verified, Rotated)):
        raise ValueError(
            "supplementary goes with the arrows of an unrotated fit: pass it to circleplot instead"
        )

    if kind == "lines":
        if groups is not None or top is not None:
            raise ValueError("groups and top are for arrows or bars: curves take subset=")
        styles = _curve_styles(verified, positions, col, palette)
        with picture(ax, 6.2, 3.2, legend=legend, cex=cex) as ax:
            variables = verified.variables.take(drawn)
            _draw_curves(ax, verified, positions, variables, names, loadings, styles, main)
        return ax

    bars = _Bars(loadings[:, 0], names, "variable", top) if kind == "bars" else None
    look = look_of(
        verified.variables,
        groups=groups,
        col=col,
        palette=palette,
        measure=variable_measures(verified, positions),
        drawn=drawn[bars.shown] if bars else drawn,
        symbol="bar" if bars else "line",
    )
    if bars:
        with picture(ax, *bars.inches, legend=legend, cex=cex) as ax:
            bars.draw(ax, look, f"Loading on {axis_title(verified, *positions)}", main, cex)
        return ax

    extra = ExtraArrows.of(None, positions)
    if not isinstance(verified, Rotated):
        extra = supplementary_loadings(verified, _numeric(verified, supplementary), positions)
    frame = Frame(np.vstack([loadings, extra.tips, ORIGIN]), pad=0.18)
    with picture(ax, *frame.inches, legend=legend, cex=cex) as ax:
        frame.apply(ax)
        note = _draw_variables(ax, loadings, names, top, look, extra)
        mark_plane(ax, verified, positions, main, "Loading on ", note)
    return ax


@checked_spelling
def circleplot(
    fit: Fitted | Principal,
    choices: Choices = (1, 2),
    *,
    groups: Values | None = None,
    col: Col | None = None,
    palette: Palette | None = None,
    labels: bool | Values = True,
    subset: Values | None = None,
    top: int | None = None,
    supplementary: Any = None,
    legend: Legend = None,
    cex: float = 1,
    main: str | None = None,
    ax: Axes | None = None,
) -> Picture:
    """Draw each variable's correlations with two components, inside the unit circle.

    An arrow that reaches the circle is a variable that the two components describe fully. The
    arrows are correlations whether or not the fit was scaled. After an oblique rotation, whose
    components are correlated, they can pass the circle.

    Parameters
    ----------
    fit
        Any fit, or rotated components.
    choices
        The two components, by 1-based number or name.
    groups
        Each variable's group, shown by colour. A Series or dict is matched by name.
    col
        One colour, or one for each variable; or ``"cos2"``, ``"contrib"`` or a number for each
        variable, which get a colour bar.
    labels
        One label for each variable instead of its name, or ``False`` for none.
    subset
        Draw only these variables: their names, or a boolean mask.
    top
        Draw only this many variables, those with the longest arrows. By default all of them up to
        40; past that, 20 arrows and a dot for each other variable.
    supplementary
        Other columns of the fitted rows. The numeric ones are dashed arrows, named in italics.
    palette, legend, cex, main, ax
        As in ``scoreplot``.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from prcomp_py import circleplot, datasets, prcomp
    >>> ax = circleplot(prcomp(datasets.load("mtcars"), scale=True), top=3)
    >>> [text.get_text() for text in ax.texts]
    ['cyl', 'disp', 'hp']
    """
    verified = any_fit(fit)
    pair = chosen_pair(verified, choices)
    tips = correlations(verified)[:, pair]
    drawn = chosen_subset(verified.variables, subset)
    is_constant = np.isnan(tips[drawn]).any(axis=1)
    if is_constant.any():
        constant = verified.variables.take(drawn[is_constant]).texts()
        warn(f"a constant variable has no correlations: left out {listed(constant)}")
    drawn = drawn[~is_constant]
    look = look_of(
        verified.variables,
        groups=groups,
        col=col,
        palette=palette,
        measure=variable_measures(verified, pair),
        drawn=drawn,
        symbol="line",
    )
    names = _names(verified.variables, drawn, labels)
    tables = _numeric(verified, supplementary)
    extra = ExtraArrows.of(tables.numeric.cor if tables else None, pair)

    frame = Frame(UNIT_CIRCLE, pad=0.1)
    with picture(ax, *frame.inches, legend=legend, cex=cex) as ax:
        frame.apply(ax)
        ax.set(xticks=np.linspace(-1, 1, 5), yticks=np.linspace(-1, 1, 5))
        note = _draw_variables(ax, tips[drawn], names, top, look, extra)
        mark_plane(ax, verified, pair, main, "Correlation with ", note)
        ax.plot(*UNIT_CIRCLE.T, color=GREY, linewidth=0.8, zorder=0.7)
    return ax


@checked_spelling
def contribplot(
    fit: Fitted,
    choices: Choices = 1,
    *,
    of: Literal["variables", "individuals"] = "variables",
    measure: Measure = "contrib",
    type: Literal["bars", "heatmap"] = "bars",
    groups: Values | None = None,
    col: Col | None = None,
    palette: Palette | None = None,
    labels: bool | Values = True,
    subset: Values | None = None,
    top: int | None = None,
    legend: Legend = None,
    cex: float = 1,
    main: str | None = None,
    ax: Axes | None = None,
) -> Picture:
    """Draw the contributions or the cos2 of the variables or of the rows, as sorted bars.

    Parameters
    ----------
    fit
        Any fit.
    choices
        One or more components, by 1-based number or name. Their contributions are averaged,
        weighted by their variances, and their cos2 are summed.
    of
        ``"variables"``, or ``"individuals"`` for the rows.
    measure
        ``"contrib"``, in percent, with a line where all would be equal; or ``"cos2"``.
    type
        ``"heatmap"`` keeps the components apart, in a column each. Its colours are ``palette``.
    top
        Draw only this many of the longest bars. By default all of them up to 40, and past that 20.
    groups, col, palette, labels, subset, legend, cex, main, ax
        As in ``circleplot``, for the variables or the rows.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from prcomp_py import contribplot, datasets, prcomp
    >>> ax = contribplot(prcomp(datasets.load("USArrests"), scale=True))
    >>> [round(float(bar.get_width()), 1) for bar in ax.patches]
    [34.0, 29.5, 28.7, 7.7]
    """
    verified = unrotated_fit(fit)
    positions = sorted(set(chosen(verified, choices)))
    is_contrib = choice(measure, "measure", ("contrib", "cos2")) == "contrib"
    if choice(of, "of", ("variables", "individuals")) == "variables":
        side, measures = verified.variables, variable_measures
    else:
        side, measures = verified.place(components=max(positions) + 1).rows, row_measures
    measured = measures(verified, positions)
    values, drawn = measured(measure), chosen_subset(side, subset)
    if (is_undefined := np.isnan(values[drawn])).any():
        undefined = side.take(drawn[is_undefined]).texts()
        warn(f"a {side.noun} that is all at the centre has no cos2: left out {listed(undefined)}")
    drawn = drawn[~is_undefined]
    bars = _Bars(values[drawn], _names(side, drawn, labels), side.noun, top)
    drawn = drawn[bars.shown]

    if choice(type, "type", ("bars", "heatmap")) == "heatmap":
        if groups is not None or col is not None:
            raise ValueError("groups and col are for bars: a heat map takes palette=")
        cells = np.column_stack([measures(verified, [at])(measure)[drawn] for at in positions])
        shades = gradient("Blues" if palette is None else palette)
        width = np.clip(_CELL_INCHES * len(positions), 2, 8)
        with picture(ax, width, bars.inches[1], legend=legend, cex=cex) as ax:
            _draw_cells(ax, cells, as_text(verified.rotation.columns[positions]), shades, measure)
            bars.name_rows(ax, "Component", main, cex)
        return ax

    look = look_of(
        side, groups=groups, col=col, palette=palette, measure=measured, drawn=drawn, symbol="bar"
    )
    title = "Percent contribution to" if is_contrib else "cos² on"
    with picture(ax, *bars.inches, legend=legend, cex=cex) as ax:
        bars.draw(ax, look, f"{title} {axis_title(verified, *positions)}", main, cex)
        if is_contrib:
            equal = ax.axvline(100 / len(side), color=VERMILION, linestyle="--", linewidth=1.2)
            add_legend(ax, [equal], ["Average"])
    return ax


def _names(side: Labels, drawn: Positions, labels: bool | Values) -> list[str]:
    return row_labels(side, drawn, labels, "labels", len(drawn)) or [""] * len(drawn)


def _loading_type(given: str | None, count: int) -> str:
    usual = "bars" if count == 1 else "arrows"
    kind = choice(usual if given is None else given, "type", ("arrows", "bars", "lines"))
    if kind not in (usual, "lines") or (kind == "arrows" and count > 2):
        raise ValueError(
            f"length of choices must be 1 or 2 (1 for bars, 2 for arrows), not {count}; "
            'type="lines" takes any number'
        )
    return kind


def _numeric(fit: AnyFit, supplementary: Any) -> SupplementaryTables | None:
    if supplementary is None:
        return None
    tables = supplementary_of(fit, supplementary)
    if tables.numeric.cor.empty:
        raise ValueError(
            "supplementary has only categories, and a picture of variables shows numbers: draw "
            "categories with scoreplot or biplot"
        )
    return tables


def _draw_variables(
    ax: Axes, tips: Floats, names: list[str], top: int | None, look: Look, extra: ExtraArrows
) -> str:
    """Named arrows for the strongest variables, and by default dots for the rest; and a note."""
    from prcomp_py.plots.labels import LabelLayer

    shown = strongest(np.hypot(*tips.T), top)
    layer = LabelLayer(ax, backed=True)
    draw_arrows(ax, ORIGIN, tips[shown], look.colours[shown], layer)
    if top is None:
        draw_others(ax, tips, shown, look)
    layer.add(
        [names[at] for at in shown],
        tips[shown],
        ink(),
        tail=ORIGIN,
        fontsize="medium" if len(shown) <= 15 else "small",
        zorder=2.4,  # Under the arrows, which a backing must not hide.
    )
    extra.draw(ax, layer)
    add_keys(ax, look.keys)
    add_extras_legend(ax, [], extra.handles())
    return selection_note(len(shown), len(names))


class _Bars:
    """Horizontal bars, so that names read across, for the values that are farthest from zero."""

    def __init__(self, values: Floats, names: list[str], noun: str, top: int | None) -> None:
        shown = strongest(np.abs(values), top)
        if len(shown) > _MOST_BARS:
            raise ValueError(f"top must be at most {_MOST_BARS} for the bars to be read, not {top}")
        self.shown: Positions = shown[np.argsort(-values[shown], kind="stable")]
        self._values = values[self.shown]
        self._names = [folded(names[at]) for at in self.shown]
        self._note = selection_note(len(shown), len(values), noun)
        self.inches = 4.6, names_height([names[at] for at in shown], 0.07, least=2.0)

    def draw(self, ax: Axes, look: Look, xlab: str, main: str | None, cex: float) -> None:
        ax.barh(np.arange(len(self.shown)), self._values, height=0.72, color=look.colours)
        ax.set_ylim(len(self.shown) - 0.4, -0.6)
        ax.axvline(0, color=ink(), linewidth=0.8)
        round_ticks(ax.xaxis)
        self.name_rows(ax, xlab, main, cex)
        add_keys(ax, look.keys)

    def name_rows(self, ax: Axes, xlab: str, main: str | None, cex: float) -> None:
        ax.set_yticks(np.arange(len(self.shown)), self._names, **as_typed(self._names))
        size = float(ax.yaxis.get_major_ticks(1)[0].label1.get_fontsize())
        ax.tick_params(axis="y", length=0, labelsize=cex * size)
        open_frame(ax)
        ax.spines["left"].set_visible(False)
        set_titles(ax, main, xlab + self._note, None)


def _draw_cells(
    ax: Axes, cells: Floats, headings: list[str], shades: Colormap, measure: Measure
) -> None:
    """A heat map, with its numbers if there is room for them."""
    most = 1 if measure == "cos2" else None
    image = ax.imshow(cells, shades, vmin=0, vmax=most, aspect="auto", interpolation="nearest")
    step = math.ceil(len(headings) / MOST_TICK_NAMES)
    ax.set_xticks(range(0, len(headings), step), headings[::step])
    ax.spines["bottom"].set_visible(False)
    ax.tick_params(axis="x", length=0)
    add_keys(ax, [ColourBar(image, MEASURE_TITLES[measure])])
    if step == 1:
        # Among thousands of variables, even the largest contribution is a small one.
        largest = max(float(np.nanmax(cells, initial=0.0)), 1e-6)
        decimals = max(2 if measure == "cos2" else 1, 1 - math.floor(math.log10(largest)))
        is_dark = image.to_rgba(cells)[..., :3] @ _LUMINANCE < 0.5
        for (row, column), value in np.ndenumerate(cells):
            text = f"{value:.{decimals}f}"
            shade = "white" if is_dark[row, column] else "black"
            ax.text(column, row, text, color=shade, ha="center", va="center", fontsize="small")


def _curve_styles(
    fit: AnyFit, positions: list[int], col: Col | None, palette: Palette | None
) -> list[tuple[Colour, str]]:
    """A colour and dashes for each component, which tell them apart."""
    count = len(positions)
    if col is None:
        colours = palette_colours(palette, fit.rotation.columns[positions])
        run = len(SAFE) if palette is None else count
    elif palette is None and (shade := one_colour(col, 0)):
        colours, run = [shade] * count, 1
    else:
        raise ValueError("curves take one colour in col, or one for each component in palette")
    return [(one, _DASHES[at // run % len(_DASHES)]) for at, one in enumerate(colours)]


def _draw_curves(
    ax: Axes,
    fit: AnyFit,
    positions: list[int],
    variables: Labels,
    names: list[str],
    loadings: Floats,
    styles: list[tuple[Colour, str]],
    main: str | None,
) -> None:
    axis = VariableAxis(variables)
    marker = "o" if len(variables) <= _MOST_MARKED else ""
    curves = [
        ax.plot(axis.across, values, color=shade, ls=dashes, lw=1.3, marker=marker, ms=3.5)[0]
        for values, (shade, dashes) in zip(loadings[axis.order].T, styles, strict=True)
    ]
    axis.mark(ax, names, margin=0.03 if marker else 0)
    open_frame(ax)
    titles = [axis_title(fit, position) for position in positions]
    if len(titles) > 1:
        add_legend(ax, curves, titles)
    set_titles(ax, main, axis.title, "Loading" if len(titles) > 1 else f"Loading on {titles[0]}")
