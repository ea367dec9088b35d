"""What a dataset's own weather tells about a few more days of it, which alone say little of their step and units."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from ..compact import ByRegion
from ..missing import are_weather_codes
from ..variables import describe
from .columns import WeatherColumn, converted, in_unit, is_unit
from .evidence import FAHRENHEIT, KELVIN, TEMPERATURES, TENTHS
from .record import MEAN

CELSIUS = "°C"
EXTREMES = ["tmin_c", "tmax_c"]
# How far the mean of some days may lie beyond the normals of the coldest and the warmest region.
WIDEST_ANOMALY_C = 10
LEAST_DAILY_RANGE_C = 2


@dataclass(frozen=True, eq=False)
class KnownWeather:
    period_days: float | None
    """The usual length of a row: 1 for daily weather, 10 for dekads, None for calendar months."""
    normals: pd.DataFrame
    """Mean temperatures in °C, by region and calendar month."""
    ledger: pd.DataFrame
    """The dataset's, which tells how columns of the same headings were read before."""
    lat: float

    @classmethod
    def of(cls, table: pd.DataFrame, is_daily: bool, ledger: pd.DataFrame, lat: float) -> Self:
        blocks = ByRegion(table).blocks()
        normals = pd.concat(rows.groupby(["region", rows["date"].dt.month])[EXTREMES].mean() for rows in blocks)
        normals[MEAN] = normals.mean(axis="columns")
        if is_daily:
            return cls(1, normals, ledger, lat)
        return cls(table["days"].median() if "days" in table else None, normals, ledger, lat)

    def units(
        self, columns: dict[str, WeatherColumn], written: pd.DataFrame, dates: pd.Series
    ) -> dict[str, WeatherColumn]:
        """The columns that name no unit, each in the one that it had before, or else the one that fits the normals."""
        bare = {variable: column for variable, column in columns.items() if not column.unit}
        heat = {variable: column for variable, column in bare.items() if variable in TEMPERATURES}
        as_before = self._as_before(bare)
        if set(heat) <= set(as_before) and self._fit({name: as_before[name] for name in heat}, written, dates):
            return as_before
        readings = [
            {variable: in_unit(column, variable, unit) for variable, column in heat.items()}
            for unit in (CELSIUS, FAHRENHEIT, KELVIN, TENTHS)
        ]
        fitting = [reading for reading in readings if self._fit(reading, written, dates)]
        return fitting[0] if len(fitting) == 1 else {}

    def _as_before(self, columns: dict[str, WeatherColumn]) -> dict[str, WeatherColumn]:
        found = {}
        for variable, column in columns.items():
            fates = self.ledger["fate"][self.ledger["column"] == column.heading]
            fates = fates[fates.str.startswith(f"used as {describe(variable).label.lower()}")]
            if len(fates):
                unit = fates.iloc[-1].partition(", converted from ")[2] or describe(variable).unit
                if is_unit(variable, unit):
                    found[variable] = in_unit(column, variable, unit)
        return found

    def _fit(self, columns: dict[str, WeatherColumn], written: pd.DataFrame, dates: pd.Series) -> bool:
        """Whether temperatures in these units are possible in the dataset's regions at that time of year."""
        means = {}
        for variable, column in columns.items():
            given = written[variable].mask(are_weather_codes(written[variable]))
            if column.said == TENTHS and (given.dropna() % 1 != 0).any():
                return False
            values = converted(given, variable, column)
            by_month = self.normals[variable].groupby("date")
            above = (values - dates.dt.month.map(by_month.max())).mean()
            below = (dates.dt.month.map(by_month.min()) - values).mean()
            if above > WIDEST_ANOMALY_C or below > WIDEST_ANOMALY_C:
                return False
            means[variable] = values.mean()
        has_range = self.normals["tmax_c"].gt(self.normals["tmin_c"]).any() and {"tmin_c", "tmax_c"} <= set(means)
        return not (has_range and means["tmax_c"] - means["tmin_c"] < LEAST_DAILY_RANGE_C)
