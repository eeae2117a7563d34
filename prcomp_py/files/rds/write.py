"""Saving a fit for R, or for later."""

import gzip
import os
from pathlib import Path

from prcomp_py.extras import require
from prcomp_py.files.atomic import replacing
from prcomp_py.files.rds.appendix import appendix_of
from prcomp_py.files.rds.to_r import r_object
from prcomp_py.inputs.convert import is_dask
from prcomp_py.models.prcomp import Prcomp
from prcomp_py.models.princomp import Princomp

#: Deflating takes most of the time and saves little on doubles, so larger fits are only framed.
_MOST_DEFLATED_CELLS = 50_000


def write_rds(fit: Prcomp | Princomp, path: str | os.PathLike[str]) -> None:
    """Save a fit as the object that R would have made, for ``readRDS`` or ``read_rds``.

    R's ``print``, ``summary``, ``predict`` and ``biplot`` run on it, and ``read_rds`` gives back
    the whole fit, with its formula and the types of its labels. It needs the ``rds`` extra.

    Parameters
    ----------
    fit
        The result of ``prcomp``, ``princomp`` or ``prcomp_irlba``. Lazy scores are computed.
    path
        The file, which is written whole or not at all.

    Examples
    --------
    >>> import tempfile
    >>> from prcomp_py import datasets, prcomp, read_rds
    >>> fit = prcomp(datasets.load("USArrests"), scale=True)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_rds(fit, f"{folder}/fit.rds")
    ...     read_rds(f"{folder}/fit.rds").x.equals(fit.x)
    True
    """
    if not isinstance(fit, Prcomp | Princomp):
        raise TypeError(
            f"write_rds(fit, path) saves a prcomp or princomp fit, not a {type(fit).__name__}. "
            "To save a table, use export()"
        )
    if Path(path).suffix.lower() in (".rdata", ".rda"):
        raise ValueError(f"R's load() would not open {path}: end the name in .rds, for readRDS()")
    require("rdata", "rds")
    from prcomp_py.files.rds.unparser import Writer

    with replacing(path) as draft:
        scores = fit._scores.compute() if is_dask(fit._scores) else fit._scores
        saved = r_object(fit, scores)
        cells = fit._directions.size + (0 if scores is None else scores.size)
        level = 1 if cells <= _MOST_DEFLATED_CELLS else 0
        with draft.open("wb") as file, gzip.GzipFile("", "wb", level, file, mtime=0) as stream:
            writer = Writer(stream)
            writer.save(saved)
            writer.save(appendix_of(fit, scores, saved))
