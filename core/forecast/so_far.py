"""The season so far against earlier ones: each region's months, and the curves of all regions together."""

import numpy as np
import pandas as pd

from .ensemble import known_mean
from .season_record import RAIN, SeasonRecord

ALL_MONTHS = "Season so far"
NORMAL_SEASONS = 30
FEWEST_FOR_NORMAL = 3
FEWEST_FOR_RECORD = 10
"""In a shorter record, some month of every season would break it."""
FEWEST_MONTH_DAYS, FEWEST_STEP_DAYS = 10, 5
UNSEEN_SPREADS = 1.5
"""How far past the most extreme of the model's years a value lies before it is unlike them, in standard deviations."""
LEAST_RAIN_GAP_MM = 10
"""Rain this close to the normal is no news, however dry the climate."""

SO_FAR_COLUMNS = ["region", "variable", "period", "last_day", "value", "normal", "spread", "since", "record", "unseen"]
CURVE_COLUMNS = ["variable", "date", "value", "normal", "lowest", "highest"]


def against_normal(records: list[SeasonRecord], training_years: np.ndarray) -> pd.DataFrame:
    """A row for each region, variable and `period`: every month so far, and then all of them together.

    `value` is the total of rain or the mean of anything else, up to `last_day`. `normal` and `spread` are the mean and
    standard deviation of the latest 30 earlier seasons. `record` is 1 if the value is the highest `since` the first
    season on record, −1 if it is the lowest, and else 0. `unseen` is the same for values far outside `training_years`.
    """
    tables = [
        _compared(record, steps, training_years).assign(period=period)
        for record in records
        for period, steps in _periods(record).items()
        if steps.any()
    ]
    return pd.concat(tables, ignore_index=True)[SO_FAR_COLUMNS] if tables else pd.DataFrame(columns=SO_FAR_COLUMNS)


def _periods(record: SeasonRecord) -> dict[str, np.ndarray]:
    """Each period's steps, for each region, by its name."""
    so_far = record.in_season & record.passed
    months = record.starts.to_period("M")
    periods = {}
    for month in months[record.passed].unique():
        is_in_month = months == month
        days = record.days[-1, is_in_month & record.passed].sum()
        name = month.strftime("%B %Y")
        if days == month.days_in_month or not record.is_weather:
            periods[name] = so_far & is_in_month
        elif days >= FEWEST_MONTH_DAYS:
            periods[f"1–{days} {name}"] = so_far & is_in_month
    return periods | {ALL_MONTHS: so_far & ~np.isnan(record.means[:, -1])}


def _compared(record: SeasonRecord, steps: np.ndarray, training_years: np.ndarray) -> pd.DataFrame:
    seasons = record.over(steps)
    value = pd.Series(seasons[:, -1])
    earlier = pd.DataFrame(seasons[:, :-1], columns=record.years[:-1])
    recent = earlier.iloc[:, -NORMAL_SEASONS:]
    normal, spread = recent.mean(axis=1), recent.std(axis=1)
    is_news = (value - normal).abs() >= (LEAST_RAIN_GAP_MM if record.variable == RAIN else 0)
    learnt = earlier.loc[:, earlier.columns.isin(training_years)]
    last_step = np.flatnonzero(steps.any(axis=0))[-1]
    table = pd.DataFrame(
        {
            "region": record.regions,
            "variable": record.variable,
            "last_day": record.starts[last_step] + pd.Timedelta(days=record.days[-1, last_step] - 1),
            "value": value,
            "normal": normal,
            "spread": spread,
            "since": earlier.notna().idxmax(axis=1),
            "record": _side_beyond(value, earlier, 0, FEWEST_FOR_RECORD).where(is_news, 0),
            "unseen": _side_beyond(value, learnt, UNSEEN_SPREADS * spread, FEWEST_FOR_NORMAL).where(is_news, 0),
        }
    )
    return table[value.notna() & (recent.count(axis=1) >= FEWEST_FOR_NORMAL)]


def _side_beyond(value: pd.Series, earlier: pd.DataFrame, margin: pd.Series | float, fewest: int) -> pd.Series:
    """1 where a value is more than `margin` above all earlier ones, −1 where it is that far below, and else 0."""
    margin = margin + 1e-6  # a tie is no record, however its sum was rounded
    is_above = value > earlier.max(axis=1) + margin
    is_below = value < earlier.min(axis=1) - margin
    return (is_above.astype(int) - is_below.astype(int)).where(earlier.count(axis=1) >= fewest, 0)


def curves(records: list[SeasonRecord], weights: pd.Series) -> pd.DataFrame:
    """All regions together in each step to the harvest: this season's `value` as far as it has come, and the `normal`,
    `lowest` and `highest` of the latest 30 earlier ones.

    Rain is added up from the month of sowing, and dated at the step's end. Anything else is dated at its middle.
    """
    tables = [_curve(record, weights) for record in records]
    return pd.concat(tables, ignore_index=True)[CURVE_COLUMNS] if tables else pd.DataFrame(columns=CURVE_COLUMNS)


def _curve(record: SeasonRecord, weights: pd.Series) -> pd.DataFrame:
    """Only the regions that have some of this season count, in earlier seasons too."""
    has_season = ~np.isnan(record.means[:, -1]).all(axis=1)
    shares = weights.reindex(record.regions, fill_value=0).to_numpy() * has_season
    if not shares.any():
        shares = has_season.astype(float)
    shares = shares / shares.sum()
    means = record.means[:, -NORMAL_SEASONS - 1 :]
    covered = np.tensordot(shares, ~np.isnan(means), 1)
    together = np.tensordot(shares, np.nan_to_num(means), 1) / np.where(covered >= 0.5, covered, np.nan)

    days = record.days[-NORMAL_SEASONS - 1 :]
    is_held = (~np.isnan(together[:-1])).sum(axis=0) >= FEWEST_FOR_NORMAL
    shown = is_held & (shares @ record.in_season >= 0.5)
    dates = record.starts + pd.to_timedelta(days[-1] - 1, unit="D")
    if record.variable == RAIN:
        shown &= ~(record.passed & np.isnan(together[-1]))
        together = np.where(shown & (days > 0), together * days, 0).cumsum(axis=1)
    else:
        shown &= days[-1] >= FEWEST_STEP_DAYS
        dates -= pd.to_timedelta(days[-1] // 2, unit="D")
    earlier = pd.DataFrame(together[:-1])
    table = pd.DataFrame(
        {
            "variable": record.variable,
            "date": dates,
            "value": together[-1],
            "normal": known_mean(together[:-1], axis=0),
            "lowest": earlier.min(),
            "highest": earlier.max(),
        }
    )
    return table[shown & table["normal"].notna()]
