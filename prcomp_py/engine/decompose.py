"""The principal components of a table, by the cheapest route that keeps R's accuracy and signs."""

from contextlib import AbstractContextManager
from math import sqrt
from typing import NamedTuple

import numpy as np

from prcomp_py.arrays import Floats
from prcomp_py.engine.close_calls import (
    centred_wide_svd,
    signed_like,
    standardised_as_in_r,
    tall_guide,
    wide_pivots,
)
from prcomp_py.engine.gram_signs import tall_signs, wide_signs
from prcomp_py.engine.lapack import MIXED_THREADED_SIZE
from prcomp_py.engine.memory import require_memory
from prcomp_py.engine.project import SUBTRACTION_LIMIT, Projection, require_room_for_scores
from prcomp_py.engine.reduce import Gram, gram_of, stack_of
from prcomp_py.engine.rows import SMALL_CELLS, Rows, Source
from prcomp_py.engine.signs import RULES
from prcomp_py.engine.signs.eras import ERAS, Era
from prcomp_py.engine.signs.qr_iteration import compresses
from prcomp_py.engine.standardise import (
    Moments,
    Recipe,
    check_moments,
    column_norms,
    moments_of,
    norm,
    root_mean_squares,
)
from prcomp_py.engine.svd import are_few, householder, needs_scipy, signed_svd
from prcomp_py.engine.threads import turn_at_blas
from prcomp_py.engine.tridiagonal import leading_from_gram
from prcomp_py.engine.wide import Transposed

#: Reducing pays once the rows are this many times the columns, or the columns the rows...
_TALL, _WIDE = 2, 4
#: ...and the table has this many cells.
DIRECT_CELLS = 10_000


class Request(NamedTuple):
    """What to compute, with ``rank``, ``tol`` and ``signs`` as in ``prcomp``."""

    recipe: Recipe
    rank: int | None = None
    tol: float | None = None
    signs: str = "r"
    #: Whether the caller goes on to the scores, so that too many are refused before the work.
    retx: bool = False

    @property
    def era(self) -> Era | None:
        """The LAPACK whose signs are wanted, if any."""
        return ERAS.get(self.signs)


class Decomposition(NamedTuple):
    """All the standard deviations, and the components that were kept."""

    height: int
    sdev: Floats
    rotation: Floats
    moments: Moments
    #: The scores, and each row's distance from their space, where the route yields them anyway.
    scores_and_residual: tuple[Floats, Floats] | None = None

    def flipped(self, signs: Floats) -> "Decomposition":
        """With each kept component multiplied by its sign."""
        scores_and_residual = self.scores_and_residual and (
            self.scores_and_residual[0] * signs,
            self.scores_and_residual[1],
        )
        return self._replace(
            rotation=self.rotation * signs, scores_and_residual=scores_and_residual
        )

    def projection(self) -> Projection:
        return Projection(self.moments.center, self.moments.scale, self.rotation)


