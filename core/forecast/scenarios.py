"""What another climate or management would do to a forecast's harvest.

`auto` answers for changes of temperature and rain as far as its training seasons differed from each other. Whatever
lies beyond that, and every change of CO₂ or management, is the crop model's response, applied to `auto`'s yield.
Where the crop model cannot run, a change of climate stops at the edge of the training seasons.
"""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from ..crop.scenarios import Scenario
from ..crop.suitability import can_grow, why_not_grown
from ..data.dataset import Dataset
from ..data.terms import Terms
from ..errors import DataError
from ..features.catalogue import SIMULATED_YIELD
from ..runs.analysis import Progress, Result, Settings, quiet
from ..runs.arguments import checked
from ..text import counted, true_minus
from .calendar import known_then
from .ensemble import Ensemble, Grown, known_mean
from .forecaster import Forecaster
from .inputs import SeasonInputs
from .numbers import Numbers
from .outlook import Forecast
from .ranges import area_weights, total_members, weighted_mean

TRAINED_SHARES = (0.05, 0.95)
WEATHER = {"warming_c", "rain_change_pct"}


class Change(Scenario):
    sowing_shift_days: int = Field(default=0, ge=-45, le=45)

    @property
    def label(self) -> str:
        days = self.sowing_shift_days
        shift = f"sown {abs(days)} days {'later' if days > 0 else 'earlier'}" if days else ""
        others = "" if self.changed(sowing_shift_days=0) == Change() else super().label
        return ", ".join(filter(None, (shift, others))) or "no change"

    @property
    def management(self) -> "Change":
        """All of it but the change of temperature and rain."""
        return self.changed(**dict.fromkeys(WEATHER, 0))


@dataclass(frozen=True)
class Lever:
    title: str
    values: tuple[float, ...]


LEVERS = {
    "warming_c": Lever("Temperature change (°C)", (-2, -1, 0, 1, 2, 3, 4)),
    "rain_change_pct": Lever("Rain change (%)", (-60, -40, -20, 0, 20, 40, 60)),
    "co2_ppm": Lever("CO₂ (ppm)", (350, 420, 500, 600, 700)),
    "sowing_shift_days": Lever("Sowing, days later", (-30, -15, 0, 15, 30, 45)),
    "nitrogen_kg_ha": Lever("Nitrogen (kg N/ha)", (0, 50, 100, 150, 200, 300)),
}
"""What a response curve can be drawn for."""


class ScenarioSettings(Settings):
    changes: tuple[Change, ...] = Field(default=(Change(warming_c=2),), min_length=1, max_length=20)
    whole_season: bool = True
    """Every day comes from the earlier years. Otherwise the weather observed so far stays, unchanged."""

    def along(self, lever: str) -> "ScenarioSettings":
        """The points of a response curve."""
        return self.changed(changes=tuple(Change.model_validate({lever: value}) for value in LEVERS[lever].values))


@dataclass(frozen=True, eq=False, kw_only=True)
class Scenarios(Result):
    members: pd.DataFrame
    """`case, region, weather_year, predicted` and the crop model's own `simulated` yield, in t/ha."""
    cases: tuple[Change, ...]
    """No change, and then each of the changes."""
    trained: dict[str, tuple[float, float]]
    """How far `warming_c` and `rain_change_pct` can go within the seasons that the model learnt from."""
    calibration: str
    simulated: str
    terms: Terms = Terms()
    area_ha: dict[str, float] = field(default_factory=dict)
    """Each region's latest known area."""
    has_crop_model: bool = True
    """Without one, `simulated` is NaN and `cases` are the changes as far as `trained` covers them."""
    forecast_t_ha: dict[str, float] = field(default_factory=dict)
    """Each region's forecast, from which the changes start."""

    @property
    def weights(self) -> pd.Series:
        """For a total: each region's area, or all alike where no area is known."""
        regions = list(self.forecast_t_ha) or self.members["region"].unique()
        return area_weights(pd.Series(self.area_ha, dtype=float).reindex(regions))

    def of(self, case: int, column: str = "predicted") -> pd.DataFrame:
        """Regions by weather years."""
        return self.members[self.members["case"] == case].pivot(index="region", columns="weather_year", values=column)

    def total(self, case: int, weights: pd.Series, column: str = "predicted") -> pd.Series:
        """In each weather year. Regions that the scenarios leave out are taken to change as the others do."""
        totals = total_members(self.of(case, column), weights).iloc[0]
        if column != "predicted" or not self.forecast_t_ha:
            return totals
        forecast = weighted_mean(pd.Series(self.forecast_t_ha).to_frame(), weights).iloc[0]
        unchanged = total_members(self.of(0), weights).iloc[0].mean()
        return totals * forecast / unchanged if unchanged > 0 else totals

    def change_pct(self, case: int) -> pd.Series:
        """For each region."""
        before = self.of(0).mean(axis=1)
        return 100 * (self.of(case).mean(axis=1) / before.where(before > 0) - 1)


