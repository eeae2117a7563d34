"""Writing a file whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path, and move what is written there to `path` if all goes well.

    The temporary file has the name of `path`, so a writer can go by its suffix. A symbolic link
    is written through, and a file that is replaced keeps its permissions.
    """
    target = writable_target(path)
    # A folder beside the target is on the same file system, where a move is atomic.
    with tempfile.TemporaryDirectory(prefix=".prcomp-", dir=target.parent) as folder:
        draft = Path(folder, Path(path).name)
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def writable_target(path: str | os.PathLike[str]) -> Path:
    """The file that `path` leads to, or an error that says why it cannot be written."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    problem = f"cannot write {path}"
    if not target.parent.is_dir():
        raise FileNotFoundError(f"{problem}: the folder {target.parent} does not exist")
    if target.is_dir():
        raise IsADirectoryError(f"{problem}: it is a folder; give a file name")
    if target.exists() and not target.is_file():
        raise OSError(f"{problem}: it is a device or a pipe; give a file name")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(f"{problem}: the file is read-only")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"{problem}: the folder {target.parent} is read-only")
    return target
