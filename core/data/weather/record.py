"""Checked weather, with an account of what was done to it."""

from dataclasses import dataclass, field
from typing import Self

import pandas as pd

from ...errors import DataError
from ..contents import FILLED_DAYS, LEFT_OUT, RADIATION, WEATHER, no_ledger
from ..variables import describe

MEAN = "tmean_c"
VARIABLES = (*WEATHER, RADIATION, MEAN)
GAP_FILLED = "a short gap filled (missing temperature and radiation interpolated, missing rain as none)"
REPAIR_COLUMNS = ["region", "first", "last", "days", "what"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Weather:
    name: str
    """The file or files that it came from."""
    table: pd.DataFrame
    """The region column if there is one, `date` and the variables, sorted. The days of a long gap have no row."""
    monthly: bool = False
    """Whether a row is a month or, where the table has a column `days`, a period of that many days."""
    is_fragment: bool = False
    """Whether it continues another record, so that its blanks and gaps are left for that one's days to settle."""
    source: str = ""
    """The service that made the file, where the file says."""
    station: str = ""
    constants: dict[str, float] = field(default_factory=dict)
    """What the file's header gives of `lat`, `lon`, `elevation_m`, `tav_c` and `amp_c`."""
    places: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["region", "lat", "lon"]))
    """Where each region's weather was taken, as far as the files say."""
    notes: tuple[str, ...] = ()
    repairs: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=REPAIR_COLUMNS))
    """Every run of days that was faulty or absent, and what became of it."""
    left_out: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=LEFT_OUT))

    ledger: pd.DataFrame = field(default_factory=no_ledger)
    file_rows: dict[str, int] = field(default_factory=dict)
    """How many of the file's rows are used for each of its places."""

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(column for column in VARIABLES if column in self.table)

    @property
    def filled_days(self) -> pd.DataFrame:
        gaps = self.repairs[self.repairs["what"] == GAP_FILLED]
        return gaps[list(FILLED_DAYS)].astype(FILLED_DAYS).drop_duplicates(ignore_index=True)

    def complete(self) -> Self:
        """This weather, if it has both temperatures and rain."""
        if lacking := [describe(column).label.lower() for column in WEATHER if column not in self.table]:
            raise DataError(
                f"{self.name}: Tiller recognises no {' and no '.join(lacking)}. This needs both temperatures and rain. "
                "Add what is lacking or, if a column holds it, say which (--column)."
            )
        return self

    def for_dataset(self) -> pd.DataFrame:
        """The table with the contract's three columns. A mean temperature alone stands for both extremes."""
        table, extremes = self.table, {"tmin_c", "tmax_c"} & set(self.variables)
        if MEAN in table and len(extremes) < 2:
            table = table.assign(tmin_c=table[MEAN], tmax_c=table[MEAN])
        elif len(extremes) == 1 or self.variables == (RADIATION,):
            self.complete()
        measured = table.columns.intersection(WEATHER)
        if any(table[column].hasnans for column in measured):
            table = table.dropna(subset=measured, ignore_index=True)
        return table.reindex(columns=["region", "date", *WEATHER, *table.columns.intersection([RADIATION, "days"])])
