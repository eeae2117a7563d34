"""Finding R and running our program in it, always in a process of its own."""

import os
import shutil
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

from prcomp_py.r.exchange import Exchange

#: An rpy2 that has not reached our program by then is taken to be broken.
RPY2_START_SECONDS = 15.0

_PROGRAM = str(Path(__file__).with_name("fit.R"))
_THROUGH_RPY2 = """
import sys
from rpy2 import rinterface
rinterface.embedded.set_initoptions(("rpy2", "--vanilla", "--slave"))
rinterface.initr()
rinterface.baseenv["source"](sys.argv[1])
"""
_SHOWN_OF_LOG = 500


class RUnavailableError(OSError):
    """R is not installed, or does not run."""


def find_rscript(given: str | os.PathLike[str] | None) -> str:
    """The ``Rscript`` that was given, or else the one under ``R_HOME``, or else on ``PATH``."""
    if given is not None:
        if found := shutil.which(Path(given).expanduser()):
            return found
        raise RUnavailableError(
            f"rscript={str(given)!r} is not a program: give the path of Rscript"
        )
    if found := _in_r_home() or shutil.which("Rscript"):
        return found
    raise RUnavailableError(
        "R was not found: install it from https://cran.r-project.org and put Rscript on the PATH, "
        "or set R_HOME, or pass rscript='/path/to/Rscript'"
    )


def run_in_r(exchange: Exchange, rscript: str, may_use_rpy2: bool) -> str:
    """Have R answer the request, and return the way that worked: ``rpy2`` or ``Rscript``."""
    environment = os.environ | {"PRCOMP_EXCHANGE": str(exchange.folder)}
    if not (may_use_rpy2 and _in_r_home()):
        # It names some other R than the one that will run.
        environment.pop("R_HOME", None)
    if may_use_rpy2 and ("rpy2" in sys.modules or find_spec("rpy2")):
        _run(
            [sys.executable, "-P", "-c", _THROUGH_RPY2, _PROGRAM],
            exchange,
            environment,
            RPY2_START_SECONDS,
        )
        if exchange.texts("r_done"):
            return "rpy2"
    log = _run([rscript, "--vanilla", _PROGRAM], exchange, environment, float("inf"))
    if not exchange.texts("r_done"):
        raise RUnavailableError(f"{rscript} stopped without an answer: {log}")
    return "Rscript"


def _in_r_home() -> str | None:
    home = os.environ.get("R_HOME")
    return shutil.which("Rscript", path=Path(home, "bin")) if home else None


def _run(
    command: list[str], exchange: Exchange, environment: dict[str, str], patience: float
) -> str:
    """Run to the end, or for ``patience`` seconds if R never starts; return its last words."""
    log, deadline = exchange.folder / "log", time.monotonic() + patience
    with log.open("wb") as output:
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=environment
        )
    try:
        while child.poll() is None:
            if time.monotonic() > deadline and exchange.texts("started") is None:
                break
            time.sleep(0.005)
    finally:
        child.kill()
        child.wait()
    said = " ".join(log.read_text(errors="replace").split())
    return said[-_SHOWN_OF_LOG:] or f"exit status {child.returncode}"
