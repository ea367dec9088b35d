"""Weather that is given by month, dekad or week: filling its short gaps, and spreading it over days.

A table of periods has a row for each, dated its first day, with mean temperatures and radiation and total rain. Its
`days` column, if it has one, holds each period's length. Nothing here reads a period later than the one that it fills.
"""

import numpy as np
import pandas as pd

from ..data.contents import period_days

MEANS = ["tmin_c", "tmax_c", "radiation_mj_m2"]
MOST_FILLED_MONTHS = 4
MONTH_DAYS = 30.4

# The share of days with rain is this times the root of a month's total in mm: 8 days in a month of 50 mm.
WET_SHARE_PER_ROOT_MM = 0.037
WETTEST_SHARE = 0.9
DAILY_SWING_C = 4.0
SPELL_DAYS = 7.5
GOLDEN_RATIO = (1 + 5**0.5) / 2


def with_usual_months(periods: pd.DataFrame) -> pd.DataFrame:
    """The periods with their `days`, and with usual weather where a region's record breaks off.

    Up to four months after a break are `filled`, each with the mean of the same month in that region's earlier years
    or, failing that, from the other regions in that very month.
    """
    table = periods.assign(days=period_days(periods), filled=False).sort_values(["region", "date"], ignore_index=True)
    table["date"] = table["date"].astype("datetime64[s]")
    gaps = pd.merge_asof(_gaps(table), _usual_so_far(table), on="date", by=["region", "month"])
    is_new = gaps["years"].isna()
    table = _extended(table, gaps[~is_new])
    if is_new.any():
        table = _extended(table, _from_other_regions(table, gaps[is_new]))
    return table.sort_values(["region", "date"], ignore_index=True)


def _extended(table: pd.DataFrame, gaps: pd.DataFrame) -> pd.DataFrame:
    """The table with filled gaps, whose rain is in mm a day, added at its end."""
    added = gaps.assign(rain_mm=gaps["rain_mm"] * gaps["days"], filled=True)
    return pd.concat([table, added.reindex(columns=table.columns)], ignore_index=True)


def _gaps(table: pd.DataFrame) -> pd.DataFrame:
    """The time after each break, cut at the months' ends and sorted by date.

    Its columns are `region`, `date`, `days`, `month`, and the row of the table that it comes `after`.
    """
    first = table["date"].to_numpy("datetime64[D]") + table["days"].to_numpy()
    resumes = table.groupby("region")["date"].shift(-1).fillna(pd.Timestamp.max.floor("D")).to_numpy("datetime64[D]")
    parts = []
    for _ in range(MOST_FILLED_MONTHS):
        next_month = (first.astype("datetime64[M]") + 1).astype("datetime64[D]")
        days = (np.minimum(next_month, resumes) - first).astype(int)
        parts.append(table[["region"]].assign(date=first, days=days, after=table.index)[days > 0])
        first = next_month
    gaps = pd.concat(parts).sort_values("date")
    return gaps.assign(month=gaps["date"].dt.month)


def _daily_rates(table: pd.DataFrame) -> pd.DataFrame:
    return table.filter(MEANS).assign(rain_mm=table["rain_mm"] / table["days"])


def _from_other_regions(table: pd.DataFrame, gaps: pd.DataFrame) -> pd.DataFrame:
    """The regions' mean in each gap's month, as much warmer as the gap's own region was before the break."""
    values = _daily_rates(table)
    by_month = values.groupby(table["date"].to_numpy("datetime64[M]"))
    borrowed = gaps[["region", "date", "days", "after"]].assign(month=gaps["date"].to_numpy("datetime64[M]"))
    borrowed = borrowed.join(by_month.mean(), on="month", how="inner")
    departures = values - by_month.transform("mean")
    for column in ("tmin_c", "tmax_c"):
        borrowed[column] += departures[column].to_numpy()[borrowed["after"]]
    return borrowed


def _usual_so_far(table: pd.DataFrame) -> pd.DataFrame:
    """For each period, the means of its region and month up to then, with rain in mm a day; sorted by date."""
    values = _daily_rates(table)
    keys = [table["region"], table["date"].dt.month]
    totals = values.fillna(0).groupby(keys).cumsum()
    counts = values.notna().groupby(keys).cumsum()
    usual = (totals / counts).assign(region=keys[0], month=keys[1], date=table["date"], years=counts.max(axis=1))
    return usual.sort_values("date")


def spread_over_days(periods: pd.DataFrame) -> pd.DataFrame:
    """Daily weather with exactly each period's means and total.

    The pattern within a period is fixed, so that two seasons differ only by what their records say. Rain falls on a
    few scattered days, in unequal amounts, and warm spells follow cool ones.
    """
    lengths = period_days(periods)
    period = np.repeat(np.arange(len(periods)), lengths)
    starts = np.cumsum(lengths) - lengths
    day = np.arange(len(period)) - starts[period]

    swing_c = DAILY_SWING_C * np.sin(2 * np.pi * np.arange(lengths.max(initial=0)) / SPELL_DAYS)[day]
    swing_c -= (np.add.reduceat(swing_c, starts) / lengths)[period]
    total_mm = periods["rain_mm"].to_numpy(float)
    weight = _rain_weights(total_mm * MONTH_DAYS / lengths, period, day)

    days = periods.filter(["region", *MEANS]).iloc[period].reset_index(drop=True)
    return days.assign(
        date=periods["date"].to_numpy("datetime64[D]")[period] + day,
        tmin_c=days["tmin_c"] + swing_c,
        tmax_c=days["tmax_c"] + swing_c,
        rain_mm=weight * (total_mm / np.add.reduceat(weight, starts))[period],
    )


def _rain_weights(monthly_mm: np.ndarray, period: np.ndarray, day: np.ndarray) -> np.ndarray:
    """Each day's claim on its period's rain. The amounts on wet days follow an exponential distribution."""
    wet_share = np.minimum(WET_SHARE_PER_ROOT_MM * np.sqrt(np.nan_to_num(monthly_mm)), WETTEST_SHARE)
    # Steps of the golden ratio fill 0 to 1 evenly over any run of days. The lower a day's rank, the wetter it is.
    rank = (np.arange(day.max(initial=0) + 1) * GOLDEN_RATIO + 0.55) % 1
    weight = np.log(np.maximum(wet_share[period] / rank[day], 1))
    # A trace too slight for any wet day falls evenly.
    return weight + 1e-9
