"""Principal components from a covariance matrix, when there are no rows to reduce."""

import sys

import numpy as np

from prcomp_py.arrays import Floats
from prcomp_py.engine.decompose import Decomposition
from prcomp_py.engine.standardise import Recipe, check_moments, moments_of


class IndefiniteError(ValueError):
    """No data can have this covariance matrix; the arguments are a negative eigenpair."""


def decompose_covariance(matrix: Floats, center: Floats, as_correlations: bool) -> Decomposition:
    """The roots of the eigenvalues, largest first, and the eigenvectors with R's signs."""
    recipe = Recipe(scale=as_correlations)
    moments = moments_of(np.zeros(len(matrix)), np.sqrt(np.diagonal(matrix)), recipe)
    check_moments(moments, recipe)
    values, vectors = eigen_like_r(matrix / moments.scale / moments.scale[:, None])
    rounding = max(9, len(matrix)) * sys.float_info.epsilon * values[0]
    if values[-1] < -rounding:
        raise IndefiniteError(values[-1], vectors[:, -1])
    sdev = np.sqrt(np.maximum(values, 0.0))
    return Decomposition(0, sdev, vectors, moments._replace(center=center))


def eigen_like_r(matrix: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues, largest first, and vectors, from the LAPACK routine that R uses."""
    from scipy.linalg import lapack

    work, integer_work, _ = lapack.dsyevr_lwork(len(matrix), lower=1)
    values, vectors, _, _, failure = lapack.dsyevr(
        matrix, lower=1, lwork=int(work), liwork=integer_work
    )
    if failure:
        raise np.linalg.LinAlgError(f"error code {failure} from Lapack routine 'dsyevr'")
    return values[::-1], vectors[:, ::-1]