def within(change: Change, trained: dict[str, tuple[float, float]]) -> Change:
    """The part of a change that the training seasons cover."""
    return Change.model_validate({name: np.clip(getattr(change, name), *ends) for name, ends in trained.items()})


@checked
def scenarios(
    data: tuple[Dataset, Forecast],
    settings: ScenarioSettings = ScenarioSettings(),
    progress: Progress = quiet,
    **keywords: Any,
) -> Scenarios:
    """A forecast's harvest under another climate or management, in each earlier year's weather.

    Args:
        data: A dataset with weather, and its forecast.
        settings, **keywords: `changes`: each a `Change`, or a dict, of `warming_c`, `rain_change_pct`, `nitrogen_kg_ha`
            and others.

    Returns:
        `members`: each region's yield in t/ha in each weather year, unchanged and under each change.

    Example:
        >>> tiller.scenarios((data, outlook), changes=[{"warming_c": 2}]).finding()
    """
    settings = settings.with_keywords(keywords)
    dataset, result = data
    if reason := why_no_scenarios(dataset, settings.changes):
        raise DataError(reason)
    assert result.as_of is not None
    progress(0, "Learning from earlier years")
    trial = _trial(dataset, result, result.as_of, settings.whole_season)
    cases = (Change(), *settings.changes)
    if not can_grow(dataset):
        cases = tuple(within(change, trial.trained) for change in cases)
    tables = []
    for number, change in enumerate(cases):
        progress(number / len(cases), f"Growing the crop: {change.label}")
        tables.append(trial.outcome(change).assign(case=number))
    members = pd.concat(tables, ignore_index=True)
    members = members[members.groupby("region")["case"].transform("nunique") == len(cases)]
    if members.empty:
        raise DataError("With this change the modelled crop does not ripen anywhere. Try a smaller one.")
    forecast_t_ha = result.counties.set_index("region")["predicted"]
    return Scenarios(
        members=_starting_from(forecast_t_ha, members).reset_index(drop=True),
        forecast_t_ha=forecast_t_ha.to_dict(),
        cases=cases,
        trained=trial.trained,
        area_ha=result.counties.set_index("region")["area_ha"].dropna().to_dict(),
        calibration=result.settings.features.crop.calibration,
        simulated=dataset.simulated,
        terms=dataset.terms,
        has_crop_model=can_grow(dataset),
    )


def _starting_from(forecast_t_ha: pd.Series, members: pd.DataFrame) -> pd.DataFrame:
    """Each region's yields scaled so that with no change their mean is its forecast. Every response keeps its share."""
    unchanged = members[members["case"] == 0].groupby("region")["predicted"].mean()
    scale = (forecast_t_ha / unchanged.where(unchanged > 0)).fillna(1)
    return members.assign(predicted=members["predicted"] * members["region"].map(scale))


def why_no_scenarios(dataset: Dataset, changes: tuple[Change, ...] = ()) -> str:
    """A message for the user if the dataset cannot answer for these changes, and otherwise ""."""
    weather = dataset.any_weather
    if weather is None:
        return f"{dataset.name} has no weather, which scenarios need. Add it under Data."
    if any(change.management != Change() for change in changes) and (reason := why_not_grown(dataset)):
        return f"A change of CO₂ or management needs the built-in crop model. {reason}"
    for lever in WEATHER - set(possible_levers(dataset)):
        if any(getattr(change, lever) for change in changes):
            lacking = "rain" if lever == "rain_change_pct" else "temperatures"
            return f"The weather of {dataset.name} has no {lacking} to change. Add that under Data."
    return ""


def possible_levers(dataset: Dataset) -> list[str]:
    """Those of `LEVERS` that a dataset with weather can answer for."""
    if can_grow(dataset):
        return list(LEVERS)
    assert dataset.any_weather is not None
    is_held = dataset.any_weather[["tmax_c", "rain_mm"]].notna().any()
    return [lever for lever, column in {"warming_c": "tmax_c", "rain_change_pct": "rain_mm"}.items() if is_held[column]]