def fewest_tall_rows(width: int) -> int:
    """From this height on, a table is reduced by rows, and needn't be in memory."""
    return max(_TALL * width + 1, DIRECT_CELLS // width)


def is_tall(source: Source) -> bool:
    """A source that isn't a ``Rows`` must have at least ``fewest_tall_rows``."""
    return not isinstance(source, Rows) or source.height >= fewest_tall_rows(source.width)


def require_room_for_tall(source: Source, request: Request) -> None:
    """Raise before the first pass unless the work and its result fit in memory."""
    _require_memory(source, 16 * source.width**2)
    if request.retx and request.tol is None and isinstance(source, Rows):
        require_room_for_scores(source.height, min(source.width, request.rank or source.width))


def decompose(source: Source, request: Request, gram: Gram | None = None) -> Decomposition:
    """Decompose a table. If it is tall, its ``gram`` may be known already."""
    if not isinstance(source, Rows):
        found = _tall(source, request, gram)
    elif source.height * source.width < SMALL_CELLS:
        found = _direct(source, request)
    elif is_tall(source):
        with _turn_to_reduce(source.width, request):
            found = _tall(source, request, gram)
    elif source.width >= max(fewest_tall_rows(source.height), _WIDE * source.height):
        with _turn_to_reduce(source.height, request):
            found = _wide(source, request)
    else:
        with turn_at_blas(min(source.height, source.width)):
            found = _near_square(source, request)
    rule = RULES.get(request.signs)
    return found.flipped(rule(found.rotation)) if rule else found


def _turn_to_reduce(size: int, request: Request) -> AbstractContextManager[int]:
    """A table is reduced by NumPy, and its triangle may go on to SciPy."""
    is_mixed = size < MIXED_THREADED_SIZE and needs_scipy(size, request.era, request.rank)
    return turn_at_blas(0 if is_mixed else size)


def _near_square(table: Rows, request: Request) -> Decomposition:
    size = min(table.height, table.width)
    if (cells := table.height * table.width) > DIRECT_CELLS:
        _require_memory(table, 6 * cells + 5 * size**2)
    found = None
    if _wants_few(size, request) and size == table.width:
        found = _tall_from_gram(table, gram_of(table, request.recipe.center), request)
    elif _wants_few(size, request) and compresses(table.height, table.width):
        transpose = Transposed(table, request.recipe)
        found = _wide_from_gram(transpose, gram_of(transpose, center=False), request)
    return found or _direct(table, request)


def _wants_few(size: int, request: Request) -> bool:
    return are_few(request.rank or size, size)


def _tall_from_gram(source: Source, gram: Gram, request: Request) -> Decomposition | None:
    """A few of many components, if the Gram matrix is enough for their digits and signs."""
    if gram.is_cancelled:
        return None
    recipe, divisor = request.recipe, request.recipe.divisor(gram.height)
    spread = np.sqrt(np.diagonal(gram.products) / divisor) * gram.unit
    moments = check_moments(moments_of(gram.center, spread, recipe), recipe)
    # A reflection that starts on an all-zero column is not the same on Z as on its Gram matrix.
    if request.era and not spread.all():
        return None
    found = leading_from_gram(source, gram, moments.scale, request.rank or source.width)
    if found is None:
        return None
    with turn_at_blas():
        signs = tall_signs(found, gram, request.era) if request.era else 1.0
    if signs is None:
        return None
    sdev = found.values / sqrt(divisor)
    return Decomposition(gram.height, sdev, _kept(found.vectors * signs, sdev, request), moments)


def _wide_from_gram(transpose: Transposed, gram: Gram, request: Request) -> Decomposition | None:
    """The same for a wide table, whose Gram matrix gives the left vectors."""
    size, era = transpose.width, request.era
    found = leading_from_gram(transpose, gram, np.ones(size), request.rank or size)
    if found is None:
        return None
    values, pivot = found.values, None
    if era and request.recipe.center is True:
        pivot = wide_pivots(transpose, values[-1] * sqrt(size), norm(values), era)[0]
    signs = wide_signs(found, gram, era, pivot) if era else 1.0
    if signs is None:
        return None
    sdev = values / sqrt(request.recipe.divisor(size))
    left = _kept(found.vectors * signs, sdev, request)
    kept = values[: left.shape[1]]
    scores = left * kept
    # The Gram matrix's diagonal holds the rows' squared lengths, which saves a pass.
    whole = np.diagonal(gram.products)
    squares = whole - ((scores / gram.unit[:, None]) ** 2).sum(axis=1)
    is_accurate = (squares > SUBTRACTION_LIMIT * whole).all()
    scores_and_residual = (scores, np.sqrt(squares) * gram.unit) if is_accurate else None
    return Decomposition(
        size, sdev, transpose.right_vectors(left, kept), transpose.moments, scores_and_residual
    )


def _direct(table: Rows, request: Request) -> Decomposition:
    """R's own route: the SVD of the whole table."""
    recipe = request.recipe
    centred, moments = standardised_as_in_r(table.borrow(slice(None)), recipe)
    left, values, right = signed_svd(centred, request.era, request.rank)
    sdev = values / sqrt(recipe.divisor(table.height))
    rotation = _kept(right, sdev, request)
    return Decomposition(
        table.height, sdev, rotation, moments, _scores_and_residual(left, values, rotation)
    )


def _tall(source: Source, request: Request, gram: Gram | None) -> Decomposition:
    recipe = request.recipe
    if gram is None:
        require_room_for_tall(source, request)
        gram = gram_of(source, recipe.center)
    if _wants_few(source.width, request) and (found := _tall_from_gram(source, gram, request)):
        return found
    stack = stack_of(source, gram)
    divisor = recipe.divisor(stack.height)
    spread = root_mean_squares(stack.rows, divisor)
    moments = check_moments(moments_of(stack.center, spread, recipe), recipe)
    triangle, weights = householder(stack.rows / moments.scale)
    _, values, right = signed_svd(triangle, request.era, request.rank)
    guide = tall_guide(source, stack, triangle, weights, recipe) if request.era else None
    if guide is not None:
        right = signed_like(right, signed_svd(guide, request.era, request.rank).right)
    sdev = values / sqrt(divisor)
    return Decomposition(stack.height, sdev, _kept(right, sdev, request), moments)


def _wide(table: Rows, request: Request) -> Decomposition:
    size = table.height
    _require_memory(table, 16 * size**2 + 2 * table.width * min(size, request.rank or size))
    transpose = Transposed(table, request.recipe)
    gram = gram_of(transpose, center=False)
    if _wants_few(size, request) and (found := _wide_from_gram(transpose, gram, request)):
        return found
    stack = stack_of(transpose, gram)
    triangle = householder(stack.rows)[0].T
    if request.era and request.recipe.center is True:
        left, values, _ = centred_wide_svd(
            transpose, triangle, request.recipe, request.era, request.rank
        )
    else:
        left, values, _ = signed_svd(triangle, request.era, request.rank)
    sdev = values / sqrt(request.recipe.divisor(size))
    kept = _kept(left, sdev, request)
    rotation = transpose.right_vectors(kept, values[: kept.shape[1]])
    return Decomposition(
        size, sdev, rotation, transpose.moments, _scores_and_residual(left, values, rotation)
    )


def _kept(vectors: Floats, sdev: Floats, request: Request) -> Floats:
    count = min(len(sdev), request.rank or len(sdev))
    if request.tol is not None:
        count = min(count, int(np.count_nonzero(sdev > request.tol * sdev[0])))
    if count == 0:
        raise ValueError("tol leaves no component, because every column is constant")
    return vectors if count == vectors.shape[1] else vectors[:, :count].copy()


def _scores_and_residual(
    left: Floats, values: Floats, rotation: Floats
) -> tuple[Floats, Floats] | None:
    count = rotation.shape[1]
    if left.shape[1] < len(values):
        return None
    if count == len(values):
        return np.multiply(left, values, out=left), np.zeros(len(left))
    return left[:, :count] * values[:count], column_norms((left[:, count:] * values[count:]).T)


def _require_memory(source: Source, cells: int) -> None:
    height = f"{source.height:,} rows and " if isinstance(source, Rows) else ""
    require_memory(
        cells,
        f"an exact fit of {height}{source.width:,} columns",
        "use prcomp_irlba for the leading components",
    )
