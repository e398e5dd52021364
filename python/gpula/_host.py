"""What the core, which never prints, asks of Python."""

import inspect
import sys
import warnings


def warn(message: str, category: type[Warning] = RuntimeWarning) -> None:
    """Warns from the user's line, however deep inside gpula or pandas the cause lies."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("gpula", "pandas"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


_tasks_with_bars: set[str] = set()


def show_progress(task: str, fraction: float) -> None:
    """A task whose first report is its last is only announced."""
    if not (sys.stderr and sys.stderr.isatty()) and "ipykernel" not in sys.modules:
        return
    line = f"\r{task} [{'#' * round(30 * fraction):30}] {fraction:4.0%}"
    if fraction < 1:
        _tasks_with_bars.add(task)
    elif task in _tasks_with_bars:
        _tasks_with_bars.discard(task)
        line += "\n"
    else:
        line = "\n" * bool(_tasks_with_bars) + f"{task}\n"
    print(line, end="", file=sys.stderr, flush=True)
