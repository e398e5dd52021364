"""`numpy.testing`'s assertions, which download the arrays that they compare."""

from typing import Any

import numpy.testing

from gpula._files import downloading


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    found = getattr(numpy.testing, name)
    is_comparison = name.startswith("assert") and not name.endswith(("raises", "regex", "warns"))
    return downloading(found) if is_comparison else found
