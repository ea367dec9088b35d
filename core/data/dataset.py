"""The regional data that every analysis starts from."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Self

import pandas as pd

from ..text import counted
from .checks import checked
from .contents import KEYS, MANAGEMENT, PARENT, PLACE, YIELD, Contents, period_days
from .tables import key
from .terms import Terms

if TYPE_CHECKING:
    import geopandas

__all__ = ["KEYS", "MANAGEMENT", "YIELD", "Dataset"]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Dataset(Contents):
    """Checked tables of yields, regions, weather and series. `Contents` describes each field.

    Make one with `Dataset.from_frames` or `load_dataset`, and change it with `dataclasses.replace`. Whichever way it
    is made, a fault is put right where that is certain, and is otherwise refused with a `DataError`.
    """

    def __post_init__(self) -> None:
        for name, value in checked(self).items():
            object.__setattr__(self, name, value)

    @classmethod
    def of(cls, contents: Contents) -> Self:
        return cls(**{part.name: getattr(contents, part.name) for part in fields(contents)})

    @classmethod
    def from_frames(
        cls,
        yields: pd.DataFrame,
        *,
        weather: pd.DataFrame | None = None,
        series: pd.DataFrame | None = None,
        regions: pd.DataFrame | None = None,
        apsim: pd.DataFrame | None = None,
        crop: str | None = None,
        name: str = "Dataset",
        unit: str | None = None,
        region_word: str | None = None,
        known_ahead: Iterable[str] = (),
        credit: str = "",
        keep_doubtful: bool = False,
    ) -> Self:
        """A dataset from tables in memory, which are read exactly as files are, and never changed.

        Keys may be columns or levels of the index; codes may be integers, and dates text.

        Parameters:
            yields: `region`, `year` (of harvest), `yield_t_ha` or a yield in another unit, and any yearly columns.
            weather: `region`, `date`, `tmin_c`, `tmax_c`, `rain_mm`, `radiation_mj_m2`; by day, dekad or month.
            series: `region`, `date` (the last day that the value draws on) and a column for each variable.
            regions: `region`, and any of `name`, `lat`, `lon` and fixed columns; or a GeoDataFrame in any CRS.
            apsim: `region`, `year`, `date` and daily simulator output, `yield_kg_ha` among it.
            crop: its name in any language. By default what the yields say, or else wheat.
            unit: the unit of yield that you think in, which is also that of a yield column that names none.
            region_word: what one region is called, such as "state".
            known_ahead: the yearly columns that are known from sowing on. A forecast uses no others.
            keep_doubtful: whether to keep impossible yields, and zeros with no harvested area.

        >>> rows = pd.DataFrame({"region": 7, "year": range(2020, 2024), "yield": [61, 58, 66, 63]})
        >>> Dataset.from_frames(rows, crop="barley", unit="dt/ha").yields["yield_t_ha"].tolist()
        [6.1, 5.8, 6.6, 6.3]
        """
        from .about import About
        from .atlas.locate import with_places
        from .frames import read_frames

        about = About(
            name=name,
            credit=credit,
            crop=crop,
            unit=unit,
            region_word=region_word,
            known_ahead=(known_ahead,) if isinstance(known_ahead, str) else tuple(known_ahead),
            keep_doubtful=keep_doubtful,
        )
        frames = {"yields": yields, "regions": regions, "weather": weather, "series": series, "apsim": apsim}
        return with_places(cls.of(read_frames(frames, about)))

    def __repr__(self) -> str:
        years = self.yields["year"]
        parts = ("weather", "monthly_weather", "series", "shapes", "apsim")
        held = "".join(f", {part}" for part in parts if getattr(self, part) is not None)
        unused = f"; {counted(len(self.left_out), 'row')} left out (see .left_out)" if len(self.left_out) else ""
        extent = (
            f"{counted(len(self.observed), 'yield')} of {self.crop} in {counted(len(self.regions), self.region_word)}"
        )
        return f"<Dataset {self.name!r}: {extent}, {years.min()} to {years.max()}{held}{unused}>"

    @cached_property
    def observed(self) -> pd.DataFrame:
        """The rows that have a yield."""
        return self.yields.dropna(subset=YIELD).reset_index(drop=True)

    @property
    def boundaries(self) -> "geopandas.GeoDataFrame | None":
        """The regions that have a polygon, with their columns, in longitude and latitude."""
        if self.shapes is None:
            return None
        import geopandas

        drawn = self.regions[self.regions["region"].isin(self.shapes.index)].reset_index(drop=True)
        return geopandas.GeoDataFrame(drawn, geometry=self.shapes[drawn["region"]].to_numpy(), crs="EPSG:4326")

    @property
    def parents(self) -> pd.Series | None:
        """The province or state of each region, indexed by region and NaN where unknown; None if none is known."""
        if PARENT not in self.regions or self.regions[PARENT].isna().all():
            return None
        return self.regions.set_index("region")[PARENT]

    @property
    def terms(self) -> Terms:
        return Terms(self.crop, self.region_word, self.unit)

    @property
    def any_weather(self) -> pd.DataFrame | None:
        """The daily weather, or else the monthly."""
        return self.weather if self.weather is not None else self.monthly_weather

    @cached_property
    def weather_months(self) -> list[int]:
        """The months of the year, from 1, that the weather ever holds."""
        weather = self.any_weather
        return [] if weather is None else sorted(set(pd.DatetimeIndex(weather["date"].unique()).month))

    @property
    def has_places(self) -> bool:
        return bool(self.regions[PLACE].notna().all(axis=1).any())

    @property
    def yearly_columns(self) -> list[str]:
        """The columns of `yields` beside its keys and the yield."""
        return list(self.yields.columns.drop([*KEYS, YIELD]))

    def described(
        self, *, name: str | None = None, known_ahead: Iterable[str] = (), region_word: str | None = None
    ) -> Self:
        """A copy with another name or word for a region, or with further columns that are known from sowing on."""
        columns = [known_ahead] if isinstance(known_ahead, str) else list(known_ahead)
        if not (name or columns or region_word):
            return self
        known = (*self.known_ahead, *(column if column in self.yields else key(column) for column in columns))
        name = " ".join((name or "").split()) or self.name
        return replace(self, name=name, known_ahead=known, region_word=region_word or self.region_word)

    def with_yields(self, year: int, t_ha: float) -> Self:
        """A copy in which every yield of one year is replaced."""
        yields = self.yields.assign(**{YIELD: self.yields[YIELD].mask(self.yields["year"] == year, t_ha)})
        return replace(self, yields=yields)

    def until(self, day: date) -> Self:
        """A copy with only the weather and series that were known at the end of a day. A month counts once over."""
        last = pd.Timestamp(day)
        weather, periods, series = self.weather, self.monthly_weather, self.series
        if weather is not None:
            is_known = weather["date"] <= last
            weather = weather if is_known.all() else weather[is_known]
        if periods is not None:
            periods = periods[periods["date"] + pd.to_timedelta(period_days(periods) - 1, unit="D") <= last]
        if series is not None:
            series = series[series["date"] <= last]
        return replace(self, weather=weather, monthly_weather=periods, series=series)
