"""The table of a crop bulletin, for each region and in total. It needs no refitting, so its choices apply at once."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat

from ..data.dataset import YIELD, Dataset
from ..data.terms import Terms
from ..errors import DataError
from ..runs.analysis import Options
from ..scoring.years import AVERAGE_YEARS
from ..text import capitalised, year_span
from . import ranges
from .issues import Issued
from .numbers import Numbers
from .outlook import Forecast
from .ranges import TOTAL, harvested_total, weighted_mean, weighted_means
from .skill import Skill

USUAL_THRESHOLD = 0.9
"""Of the five-year average."""
HIGHEST_T_HA = 250
SIMILAR_YEARS = 3
MAIN_DRIVERS = 6
ISSUED_DECIMALS = 3
RANGE = ["predicted", "lower", "upper"]
NO_PARENT = "Elsewhere"
# Each class of the map, up to a per cent change against the five-year average.
OUTLOOKS = {"Over 10% below": -10, "4 to 10% below": -4, "Within 4%": 4, "4 to 10% above": 10, "Over 10% above": np.inf}
CONCERN = tuple(OUTLOOKS)[:2]
LABELS = {
    "region": "Code", "predicted": "Forecast (t/ha)", "average_pct": "Against average (%)",
    "trend": "Trend (t/ha)", "threshold": "Threshold (t/ha)", "outlook": "Outlook against average",
    "area_ha": "Area (ha)", "production_t": "Production (t)", "production_lower_t": "Production, from (t)",
    "production_upper_t": "Production, to (t)", "change": "Since last forecast (t/ha)", "observed": "Harvested (t/ha)",
    "year": "Year", "tmean_c": "Temperature so far (°C)", "rain_mm": "Rain so far (mm)", "distance": "Distance",
    "trend_pct": "Against trend (%)", "label": "Model", "rmse": "RMSE (t/ha)", "bias": "Bias (t/ha)",
    "first_year": "From", "last_tested": "To", "total_rmse": "RMSE of the total (t/ha)",
    "total_years": "Years with a total", "weather_change": "Of that, from new weather (t/ha)",
    "other_change": "From everything else (t/ha)", "parent": "Part of", "day": "As of",
}  # fmt: skip


class BulletinSettings(Options):
    threshold_t_ha: float | None = Field(default=None, gt=0, le=HIGHEST_T_HA)
    """By default, 90% of each region's five-year average."""
    areas_ha: tuple[tuple[str, NonNegativeFloat], ...] = ()
    """Entered by region, in place of the latest known."""
    commentary: str = Field(default="", max_length=4000)
    other_agency: str = Field(default="", max_length=60)
    other_t_ha: float | None = Field(default=None, gt=0, le=HIGHEST_T_HA)
    """Another agency's figure for the same total."""


class Masthead(Options):
    """The head of a dataset's briefings, whichever the harvest."""

    title: str = Field(default="", max_length=120)


