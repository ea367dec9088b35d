"""The garbage collector's settings for Tiller's own processes. A program that imports Tiller keeps its own."""

import atexit
import gc

NEW_OBJECTS_BETWEEN_PASSES = 100_000


def collect_less() -> None:
    """The scientific libraries make a million lasting objects. Going over them again and again slows every start."""
    gc.set_threshold(NEW_OBJECTS_BETWEEN_PASSES, 3, 3)
    atexit.register(gc.freeze)
