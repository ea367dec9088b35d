"""Roughly how long simulations take, to say so before they start."""

from ..crop.engine import APSIM_LABEL, Engine

APSIM_SECONDS_PER_SEASON = 0.27
BUILTIN_SECONDS_PER_SEASON = 0.00015
START_UP_SECONDS = 2


def duration(simulations: float, engine: Engine) -> str:
    each = APSIM_SECONDS_PER_SEASON if engine.label == APSIM_LABEL else BUILTIN_SECONDS_PER_SEASON
    seconds = START_UP_SECONDS + simulations * each
    size, unit = next(pair for pair in ((3600, "hours"), (60, "minutes"), (1, "seconds")) if seconds >= 2 * pair[0])
    return f"{seconds / size:,.0f} {unit}"
