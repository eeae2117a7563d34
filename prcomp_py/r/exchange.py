"""The folder through which numbers and text pass to R and back, with every bit kept."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from prcomp_py.arrays import Floats


@dataclass(frozen=True)
class Exchange:
    """One file for each field, in the form that ``fit.R`` describes."""

    folder: Path

    def send_numbers(self, name: str, values: Any) -> None:
        """A number, a vector, or a matrix column by column; nothing for ``None``."""
        if values is not None:
            np.asarray(values, "<f8").ravel("F").tofile(self.folder / f"{name}.numbers")

    def send_texts(self, name: str, texts: Iterable[str]) -> None:
        ended = "".join(text.replace("\0", "?") + "\0" for text in texts)
        (self.folder / f"{name}.texts").write_bytes(ended.encode(errors="replace"))

    def numbers(self, name: str) -> Floats | None:
        path = self.folder / f"{name}.numbers"
        if not path.exists():
            return None
        values: Floats = np.fromfile(path, "<f8")
        # R's NA can be a signalling NaN, of which NumPy would warn.
        values[np.isnan(values)] = np.nan
        return values

    def texts(self, name: str) -> list[str] | None:
        path = self.folder / f"{name}.texts"
        return (
            path.read_bytes().decode(errors="replace").split("\0")[:-1] if path.exists() else None
        )
