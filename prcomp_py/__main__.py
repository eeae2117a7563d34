"""``python -m prcomp_py`` is the ``prcomp`` command."""

import sys

from prcomp_py.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
