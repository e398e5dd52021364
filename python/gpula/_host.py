"""What the core, which never prints, asks of Python."""

import inspect
import sys
import warnings


def warn(message: str, category: type[Warning] = RuntimeWarning) -> None:
    """Warns from the user's line, however deep inside gpula the cause lies."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "gpula":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def show_progress(task: str, fraction: float) -> None:
    if sys.stderr.isatty() or "ipykernel" in sys.modules:
        bar = "#" * round(30 * fraction)
        end = "\n" if fraction >= 1 else ""
        print(f"\r{task} [{bar:30}] {fraction:4.0%}", end=end, file=sys.stderr, flush=True)
