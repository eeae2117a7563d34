"""The versions of R that live tests run."""

import os

import pytest


def rscript_of(version):
    if not (path := os.environ.get(f"PRCOMP_RSCRIPT_{version}")):
        pytest.skip(f"PRCOMP_RSCRIPT_{version} is not set")
    return path


every_r = pytest.mark.parametrize("version", ["45", "42", "36"])
