"""From a dataset to one row of features for each region and year.

No feature here is made from a yield. The two that are, trend and region encoding, are only listed in the catalogue:
`learnt.TrendLine` makes them inside each training fold.
"""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from ..crop.engine import with_caveat
from ..crop.regional import CropSettings
from ..crop.suitability import stored_output_notes
from ..data.compact import ByRegion
from ..data.dataset import KEYS, YIELD, Dataset
from ..errors import DataError
from ..runs.analysis import Options, Progress, between, quiet
from ..runs.arguments import checked
from ..runs.fingerprint import Fingerprinted
from .catalogue import (
    GROUPS,
    LEARNT,
    REGION_ENCODING,
    SIMULATED_YIELD,
    TREND,
    Columns,
    Group,
    for_rows,
    reused_columns,
    titled,
)
from .columns import user_features
from .products import product_features, product_name
from .series import SeasonCut, series_features
from .simulated import SimulatedFeatures, simulated_features
from .weather import weather_features, weather_notes
from .windows import all_windows

SHORTEST_SEASON = pd.Timedelta(days=30)


class FeatureSettings(Options):
    groups: tuple[Group, ...] = tuple(GROUPS)
    include: tuple[str, ...] = ()
    """Added by name, even if their group is off or they are left out by default."""
    exclude: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    """An adopted subset, which takes the place of the three settings above."""
    searched_to: int | None = None
    """The last year whose yields helped to choose `only`."""
    products: tuple[tuple[str, str], ...] = ()
    published_products: bool = True
    crop: CropSettings = CropSettings()
    moisture: float = Field(default=0.13, ge=0, le=0.3)
    """The share of water in grain as the statistics weigh it."""

    def uses(self, name: str, group: str, default: bool) -> bool:
        """Whether a feature of the catalogue is in use."""
        if self.only:
            return name in self.only
        return (name in self.include or (default and group in self.groups)) and name not in self.exclude

    def switched(self, name: str, group: str, default: bool) -> Self:
        """These settings with one feature of the catalogue switched on if it was off, or off if it was on."""
        was_on, plain = self.uses(name, group, default), self._forgetting(name)
        if plain.uses(name, group, default) != was_on:
            return plain
        key = "exclude" if was_on else "only" if self.only else "include"
        return plain.changed(**{key: (*getattr(plain, key), name)})

    def without_product(self, first: str, second: str) -> Self:
        products = tuple(pair for pair in self.products if pair != (first, second))
        return self._forgetting(product_name(first, second)).changed(products=products)

    def _forgetting(self, name: str) -> Self:
        lists = {"include": self.include, "exclude": self.exclude, "only": self.only}
        return self.changed(**{key: tuple(other for other in names if other != name) for key, names in lists.items()})

    def unadopted(self) -> Self:
        return self.changed(only=(), searched_to=None)

    def check_unseen(self, earliest_test_year: int) -> None:
        """Refuses to test an adopted subset on years that helped to choose it."""
        if self.only and self.searched_to is not None and earliest_test_year <= self.searched_to:
            raise DataError(
                f"The adopted features were chosen on yields up to {self.searched_to}, so testing them on "
                f"{earliest_test_year} would flatter them. Test only on later years, or on the Features page search "
                "again or go back to all features."
            )


