"""How many ordinary new rows ``outliers`` flags: python -m tests.benchmarks.new_rows"""

from itertools import product

import numpy as np

from tests.analysis.populations import DRAWS, flagged
from tests.benchmarks.timing import print_heading, print_row

SHAPES = [(40, 400), (15, 1000), (64, 3000), (100, 100), (30, 8), (1000, 20)]
FITS = [{"scale": False}, {"scale": True}, {"scale": True, "rank": 5}]

if __name__ == "__main__":
    random = np.random.default_rng(77)
    print_heading("Data", "Not scaled", "Scaled", "Scaled, with `rank`")
    for kind in DRAWS:
        ranges = []
        for options in FITS:
            shares = [
                100 * np.mean([flagged(random, kind, *shape, k, **options) for _ in range(100)])
                for shape, k in product(SHAPES, (1, 3, 5))
            ]
            ranges.append(f"{min(shares):.1f}–{max(shares):.1f}")
        print_row(kind, *ranges)
