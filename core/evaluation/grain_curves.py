"""Simulated grain curves rescaled to observed harvests: a panel with a row for each day."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.compact import plain
from ..data.dataset import KEYS, YIELD, Dataset
from ..features.catalogue import LEARNT
from ..hindcast.panel import Panel
from ..scoring.splits import Split

HEADING_STAGE, MATURITY_STAGE = 5.75, 9
LEAST_GRAIN_KG_HA = 100
TRAINING_STEP_DAYS = 4
"""Successive days say nearly the same, so learners train on every fourth, counted back from maturity."""
SEASON_GROUPS = ("soil", "management", "place", "trend", "other")


def grain_days(dataset: Dataset, daily: pd.DataFrame, seasons: Panel) -> pd.DataFrame:
    """Heading to maturity of each season that has a yield: the target, the simulated state and the weather so far."""
    outputs = [name for name in daily.select_dtypes("number") if name not in KEYS]
    days = daily[[*KEYS, "date", *outputs]].rename(columns={name: f"crop_{name}" for name in outputs})
    days["day_number"] = (days["date"] - pd.to_datetime(days["year"].astype(str), format="%Y")).dt.days
    if dataset.weather is not None:
        days = days.merge(plain(dataset.weather[["region", "date", "tmin_c", "tmax_c", "rain_mm"]]), how="left")
        days["warmth"] = ((days["tmin_c"] + days["tmax_c"]) / 2).clip(lower=0)
        days[["day_rain_so_far_mm", "day_degree_days"]] = days.groupby(KEYS)[["rain_mm", "warmth"]].cumsum()
        days = days.rename(columns={name: f"day_{name}" for name in ("tmin_c", "tmax_c", "rain_mm")})
    days["reached"] = days.groupby(KEYS)["crop_stage"].cummax()
    mature_yesterday = days.groupby(KEYS)["reached"].shift() >= MATURITY_STAGE
    days = days[(days["reached"] >= HEADING_STAGE) & ~mature_yesterday]
    final = days.groupby(KEYS)["crop_yield_kg_ha"].transform("last")
    days = days.assign(share=days["crop_yield_kg_ha"] / final, days_left=days.groupby(KEYS).cumcount(ascending=False))
    days = days[(final >= LEAST_GRAIN_KG_HA) & days["share"].notna()]
    days = days.merge(seasons.rows[[*KEYS, YIELD]].assign(season_row=range(len(seasons.rows))))
    return days.assign(**{YIELD: days[YIELD] * days["share"]})


def day_panel(seasons: Panel, days: pd.DataFrame) -> Panel:
    catalogue = seasons.table.catalogue
    kept = catalogue.loc[catalogue["used"] & catalogue["group"].isin(SEASON_GROUPS), ["feature", "group"]]
    new = [name for name in days if name.startswith(("crop_", "day_")) and name not in set(kept["feature"])]
    groups = ["crop" if name.startswith("crop_") else "weather" for name in new]
    fixed = seasons.rows[[name for name in kept["feature"] if name not in LEARNT]].iloc[days["season_row"]]
    table = replace(
        seasons.table,
        rows=pd.concat([days[[*KEYS, YIELD, *new]], fixed.reset_index(drop=True)], axis=1),
        catalogue=pd.concat([kept, pd.DataFrame({"feature": new, "group": groups})]).assign(used=True),
        simulated_t_ha=None,
    )
    settings = seasons.settings
    return Panel(table, settings.changed(preparation=settings.preparation.changed(departures=False, outliers="keep")))


def on_days(split: Split, days: pd.DataFrame) -> Split:
    train = days["season_row"].isin(split.train) & (days["days_left"] % TRAINING_STEP_DAYS == 0)
    return replace(split, train=np.flatnonzero(train), test=np.flatnonzero(days["season_row"].isin(split.test)))
