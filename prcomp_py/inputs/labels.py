"""Row and column labels, as R would see them."""

import pandas as pd


def is_automatic(labels: pd.Index) -> bool:
    """Whether the labels only count the positions, from 0 as pandas does or from 1 as R does."""
    if isinstance(labels, pd.RangeIndex):
        return labels.step == 1 and labels.start in (0, 1)
    return False


def as_text(labels: pd.Index) -> list[str]:
    """One string for each label; the levels of a MultiIndex are joined by dots."""
    if isinstance(labels, pd.MultiIndex):
        return [".".join(map(str, levels)) for levels in labels]
    return [text if isinstance(text, str) else "<NA>" for text in labels.astype(str).tolist()]
