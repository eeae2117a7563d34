"""R's character vectors in bulk, since one string at a time is too slow for a million labels."""

import codecs
import struct
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from prcomp_py.files.rds.objects import IS_LATIN1, IS_UTF8, DamagedError

#: In a file, each string's bytes follow a word of flags and its length, which is -1 for NA.
_HEADER = 8
_STRING_TYPE = 9


def packed(texts: pa.Array) -> pa.Buffer:
    """The elements of a character vector, as they stand in a file."""
    cells, size = texts.cast(pa.large_binary()), len(texts)
    headers = np.empty((size, 2), ">i4")
    headers[:, 0] = _STRING_TYPE | IS_UTF8
    headers[:, 1] = pc.binary_length(cells).fill_null(-1).to_numpy()
    prefixes = _pieces(headers.tobytes(), np.arange(size + 1) * _HEADER)
    nothing = pa.scalar(b"", pa.large_binary())
    joined = pc.binary_join_element_wise(prefixes, cells.fill_null(nothing), nothing)
    return joined.buffers()[2][: pc.sum(pc.binary_length(joined), min_count=0).as_py()]


def unpacked(data: bytes, most: int, native: str) -> tuple[pa.Array, int]:
    """The whole strings at the start of ``data``, up to ``most``, and the bytes that they take."""
    length_at, starts, at = struct.Struct(">4xi").unpack_from, [], 0
    try:
        for _ in range(most):
            (length,) = length_at(data, at)
            starts.append(at)
            at += _HEADER + length if length > 0 else _HEADER
    except struct.error:
        pass
    if at > len(data):
        at = starts.pop()
    places = np.array(starts, np.int64)
    headers = np.frombuffer(data, np.uint8)[places[:, None] + np.arange(_HEADER)]
    flags, lengths = headers.view(">i4").T
    edges = np.append(np.column_stack([places, places + _HEADER]), at)
    cells = _pieces(data, edges).take(pa.array(np.arange(1, len(edges), 2), mask=lengths < 0))
    return decoded(cells, flags, native), at


def decoded(cells: pa.Array, flags: NDArray[Any], native: str) -> pa.Array:
    """Text from bytes, each string in the encoding that its flags or else the file declare."""
    if (flags & 0xFF != _STRING_TYPE).any():
        raise DamagedError("a character vector holds something other than text")
    if native == "utf-8" and not (flags & IS_LATIN1).any():
        try:
            return cells.cast(pa.large_string())
        except pa.ArrowInvalid:
            pass
    encodings = np.select([flags & IS_UTF8 > 0, flags & IS_LATIN1 > 0], ["utf-8", "cp1252"], native)
    texts = [
        None if cell is None else cell.decode(encoding, "backslashreplace")
        for cell, encoding in zip(cells.to_pylist(), encodings.tolist(), strict=True)
    ]
    return pa.array(texts, pa.large_string())


def native_encoding(declared: str | None) -> str:
    """Python's name for a file's encoding. In the C locale, R passes UTF-8 through unmarked."""
    try:
        name = codecs.lookup(declared or "ascii").name
    except LookupError:
        return "utf-8"
    return "utf-8" if name == "ascii" else name


def _pieces(data: bytes, edges: NDArray[Any]) -> pa.Array:
    buffers = [None, pa.py_buffer(edges.astype(np.int64)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_binary(), len(edges) - 1, buffers)