@dataclass(frozen=True, eq=False, kw_only=True)
class FeatureTable(Fingerprinted):
    rows: pd.DataFrame
    """`region`, `year`, `yield_t_ha` (NaN in a row to forecast), then the features in use."""
    catalogue: pd.DataFrame
    """Every feature on offer: `feature`, `label`, `unit`, `group`, a product's `first_factor` and `second_factor`,
    whether it is `undated`, whether it is on by `default` and if not the `reason`, and whether it is `used`."""
    simulated_t_ha: pd.Series | None
    """The crop model's yield for each row, at trade moisture, whether or not it is used as a feature."""
    crop: str
    places: pd.DataFrame
    """The regions' `lat` and `lon`, whether or not they are used as features."""
    engine: str
    is_apsim: bool
    """Whether the runs are real APSIM's."""
    family_labels: dict[str, str]
    notes: tuple[str, ...]

    def features(self, crop: bool = True) -> list[str]:
        """The feature columns of `rows`, with or without those that come from the crop model."""
        used = self.catalogue[self.catalogue["used"] & (crop | (self.catalogue["group"] != "crop"))]
        return [name for name in used["feature"] if name not in LEARNT]

    @property
    def learnt(self) -> tuple[str, ...]:
        """The features in use that are learnt inside a training fold."""
        return tuple(name for name in self.catalogue["feature"][self.catalogue["used"]] if name in LEARNT)

    @property
    def labels(self) -> dict[str, str]:
        return dict(zip(self.catalogue["feature"], self.catalogue["label"], strict=True))

    @property
    def titles(self) -> dict[str, str]:
        return {name: titled(label, unit) for name, label, unit in self.catalogue[["feature", "label", "unit"]].values}


@checked
def build_features(
    dataset: Dataset, settings: FeatureSettings = FeatureSettings(), progress: Progress = quiet, **keywords: Any
) -> FeatureTable:
    """Make a row of features for each region and year, from whichever parts the dataset has.

    Args:
        dataset: Its weather, series and own columns give features, and so do a crop model's runs.
        settings, **keywords: Which features are in use, their products, and the crop model's assumptions.
        progress: Called with the share done, from 0 to 1, and a message.

    Returns:
        `rows`, and a `catalogue` with each feature's label and unit.

    Example:
        >>> tiller.build_features(data, exclude=["lat"]).rows
    """
    settings = settings.with_keywords(keywords)
    windows = all_windows(dataset, settings.crop)
    simulated = simulated_features(dataset, settings.crop, settings.moisture, between(progress, 0, 0.7))
    return assemble_features(dataset, settings, windows, simulated, progress=between(progress, 0.7, 1))


def assemble_features(
    dataset: Dataset,
    settings: FeatureSettings,
    windows: pd.DataFrame | None,
    runs: SimulatedFeatures | None,
    cut: SeasonCut | None = None,
    progress: Progress = quiet,
) -> FeatureTable:
    """`build_features` for a caller that already has the season windows and the crop runs. `cut` ends the series."""
    keys = dataset.yields[[*KEYS, YIELD]].reset_index(drop=True)
    if windows is not None:
        windows = windows[pd.to_timedelta(windows["harvest_date"] - windows["sowing_date"]) >= SHORTEST_SEASON]
    weather = _weather(dataset, windows, progress)
    series = {} if windows is None else series_features(dataset, windows, cut)
    crop = runs.columns if runs else {}
    columns = weather | series | crop
    columns |= user_features(dataset, taken={*LEARNT, *(feature.name for feature in columns)})
    columns |= product_features(columns, settings.products, published=settings.published_products)
    catalogue = _catalogue(columns, settings)
    used = set(catalogue["feature"][catalogue["used"]])
    values = {feature.name: column for feature, column in columns.items() if feature.name in used}
    return FeatureTable(
        rows=pd.concat([keys, pd.DataFrame(values, index=keys.index, dtype=float)], axis=1),
        catalogue=catalogue,
        simulated_t_ha=pd.Series(crop[SIMULATED_YIELD]) if runs else None,
        engine=runs.engine if runs else "",
        crop=dataset.crop,
        places=dataset.regions[["lat", "lon"]],
        is_apsim=bool(runs and runs.is_apsim),
        family_labels=_family_labels(runs),
        notes=(
            *_notes(keys, weather, crop),
            *weather_notes(dataset, windows),
            *stored_output_notes(dataset, settings.crop),
        ),
    )


