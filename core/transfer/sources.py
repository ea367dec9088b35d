"""Which regions are like the target, and why, from the training years alone."""

import numpy as np
import pandas as pd

from ..crop.climate import YEAR_DAYS
from ..data.contents import period_days
from ..data.dataset import YIELD, Dataset
from ..errors import DataError
from ..geo import distance_km
from ..models.sequence.windows import departures
from ..text import capitalised, some, true_minus
from .plan import TransferPlan
from .target import FEWEST_WINDOWS, Target, ends_window, find_region

LEVEL_YEARS = 10
FEWEST_SHARED_YEARS = 5

# What is compared. Each is turned into a likeness from 0 to 1, and similarity is their mean.
TRAITS = {
    "correlation": "Good and bad years (r)",
    "mean_yield_t_ha": "Recent mean yield (t/ha)",
    "swing_pct": "Yearly swing (%)",
    "distance_km": "Distance (km)",
    "temperature_c": "Mean temperature (°C)",
    "rain_mm": "Rain a year (mm)",
}


def compare_regions(dataset: Dataset, target: Target, window_years: int) -> pd.DataFrame:
    """The target, then each region that could be a source, the most similar first.

    Columns: `region`, `name`, `similarity`, `windows`, the `TRAITS` that the dataset allows, and `why` in words.
    """
    rows = target.training(dataset.observed)[["region", "year", YIELD]]
    by_region = rows.groupby("region", sort=False)
    windows = ends_window(rows, window_years).groupby(rows["region"], sort=False).sum()
    usable = windows.index[(windows >= FEWEST_WINDOWS) & (by_region[YIELD].nunique() > 1)]
    traits = pd.concat([_yield_traits(rows, target), _distances(dataset, target), _climate(dataset, target)], axis=1)
    traits = traits.reindex(usable)
    traits = traits[[name for name in TRAITS if name in traits and pd.notna(traits.loc[target.region, name])]]

    gaps = (traits - traits.loc[target.region]).abs()
    typical = gaps.drop(target.region).median().clip(lower=1e-9)
    table = traits.assign(windows=windows, similarity=(0.5 ** (gaps / typical)).fillna(0.5).mean(axis=1))
    others = table.drop(target.region).sort_values("similarity", ascending=False, kind="stable")
    table = pd.concat([table.loc[[target.region]], others]).rename_axis("region").reset_index()
    own, *rest = table.to_dict("records")
    table = table.assign(name=table["region"].map(dataset.names), why=["The target", *(_why(r, own) for r in rest)])
    return table[["region", "name", "similarity", "windows", *traits.columns, "why"]]


def choose_sources(dataset: Dataset, target: Target, compared: pd.DataFrame, settings: TransferPlan) -> list[str]:
    """The user's sources once checked, or else the most similar regions."""
    candidates = list(compared["region"][1:])
    need = (
        f"yields that vary, and {FEWEST_WINDOWS} windows of {settings.recipe.window_years} years in a row between "
        f"{target.first_year} and {target.first_validation_year - 1}"
    )
    if not candidates:
        raise DataError(
            f"There is no usable source region for {target.name}. A source needs {need}. Add such a region to the data."
        )
    if settings.sources is None:
        return proposed_sources(compared, settings.source_count)
    chosen = list(dict.fromkeys(find_region(dataset, label) for label in settings.sources))
    if not chosen:
        raise DataError(f"No source region is chosen for {target.name}. Choose at least one.")
    if target.region in chosen:
        raise DataError(f"{target.name} is the target, so it cannot be a source too. Choose other regions.")
    if unusable := [dataset.names[region] for region in chosen if region not in candidates]:
        raise DataError(f"Not usable as a source region: {some(unusable)}. A source needs {need}. Choose others.")
    return chosen


def proposed_sources(compared: pd.DataFrame, count: int) -> list[str]:
    """The most similar regions, without those whose good years are the target's bad ones, unless there is no other."""
    others = compared.iloc[1:]
    is_opposed = others.reindex(columns=["correlation"])["correlation"] < 0
    if is_opposed.all():
        return [others.loc[others["correlation"].idxmax(), "region"]]
    return list(others.loc[~is_opposed, "region"][:count])


def _yield_traits(rows: pd.DataFrame, target: Target) -> pd.DataFrame:
    swings = rows.assign(swing=departures(rows, [YIELD])[YIELD]).pivot(index="year", columns="region", values="swing")
    own = swings[target.region]
    theirs = swings[own.notna()]
    ours = theirs.notna().mul(own.dropna(), axis=0).where(theirs.notna())
    theirs, ours = theirs - theirs.mean(), ours - ours.mean()
    size = np.sqrt((theirs**2).sum() * (ours**2).sum())
    level = rows.groupby("region").tail(LEVEL_YEARS).groupby("region")[YIELD].mean()
    return pd.DataFrame(
        {
            "correlation": (theirs * ours).sum() / size.where((size > 0) & (theirs.count() >= FEWEST_SHARED_YEARS)),
            "mean_yield_t_ha": level,
            "swing_pct": 100 * swings.std() / rows.groupby("region")[YIELD].mean(),
        }
    )


def _distances(dataset: Dataset, target: Target) -> pd.DataFrame:
    places = dataset.regions.set_index("region")[["lat", "lon"]].dropna()
    if target.region not in places.index:
        return pd.DataFrame()
    lat, lon = places.loc[target.region]
    km = distance_km(lat, lon, places["lat"].to_numpy(), places["lon"].to_numpy())
    return pd.DataFrame({"distance_km": km}, places.index)


def _climate(dataset: Dataset, target: Target) -> pd.DataFrame:
    record, daily = dataset.any_weather, dataset.weather is not None
    if record is None:
        return pd.DataFrame()
    # Whole calendar years that end before the first validation season is sown.
    start, end = (pd.Timestamp(year, 1, 1) for year in (target.first_year, target.first_validation_year - 1))
    record = record[record["date"].between(start, end, "left")]
    days = 1 if daily else period_days(record)
    by_day = {"temperature_c": (record["tmin_c"] + record["tmax_c"]) / 2, "rain_mm": record["rain_mm"] / days}
    means = pd.DataFrame(by_day).groupby(record["region"]).mean()
    return means.assign(rain_mm=YEAR_DAYS * means["rain_mm"])


def _why(other: dict, own: dict) -> str:
    phrases = {
        "correlation": "Yields move with the target's at r = {:z.2f}",
        "mean_yield_t_ha": "mean yield {:.1f} against {:.1f} t/ha",
        "distance_km": "{:,.0f} km away",
        "rain_mm": "rain {:,.0f} against {:,.0f} mm",
    }
    words = "; ".join(
        phrase.format(other[trait], own[trait]) for trait, phrase in phrases.items() if pd.notna(other.get(trait))
    )
    return capitalised(true_minus(words))
