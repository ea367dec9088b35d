"""The offline example: two measured wheat seasons."""

from dataclasses import replace
from functools import cache

from ..crop.seasons import Seasons, load_seasons
from ..runs.folders import ASSETS

FOLDER = ASSETS / "trial"


@cache
def example_trial() -> Seasons:
    """Its notes give the credit, and what had to be assumed."""
    seasons = load_seasons(FOLDER)
    assumptions = (FOLDER / "NOTICE").read_text("utf-8").splitlines()
    return replace(seasons, name="Two measured trials", notes=(*assumptions, *seasons.notes))