def _weather(dataset: Dataset, windows: pd.DataFrame | None, progress: Progress) -> Columns:
    record = dataset.any_weather
    if record is None or windows is None:
        return {}
    windows = windows[windows["region"].isin(ByRegion(record).regions)]
    if windows.empty:
        return {}
    monthly = dataset.weather is None
    summarise = partial(weather_features, record, windows, monthly=monthly, progress=progress)
    return for_rows(reused_columns(["weather", record, windows, monthly], summarise), windows, dataset.yields)


def _catalogue(columns: Columns, settings: FeatureSettings) -> pd.DataFrame:
    reasons = {feature: feature.withheld or _why_useless(values) for feature, values in columns.items()}
    reasons = {TREND: "", REGION_ENCODING: ""} | reasons
    _check_names([feature.name for feature in reasons], settings)
    entries = [
        (each.name, each.label, each.unit, each.group, *each.factors, each.undated, not reason, reason)
        for each, reason in sorted(reasons.items(), key=lambda entry: list(GROUPS).index(entry[0].group))
    ]
    names = ["feature", "label", "unit", "group", "first_factor", "second_factor", "undated", "default", "reason"]
    catalogue = pd.DataFrame(entries, columns=names)
    labels = catalogue["label"].mask(catalogue["label"].duplicated(keep=False), catalogue["feature"])
    return picked(catalogue.assign(label=labels), settings)


def picked(catalogue: pd.DataFrame, settings: FeatureSettings) -> pd.DataFrame:
    """The catalogue with `used` following the settings. A product goes when one of its factors is switched off."""

    def used(entries: pd.DataFrame) -> list[bool]:
        return [settings.uses(*entry) for entry in entries[["feature", "group", "default"]].itertuples(index=False)]

    factors_on = catalogue[["first_factor", "second_factor"]].isin(["", *catalogue["feature"][used(catalogue)]])
    orphaned = catalogue["default"] & ~factors_on.all(axis=1) & (not settings.only)
    catalogue = catalogue.assign(
        default=catalogue["default"] & ~orphaned,
        reason=catalogue["reason"].mask(orphaned, "One of its two factors is switched off."),
    )
    return catalogue.assign(used=used(catalogue))


def _why_useless(values: np.ndarray) -> str:
    known = values[~np.isnan(values)]
    if not len(known):
        return "It has no values."
    return "It is the same in every row." if known.min() == known.max() else ""


def _check_names(names: list[str], settings: FeatureSettings) -> None:
    for name in settings.only or (*settings.include, *settings.exclude):
        if name not in names:
            near = get_close_matches(name, names, n=1)
            fix = f"Did you mean '{near[0]}'?" if near else "Choose the features again."
            raise DataError(f"This dataset has no feature called '{name}'. {fix}")


def _family_labels(runs: SimulatedFeatures | None) -> dict[str, str]:
    if runs is None:
        return {"ml": "ML"}
    calibrated = ", calibrated" if runs.calibrated else ""
    hybrid = with_caveat("APSIM-ML" if runs.is_apsim else "Crop model + ML", runs.caveat)
    return {"apsim": runs.engine + calibrated, "ml": "ML", "hybrid": hybrid + calibrated}


def _notes(keys: pd.DataFrame, weather: Columns, crop: Columns) -> tuple[str, ...]:
    named = {feature.name: values for feature, values in (weather | crop).items()}
    signs = {
        "incomplete weather, so the features that need those days are missing": ("season_rain_mm", "season_tmean_c"),
        "no finished crop model run, so the modelled features are missing": (SIMULATED_YIELD.name,),
    }
    notes = []
    for what, names in signs.items():
        values = pd.DataFrame({name: named[name] for name in names if name in named}, keys.index)
        lacking = keys[values.isna().any(axis=1)]
        if len(lacking):
            region, year = lacking[KEYS].iloc[0]
            notes.append(f"{len(lacking):,} of {len(keys):,} seasons have {what} (the first is {region} {year}).")
    return tuple(notes)
