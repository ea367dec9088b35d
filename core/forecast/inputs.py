"""What the forecasts of one harvest are made from, whichever day they are issued on."""

from dataclasses import replace
from datetime import date
from itertools import chain

from ..crop.suitability import can_grow
from ..data.dataset import Dataset
from ..features.catalogue import Columns
from ..features.series import SeasonCut, series_features
from ..features.simulated import simulated_features
from ..features.table import FeatureSettings, FeatureTable, assemble_features, build_features
from ..features.windows import all_windows
from .calendar import before_harvest
from .ensemble import Ensemble


class SeasonInputs:
    """The costly part: the crop runs of earlier years, and the weather that completes this one."""

    def __init__(self, known: Dataset, year: int, features: FeatureSettings) -> None:
        """`known` holds only what was known on the latest date that will be asked about."""
        self.known = known
        self.year = year
        self.early = before_harvest(known, year)
        self.features, self.unsimulated = _runnable(self.early, features)
        self.ensemble = None if known.any_weather is None else Ensemble(self.early, year, self.features.crop)
        self.windows = all_windows(self.early, self.features.crop)
        self._runs = simulated_features(self.early, self.features.crop, self.features.moisture)

    def harvested_by(self, as_of: date | None) -> date | None:
        """The last region's usual harvest, if `as_of` has reached it."""
        if self.windows is None or as_of is None:
            return None
        harvests = self.windows.loc[self.windows["year"] == self.year, "harvest_date"]
        if harvests.empty or harvests.max().date() > as_of:
            return None
        return harvests.max().date()

    def table(self, as_of: date | None) -> FeatureTable:
        """The features that a forecast of this day learns from, with every year's series cut at that day.

        Those that no region has yet are left out of training too, so that past errors describe this forecast. Without
        weather that goes for undated columns, until the harvest. With it, the ensemble supplies all but the series.
        """
        in_season = as_of is not None and self.harvested_by(as_of) is None
        if self.ensemble or in_season:
            dataset, windows = self.early, self.windows
        else:
            dataset, windows = self.known, all_windows(self.known, self.features.crop)
        table = assemble_features(dataset, self.features, windows, self._runs, self._cut(as_of))

        catalogue = table.catalogue
        values = table.rows.loc[table.rows["year"] == self.year, table.features()]
        is_empty = catalogue["feature"].isin(values.columns[values.isna().all()])
        if self.ensemble:
            unknown = is_empty & (catalogue["group"] == "series")
        else:
            unknown = is_empty | (catalogue["undated"] & in_season)
        names = set(catalogue["feature"][unknown])
        unknown |= catalogue["first_factor"].isin(names) | catalogue["second_factor"].isin(names)
        rows = table.rows.drop(columns=catalogue["feature"][unknown], errors="ignore")
        return replace(table, rows=rows, catalogue=catalogue.assign(used=catalogue["used"] & ~unknown))

    def series(self, as_of: date | None) -> Columns:
        """The series as `table` has them, those that it leaves out included."""
        return {} if self.windows is None else series_features(self.early, self.windows, self._cut(as_of))

    def _cut(self, as_of: date | None) -> SeasonCut | None:
        return None if as_of is None else SeasonCut(self.year, as_of)


def _runnable(known: Dataset, features: FeatureSettings) -> tuple[FeatureSettings, list[str]]:
    """The settings on the built-in engine, and the features that they lose because only APSIM output has them."""
    crop = features.crop.changed(engine="builtin" if can_grow(known) else "auto")
    lists = {"only": features.only, "include": features.include, "exclude": features.exclude}
    factors = {name: set(name.split("*")) for name in chain(*lists.values(), *features.products)}
    lacking = {factor for factor in chain(*factors.values()) if factor.startswith("crop_")}
    if lacking:
        lacking -= set(build_features(known, FeatureSettings(crop=crop)).catalogue["feature"])
    lost = {name for name in factors if factors[name] & lacking}
    kept = {key: tuple(name for name in names if name not in lost) for key, names in lists.items()}
    products = tuple(pair for pair in features.products if lost.isdisjoint(pair))
    return features.changed(crop=crop, products=products, **kept), sorted(lost - set(features.exclude))
