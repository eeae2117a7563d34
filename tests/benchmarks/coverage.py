"""How often the bootstrap's 95% intervals cover the truth, by simulation.

python -m tests.benchmarks.coverage [samples] [kind ...]
"""

import sys
from itertools import product

import numpy as np

from tests.analysis.populations import DRAWS, coverage
from tests.benchmarks.timing import print_heading, print_row


def main(samples="2000", *kinds):
    print_heading("Scores", "Ratio", "Rows", "Too close", "Eigenvalues", "Proportions", "Loadings")
    for kind, ratio, n in product(kinds or DRAWS, (3, 6), (50, 100, 500)):
        both = [coverage(kind, n, scale, int(samples), 399, ratio) for scale in (False, True)]
        *parts, close = (100 * np.concatenate(part) for part in zip(*both, strict=True))
        ranges = (f"{part.min():.1f}–{part.max():.1f}" for part in parts)
        print_row(kind, ratio, n, f"{close.mean():.0f}", *ranges)


if __name__ == "__main__":
    main(*sys.argv[1:])
