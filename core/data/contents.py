"""The tables and facts that make up a dataset, under the names of the public contract."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from ..runs.fingerprint import Fingerprinted

KEYS = ["region", "year"]
PLACE = ["lat", "lon"]
PARENT = "parent"
YIELD = "yield_t_ha"
SEASON_DATES = ("sowing_date", "harvest_date")
MANAGEMENT = (*SEASON_DATES, "nitrogen_kg_ha", "irrigated_share")
WEATHER = ("tmin_c", "tmax_c", "rain_mm")
RADIATION = "radiation_mj_m2"
DAILY_WEATHER = [*WEATHER, RADIATION]
DAY = "datetime64[us]"
LEFT_OUT = ["file", "row", "reason"]
LEDGER = {"file": "str", "column": "str", "rows": "int64", "fate": "str"}
FILLED_DAYS = {"region": "str", "first": DAY, "last": DAY}

Harvest = Literal["", "first", "second", "open"]


def no_ledger() -> pd.DataFrame:
    return pd.DataFrame({name: pd.array([], dtype) for name, dtype in LEDGER.items()})


@dataclass(frozen=True, eq=False, kw_only=True)
class Contents(Fingerprinted):
    """What the readers gather, file by file. `Dataset` is the same, checked. `region` is text in every table."""

    name: str = "Dataset"
    id: str = field(default="", compare=False)
    """Stays the same when the dataset is edited, so that choices made for it can be found again."""
    yields: pd.DataFrame
    """`region`, `year`, `yield_t_ha` and yearly columns; one row for a region and year, sorted by both.
    A row with no yield is there to be forecast."""
    regions: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["region"]))
    """One row for each region in `yields`: `region`, a unique `name`, `lat`, `lon` (NaN if unknown), fixed columns.
    It may have `parent`, the name of the province or state that the region lies in, which is never a feature."""
    weather: pd.DataFrame | None = None
    """`region`, `date`, `tmin_c`, `tmax_c`, `rain_mm` and perhaps `radiation_mj_m2`, sorted by region and date.
    What the record does not hold is NaN throughout. A mean temperature alone stands for both minimum and maximum.
    A long table is kept compact, as `compact.py` describes."""
    monthly_weather: pd.DataFrame | None = None
    """The same columns with one row a month, dated its first day: mean temperatures and the month's total rain.
    Shorter periods, such as dekads, have their length in a column `days`."""
    filled_days: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=list(FILLED_DAYS)).astype(FILLED_DAYS)
    )
    """The short gaps in `weather` that were filled from the days on both sides, so from later ones too."""
    shapes: pd.Series | None = None
    """Shapely polygons in longitude and latitude, indexed by region. Some regions may have none."""
    apsim: pd.DataFrame | None = None
    """`region`, `year`, `date` and daily output of real APSIM, `yield_kg_ha` (dry) among it."""
    series: pd.DataFrame | None = None
    """`region`, `date` (the last day that the value draws on) and a column for each variable, such as `ndvi`."""
    crop: str = "wheat"
    """As `crops.crop_named` names it, such as "winter barley"."""
    crop_label: str = field(default="", compare=False)
    """The crop as the table of yields named it, such as "Durum wheat", by which an update finds it again."""
    region_word: str = "county"
    """What one region is called: county, state, département."""
    unit: str = "t/ha"
    """The unit of yield that the owner thinks in. The tables hold t/ha whatever this is."""
    known_ahead: tuple[str, ...] = ()
    """The yearly columns that the owner says are known from sowing on. All others are unknown until harvest."""
    switched_on: tuple[str, ...] = ()
    """The columns that the owner wants as features although they look like labels, or like the answer."""
    harvest: Harvest = field(default="", compare=False)
    """Which year of a season such as 2019/20 is its harvest, or "" if the files gave plain years. While it is "open"
    the second year stands, until coordinates tell the hemisphere."""
    weather_source: str = field(default="", compare=False)
    """The service that made the uploaded weather, where its files said so."""
    siblings: tuple[str, ...] = field(default=(), compare=False)
    """The folders of all the crops that were imported together, this one's among them. They lie side by side."""
    keep_doubtful: bool = False
    """Whether yields that are impossible for the crop are meant to stay."""
    simulated: str = ""
    """Where the yields are not real, the caveat to show beside every result."""
    credit: str = ""
    notes: tuple[str, ...] = ()
    """What the readers assumed, converted or filled."""
    left_out: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=LEFT_OUT))
    """Each row of the user's files that was not used, and why."""
    ledger: pd.DataFrame = field(default_factory=no_ledger, compare=False)
    """The `fate` of each `column` of each `file`, and of each number of its `rows`."""

    @cached_property
    def names(self) -> pd.Series:
        """Each region's name, indexed by region."""
        return self.regions.set_index("region")["name"]


def day_numbers(dates: pd.Series | pd.DatetimeIndex | np.ndarray | date) -> np.ndarray:
    """Days since 1 January 1970."""
    return np.asarray(dates, "datetime64[D]").astype(np.int64)


def period_days(periods: pd.DataFrame) -> np.ndarray:
    """How many days each row of `monthly_weather` covers."""
    return (periods["days"] if "days" in periods else periods["date"].dt.days_in_month).to_numpy(int)


def distinct_names(names: pd.Series) -> pd.Series:
    """Names indexed by region, with the code in place of a missing name, and after a name that two regions share."""
    codes = names.index.to_series()
    given = names.astype("str").fillna(codes)
    return given.mask(given.duplicated(keep=False), given + " (" + codes + ")")
