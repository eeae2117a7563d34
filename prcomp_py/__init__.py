"""R's ``prcomp`` for Python: the same numbers, signs, printed text and plots."""

from importlib import import_module
from typing import Any

from prcomp_py.errors import PrcompWarning

_HOMES = {
    "prcomp": "models.prcomp", "Prcomp": "models.prcomp",
    "princomp": "models.princomp", "Princomp": "models.princomp",
    "prcomp_irlba": "models.irlba",
    "summary": "models.generics", "predict": "models.generics", "loadings": "models.generics",
    "varimax": "models.rotations", "promax": "models.rotations",
    "choose_components": "models.choose", "impute": "models.impute", "pcr": "models.pcr",
    "biplot": "plots.biplot", "screeplot": "plots.screeplot", "scoreplot": "plots.scoreplot",
    "loadingplot": "plots.loadingplot", "circleplot": "plots.circleplot",
    "contribplot": "plots.contribplot", "axesplot": "plots.axesplot",
    "read_table": "files.read_table", "export": "files.export",
    "read_rds": "files.rds.read", "write_rds": "files.rds.write",
    "compare_with_r": "r.compare",
}
__all__ = ["PrcompWarning"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"prcomp_py.{_HOMES[name]}"), name)
