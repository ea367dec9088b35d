"""The built-in wheat model as a crop engine. Importing this does not load numba."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..errors import DataError
from .engine import BUILTIN_LABEL, Simulator
from .outputs import DAILY
from .parameters import PARAMETERS, Parameter
from .seasons import Seasons

MAX_DAILY_VALUES = 150_000_000


def check_daily_size(runs: int, outputs: int, days: int) -> None:
    """Refuses daily output that would not fit in memory. `days` is the length of the longest season."""
    if runs * outputs * days > MAX_DAILY_VALUES:
        raise DataError(
            f"Daily output of {runs:,} seasons is more than {MAX_DAILY_VALUES:,} values. Ask for harvest output only "
            f"(--no-daily, or under Expert settings), or run at most {MAX_DAILY_VALUES // (outputs * days):,} seasons."
        )


@dataclass(frozen=True)
class BuiltinEngine:
    label: str = BUILTIN_LABEL
    daily_outputs: Sequence[str] = DAILY

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        return PARAMETERS

    def prepare(self, seasons: Seasons) -> Simulator:
        from .wheat.simulator import WheatSimulator

        return WheatSimulator(seasons)
