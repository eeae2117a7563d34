"""R's ``prcomp`` for Python: the same numbers, signs, printed text and plots."""

import lazy_loader

# The public names are listed once, in __init__.pyi, and each is imported when first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