class _Trial:
    """One forecast's model and seasons, ready for any change."""

    def __init__(self, model: Forecaster, as_of: date, whole_season: bool) -> None:
        assert model.ensemble is not None
        self.model = model
        self.ensemble = model.ensemble
        self.as_of = as_of
        self.whole_season = whole_season
        self.trained = _trained_range(self.ensemble)
        self._unchanged = self._learnt(Change())

    def _grow(self, ensemble: Ensemble, change: Change, yield_only: bool) -> Grown:
        options = {"whole_season": self.whole_season, "yield_only": yield_only, **change.model_dump(include=WEATHER)}
        return ensemble.grow(self.as_of, self.model.features.moisture, **options)

    def _simulated(self, grown: Grown) -> pd.DataFrame:
        yields = grown.columns.get(SIMULATED_YIELD, np.full(grown.whole.size, np.nan)).reshape(grown.whole.shape)
        return pd.DataFrame(np.where(grown.whole, yields, np.nan), self.ensemble.regions, self.ensemble.weather_years)

    def _learnt(self, change: Change) -> tuple[pd.DataFrame, pd.DataFrame]:
        grown = self._grow(self.ensemble, change, yield_only=False)
        harvested_by = None if self.whole_season or grown.last_day > self.as_of else grown.last_day
        return self.model.predict(grown, harvested_by).yields_t_ha.loc[self.ensemble.regions], self._simulated(grown)

    def outcome(self, change: Change) -> pd.DataFrame:
        inside = within(change, self.trained)
        predicted, simulated = self._unchanged if inside == Change() else self._learnt(inside)
        if change != inside:
            beyond = self._simulated(self._grow(self._managed(change), change, yield_only=True))
            predicted, simulated = responded(predicted, simulated, beyond), beyond
        table = pd.DataFrame({"predicted": predicted.clip(lower=0).stack(), "simulated": simulated.stack()})
        return table.dropna(subset="predicted").rename_axis(["region", "weather_year"]).reset_index()

    def _managed(self, change: Change) -> Ensemble:
        if change.management == Change():
            return self.ensemble
        crop = self.model.features.crop
        crop = crop.changed(sowing_shift_days=crop.sowing_shift_days + change.sowing_shift_days)
        return Ensemble(self.model.known, self.model.year, crop, change.management, self.ensemble.weather_years)


def _trained_range(ensemble: Ensemble) -> dict[str, tuple[float, float]]:
    """How far the temperature (°C) and the rain (%) of nine in ten earlier seasons lay from their region's usual."""
    earlier = ensemble.so_far(date(ensemble.year + 1, 12, 31)).means[:, :-1]
    temperature_c, rain_mm = np.moveaxis(known_mean(earlier, axis=2), -1, 0)
    usual_mm = known_mean(rain_mm, axis=1)[:, None]
    departures = {
        "warming_c": temperature_c - known_mean(temperature_c, axis=1)[:, None],
        "rain_change_pct": 100 * (rain_mm / np.where(usual_mm > 0, usual_mm, np.nan) - 1),
    }
    trained = {}
    for name, values in departures.items():
        low, high = np.nanquantile(np.append(values, 0), TRAINED_SHARES).round(1)
        trained[name] = (min(float(low), 0.0), max(float(high), 0.0))
    return trained


def responded(predicted: pd.DataFrame, before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """`predicted` moved as the crop model's yields move from `before` to `after`. Rows are regions.

    A region loses the share that the crop model loses. It gains the same share or the same tonnes, whichever is less:
    where the model yields far too little, irrigation would otherwise multiply the harvest. A year whose simulated crop
    does not ripen takes its region's mean change.
    """
    before, after = before.where(after.notna()), after.where(before.notna())
    usual = before.mean(axis=1).clip(lower=1e-6)
    kept_share = ((after.mean(axis=1) + 1e-6) / usual).clip(upper=1)
    rest_t_ha = after - before.mul(kept_share, axis=0)
    rest_t_ha = rest_t_ha.where(rest_t_ha.notna(), rest_t_ha.mean(axis=1), axis=0)
    scale = (predicted.mean(axis=1) / usual).clip(0, 1)
    return predicted.mul(kept_share, axis=0) + rest_t_ha.mul(scale, axis=0)


_latest: dict[tuple[str, str, bool], _Trial] = {}


def _trial(dataset: Dataset, result: Forecast, as_of: date, whole_season: bool) -> _Trial:
    """The last one is kept, because a user tries many changes on one forecast."""
    key = (dataset.fingerprint, result.fingerprint, whole_season)
    if (trial := _latest.get(key)) is None:
        inputs = SeasonInputs(known_then(dataset, result.year, as_of), result.year, result.settings.features)
        model = Forecaster(inputs, result.settings, as_of)
        _latest.clear()
        trial = _latest[key] = _Trial(model, as_of, whole_season)
    return trial


def scenario_finding(result: Scenarios, weights: pd.Series, case: int = 1, numbers: Numbers = Numbers()) -> str:
    """What one of the changes does to the total, in the unit of `numbers`."""
    before, after = result.total(0, weights), result.total(case, weights)
    percent = 100 * (after.mean() / max(before.mean(), 1e-9) - 1)
    moves = f"{'rises' if percent > 0 else 'falls'} by {abs(percent):.0f}%" if abs(percent) >= 0.5 else "hardly changes"
    changes = (after - before).dropna()
    left_out = len(weights) - len(result.of(0))
    sentence = (
        f"In this scenario ({true_minus(result.cases[case].label)}) the expected yield {moves}, from "
        f"{numbers.span(before.mean(), after.mean())}. In {len(changes)} years of weather the change runs from "
        f"{numbers.change(changes.min())} to {numbers.change(changes.max())} {numbers.unit}."
    )
    if left_out:
        regions = counted(left_out, result.terms.region)
        return f"{sentence} {regions} with no weather, or no ripe crop, followed the others in the total."
    return sentence