@dataclass(frozen=True, eq=False)
class Bulletin:
    dataset: Dataset
    """Read only for its map and credit and, in a replay, for how the harvest turned out."""
    forecast: Forecast
    settings: BulletinSettings = field(default_factory=BulletinSettings)
    earlier: tuple[Issued, ...] = ()
    """The issues of this harvest before this day, in order."""
    replay: Skill | None = None
    """Earlier seasons forecast again on this date, as `trust.replay_settings` asks."""
    masthead: Masthead = field(default_factory=Masthead)
    logo_png: bytes = b""
    reading: tuple[str, ...] = ()
    """The options with which a command read the dataset, for the briefing to repeat."""

    @property
    def previous(self) -> Issued | None:
        return self.earlier[-1] if self.earlier else None

    @property
    def names(self) -> pd.Series:
        return self.forecast.counties.set_index("region")["name"]

    @property
    def other_agency(self) -> str:
        return self.settings.other_agency.strip() or "Another agency"

    @property
    def exact(self) -> Numbers:
        return Numbers(self.terms)

    @property
    def in_own_unit(self) -> Numbers:
        return Numbers(self.terms, in_own_unit=True)

    @cached_property
    def rounded(self) -> Numbers:
        return Numbers.rounded(self.terms, self.total["lower"], self.total["upper"])

    @property
    def issued(self) -> Issued:
        """This bulletin as an issue."""
        return Issued(
            year=self.forecast.year,
            day=self.forecast.day,
            regions=self.counties["predicted"].to_dict(),
            **self.total[RANGE].astype(float).round(ISSUED_DECIMALS).to_dict(),
        )

    @property
    def terms(self) -> Terms:
        return self.forecast.terms

    @property
    def title(self) -> str:
        usual = f"{capitalised(self.terms.crop)} outlook {self.forecast.year}: {self.forecast.data_name}"
        return self.masthead.title.strip() or usual

    @cached_property
    def area_ha(self) -> pd.Series:
        areas = self.forecast.counties.set_index("region")["area_ha"]
        entered = pd.Series(dict(self.settings.areas_ha), dtype=float)
        unknown = entered.index.difference(areas.index)
        if len(unknown):
            raise DataError(
                f"An area is given for '{unknown[0]}', which is not among the {self.terms.regions} forecast."
            )
        return entered.reindex(areas.index).fillna(areas)

    @cached_property
    def weights(self) -> pd.Series:
        return ranges.area_weights(self.area_ha)

    @property
    def has_areas(self) -> bool:
        return bool(self.area_ha.sum() > 0)

    @property
    def area_share(self) -> float:
        """How much of all regions' latest known area the total covers."""
        return float(self.area_ha.sum() / (self.area_ha.sum() + self.forecast.other_area_ha))

    @cached_property
    def error_sd(self) -> float:
        return ranges.total_error_sd(self.forecast.errors, self.weights, self.forecast.settings.level)

    @property
    def weather_sd(self) -> float:
        """The spread that the weather still to come gives to the total, in t/ha."""
        return float(ranges.total_members(self.forecast.by_weather_year, self.weights).iloc[0].std(ddof=0))

    @cached_property
    def past(self) -> pd.DataFrame:
        """Observed yields, regions by years."""
        table = self.forecast.history.pivot(index="region", columns="year", values="observed")
        return table.reindex(self.weights.index)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The total, then each region."""
        name = "Total" if self.has_areas else f"Unweighted mean of the {self.terms.regions}"
        total = self._totals(pd.Series(TOTAL, self.weights.index)).assign(name=name)
        rows = self._compared(pd.concat([total, self._regions]))
        if self.previous is not None:
            rows = rows.join(self._changes(rows["predicted"], self.previous))
        if len(self._harvest):
            rows["observed"] = self._harvest.set_index("region")[YIELD]
            rows.loc[TOTAL, "observed"] = harvested_total(self._harvest, self.weights)
        if "parent" in self.forecast.counties:
            rows["parent"] = self.forecast.counties.set_index("region")["parent"]
        return rows.rename_axis("region").reset_index()

    @cached_property
    def subtotals(self) -> pd.DataFrame:
        """A row like the total's for each province, state or other `parent`. There is none unless they are several,
        and fewer than the regions."""
        parents = self.forecast.counties.set_index("region").reindex(columns=["parent"])["parent"]
        if not 1 < parents.nunique() < parents.count():
            return pd.DataFrame(columns=["name"])
        totals = self._totals(parents.fillna(NO_PARENT)[self.weights > 0])
        return self._compared(totals.assign(name=totals.index)).reset_index(drop=True)

    @cached_property
    def _harvest(self) -> pd.DataFrame:
        return self.dataset.observed[self.dataset.observed["year"] == self.forecast.year]

    @cached_property
    def _regions(self) -> pd.DataFrame:
        """What is known of each region before it is compared with anything."""
        rows = self.forecast.counties.set_index("region")[["name", *RANGE, "trend"]]
        rows["average"] = self.past.iloc[:, -AVERAGE_YEARS:].mean(axis=1)
        rows["last_year"] = self.past.iloc[:, -1]
        error_sd = self.forecast.counties["error_sd"].to_numpy()
        return self._with_chance(rows.assign(area_ha=self.area_ha), self.forecast.by_weather_year, error_sd)

    def _totals(self, groups: pd.Series) -> pd.DataFrame:
        """`_regions` for each group. Where some lack a past figure, it keeps the others' ratio to the forecast."""
        level, regions = self.forecast.settings.level, self._regions
        members = weighted_means(ranges.filled_members(self.forecast.by_weather_year), self.weights, groups)
        error_sd = ranges.group_error_sds(self.forecast.errors, self.weights, groups, level).to_numpy()
        rows = ranges.summarise(members, error_sd, level)
        for name in ("trend", "average", "last_year"):
            alike = weighted_means(regions[[name, "predicted"]].dropna(), self.weights, groups)
            rows[name] = rows["predicted"] * alike[name] / alike["predicted"].where(alike["predicted"] > 0)
        return self._with_chance(rows.assign(area_ha=self.area_ha.groupby(groups).sum()), members, error_sd)

    def _with_chance(self, rows: pd.DataFrame, members: pd.DataFrame, error_sd: np.ndarray) -> pd.DataFrame:
        rows = rows.assign(threshold=self.settings.threshold_t_ha or USUAL_THRESHOLD * rows["average"])
        return rows.assign(chance_pct=100 * ranges.chance_below(members, error_sd, rows["threshold"]))

    def _compared(self, known: pd.DataFrame) -> pd.DataFrame:
        rows = known[["name", *RANGE]].copy()
        for name in ("average", "last_year"):
            rows[name] = known[name]
            rows[f"{name}_pct"] = 100 * (known["predicted"] / known[name].where(known[name] > 0) - 1)
        rows = rows.join(known[["trend", "threshold", "chance_pct"]])
        classes = pd.cut(rows["average_pct"], [-np.inf, *OUTLOOKS.values()], labels=list(OUTLOOKS))
        rows["outlook"] = classes.astype("str")
        if self.has_areas:
            rows["area_ha"] = known["area_ha"]
            rows[["production_t", "production_lower_t", "production_upper_t"]] = rows[RANGE].mul(
                rows["area_ha"], axis=0
            )
        return rows

    def _changes(self, predicted: pd.Series, previous: Issued) -> pd.DataFrame:
        """The `change` since an issue and, if the forecast looked back to its day, the two parts of that."""
        changes = pd.DataFrame({"change": predicted - pd.Series({TOTAL: previous.predicted, **previous.regions})})
        counties = self.forecast.counties.set_index("region")
        if self.forecast.settings.since != previous.day or "weather_change" not in counties:
            return changes
        changes["weather_change"] = counties["weather_change"]
        changes.loc[TOTAL, "weather_change"] = weighted_mean(counties[["weather_change"]], self.weights).iloc[0]
        return changes.assign(other_change=changes["change"] - changes["weather_change"])

    @property
    def total(self) -> pd.Series:
        return self.rows.iloc[0]

    @property
    def counties(self) -> pd.DataFrame:
        return self.rows.iloc[1:].set_index("region")

    @cached_property
    def history(self) -> pd.DataFrame:
        """The total of each earlier `year` at today's areas: `observed` and `trend`."""
        table = self.forecast.history.pivot(index="region", columns="year")
        totals = {name: weighted_mean(table[name], self.weights) for name in ("observed", "trend")}
        return pd.DataFrame(totals).dropna().reset_index()

    @cached_property
    def drivers(self) -> pd.Series:
        """What each driver adds to the total, in t/ha, the largest effect first."""
        table = self.forecast.drivers.pivot(index="region", columns="driver", values="t_ha")
        return weighted_mean(table, self.weights).sort_values(key=abs, ascending=False)

    @property
    def main_drivers(self) -> pd.Series:
        """The largest of `drivers`, and the others as one."""
        if len(self.drivers) <= MAIN_DRIVERS + 1:
            return self.drivers
        return pd.concat([self.drivers[:MAIN_DRIVERS], pd.Series({"All else": self.drivers[MAIN_DRIVERS:].sum()})])

    @cached_property
    def similar(self) -> pd.DataFrame:
        """The years most like this one so far, with how they turned out, and then this year."""
        years, history = self.forecast.similar, self.history
        years = pd.concat([years[:-1].head(SIMILAR_YEARS), years[-1:]])
        outcomes = history[["year", "observed"]].assign(trend_pct=100 * (history["observed"] / history["trend"] - 1))
        return years.merge(outcomes, on="year", how="left")

    @property
    def labels(self) -> dict[str, str]:
        """Headings for the columns of `rows`, `similar` and the forecast's `record`."""
        years, level = self.past.columns[-AVERAGE_YEARS:], f"{self.forecast.settings.level:.0%}"
        threshold = self.settings.threshold_t_ha
        below = f"{threshold:g} t/ha" if threshold else f"{USUAL_THRESHOLD:.0%} of average"
        return LABELS | {
            "name": capitalised(self.terms.region),
            "lower": f"{level} range, from",
            "upper": f"{level} range, to",
            "average": f"Average {year_span(years[0], years[-1])}",
            "last_year": f"Yield in {years[-1]}",
            "last_year_pct": f"Against {years[-1]} (%)",
            "chance_pct": f"Chance under {below} (%)",
        }
