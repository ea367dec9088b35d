"""The built-in wheat model as a crop engine. Importing this does not load numba."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .engine import BUILTIN_LABEL, Simulator
from .outputs import DAILY
from .parameters import PARAMETERS, Parameter
from .seasons import Seasons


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
