"""Optional dependencies, imported at the point of use."""

from importlib import import_module
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Import ``module``, or say which extra installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"this feature needs {module}: install the '{extra}' extra, by running "
            f'pip install ".[{extra}]" in a clone of prcomp_py'
        ) from error
