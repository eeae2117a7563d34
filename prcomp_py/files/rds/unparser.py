"""Objects to bytes, with rdata's writer for the plain parts."""

from typing import Any

import numpy as np
from rdata.parser import RExtraInfo, RObjectType, RVersions
from rdata.unparser import UnparserXDR  # type: ignore[attr-defined]

from prcomp_py.files.rds.objects import (
    HAS_ATTRIBUTES,
    HAS_TAG,
    IS_OBJECT,
    IS_UTF8,
    REAL_NA,
    Bracket,
    Language,
    Symbol,
    Value,
    Vector,
)
from prcomp_py.files.rds.strings import packed

#: Format 2, which every R since 2.3 reads.
_VERSIONS = RVersions(format=2, serialized=0x30603, minimum=0x20300)
_BLOCK_CELLS = 2**17


class Writer(UnparserXDR):
    """Adds long calls, raw vectors, and speed on large vectors."""

    def save(self, value: Value) -> None:
        """Write what one ``saveRDS`` would."""
        self.unparse_magic()
        self.unparse_header(_VERSIONS, RExtraInfo())
        self._write(value)

    def _write(self, value: Value) -> None:
        match value:
            case Vector():
                self._vector(value)
            case Language():
                self._language(value)
            case Symbol(""):
                self._begin("MISSINGARG")
            case Symbol(name):
                self._begin("SYM")
                self._begin("CHAR", IS_UTF8)
                self.unparse_string(name.replace("\0", "").encode(errors="replace"))
            case _:
                self._begin("NILVALUE")

    def _begin(self, kind: str, flags: int = 0) -> None:
        self.unparse_int(RObjectType[kind].value | flags)

    def _cell(self, tag: str, kind: str = "LIST") -> None:
        self._begin(kind, HAS_TAG * bool(tag))
        if tag:
            self._write(Symbol(tag))

    def _vector(self, vector: Vector) -> None:
        values, attributes = vector.values, vector.attributes
        flags = HAS_ATTRIBUTES * bool(attributes) | IS_OBJECT * ("class" in attributes)
        self._begin(vector.kind, flags)
        self.unparse_int(values.size if isinstance(values, np.ndarray) else len(values))
        if vector.kind == "VEC":
            for element in values:
                self._write(element)
        elif vector.kind == "STR":
            self.file.write(packed(values))
        else:
            self._numbers(values)
        for name, attribute in attributes.items():
            self._cell(name)
            self._write(attribute)
        if attributes:
            self._write(None)

    def _numbers(self, values: Any) -> None:
        """Column by column, in blocks, so that a large matrix is never copied whole."""
        flags: Any = ["external_loop", "buffered", "zerosize_ok"]
        for block in np.nditer(values, flags, order="F", buffersize=_BLOCK_CELLS):
            cells = np.array(block, values.dtype.newbyteorder(">"))
            if values.dtype.kind == "f":
                cells[np.isnan(cells)] = REAL_NA
            self.file.write(cells.tobytes())

    def _language(self, call: Language) -> None:
        previous: Value | Bracket = None
        for position, (value, keyword) in enumerate(call.tokens):
            if position and value is not Bracket.CLOSE:
                self._cell(keyword, "LANG" if previous is Bracket.OPEN else "LIST")
            if value is not Bracket.OPEN:
                self._write(None if value is Bracket.CLOSE else value)
            previous = value
