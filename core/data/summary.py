"""A first look at a dataset: coverage, gaps, outliers, trends and correlations. It describes, and scores nothing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..geo import is_southern
from ..text import counted
from .compact import ByRegion
from .dataset import YIELD, Dataset
from .leaks import answer_by_name
from .trends import shared_slope
from .variables import describe

OUTLIER_SCORE = 3.5  # Iglewicz and Hoaglin's limit for the modified z-score
MAD_TO_SD = 1.4826
FEWEST_TREND_YEARS = 4
FEWEST_PAIRS = 8
FEWEST_DAYS_A_MONTH = 28
WEATHER = {"tmax_c": "Daytime temperature", "tmin_c": "Night temperature", "rain_mm": "Rain"}


@dataclass(frozen=True, eq=False)
class Summary:
    regions: pd.DataFrame
    """`region`, `name`, `years`, `first`, `last`, `missing` (years), `mean_t_ha`, `trend_kg_ha` a year and, with
    weather, `weather_pct`: the share of its harvest years' months that have weather."""
    years: pd.DataFrame
    """`year`, the `mean`, `low` and `high` (10% and 90%) over regions, and the `trend` line."""
    outliers: pd.DataFrame
    correlations: pd.DataFrame
    """`feature`, `compared`, `r` and `pairs`."""
    monthly: pd.DataFrame
    """`variable`, `month` (1 is January of the harvest year, 0 the December before) and `r`."""
    trend_kg_ha: float
    coverage: float
    finding: str


def summarise(dataset: Dataset) -> Summary:
    rows = dataset.observed
    slope = shared_slope(rows["region"], rows["year"], rows[YIELD])
    months = _monthly_weather(dataset)
    outliers = _outliers(dataset)
    years = yields_by_year(dataset)
    years["trend"] = rows[YIELD].mean() + slope * (years["year"] - rows["year"].mean())
    first, last, count = rows["year"].min(), rows["year"].max(), rows["region"].nunique()
    coverage = len(rows) / (count * (last - first + 1))
    finding = (
        f"Yields average {rows[YIELD].mean():.1f} t/ha over {counted(count, dataset.terms.region)} from "
        f"{first} to {last}, and {'rose' if slope >= 0 else 'fell'} by {abs(slope) * 1000:.0f} kg/ha a year."
    )
    return Summary(
        regions=_by_region(dataset, months),
        years=years,
        outliers=outliers,
        correlations=_correlations(dataset),
        monthly=_monthly_correlations(rows, months),
        trend_kg_ha=slope * 1000,
        coverage=coverage,
        finding=finding,
    )


def yields_by_year(dataset: Dataset) -> pd.DataFrame:
    """Each `year`'s `mean` over regions, and the `low` and `high` ends of the middle 80% of them, in t/ha."""
    years = dataset.observed.groupby("year")[YIELD]
    return pd.DataFrame({"mean": years.mean(), "low": years.quantile(0.1), "high": years.quantile(0.9)}).reset_index()


def _within(rows: pd.DataFrame, column: str) -> pd.Series:
    return rows[column] - rows.groupby("region")[column].transform("mean")


def _slopes(rows: pd.DataFrame, column: str) -> pd.Series:
    time = _within(rows, "year")
    return (time * _within(rows, column)).groupby(rows["region"]).sum() / (time**2).groupby(rows["region"]).sum()


def _anomaly(rows: pd.DataFrame, column: str) -> pd.Series:
    """A column less each region's own straight line through the years."""
    return _within(rows, column) - rows["region"].map(_slopes(rows, column).fillna(0)) * _within(rows, "year")


def _by_region(dataset: Dataset, months: pd.DataFrame | None) -> pd.DataFrame:
    rows = dataset.observed
    table = rows.groupby("region").agg(
        years=("year", "size"), first=("year", "min"), last=("year", "max"), mean_t_ha=(YIELD, "mean")
    )
    table.insert(0, "name", dataset.names)
    table.insert(4, "missing", rows["year"].max() - rows["year"].min() + 1 - table["years"])
    table["trend_kg_ha"] = (1000 * _slopes(rows, YIELD)).where(table["years"] >= FEWEST_TREND_YEARS)
    if months is not None:
        known = months.merge(rows[["region", "year"]]).groupby("region").size()
        table["weather_pct"] = 100 * known.reindex(table.index, fill_value=0) / (12 * table["years"])
    return table.reset_index()


def _outliers(dataset: Dataset) -> pd.DataFrame:
    """Yields far from their region's line even after allowing for how good the year was everywhere."""
    rows = dataset.observed
    residual = _anomaly(rows, YIELD)
    by_year = residual.groupby(rows["year"])
    residual -= by_year.transform("median").where(by_year.transform("size") >= 5, 0)
    # Regions differ in how much they swing, but a short record says little of that: the pooled spread is the floor.
    spread = residual.abs().groupby(rows["region"]).transform("median").clip(lower=max(residual.abs().median(), 0.01))
    table = rows[["region", "year", YIELD]].assign(
        expected_t_ha=rows[YIELD] - residual, score=residual / (MAD_TO_SD * spread)
    )
    table.insert(1, "name", rows["region"].map(dataset.names))
    far = table[table["score"].abs() > OUTLIER_SCORE]
    return far.sort_values("score", key=abs, ascending=False, ignore_index=True)


def _correlation(first: pd.Series, second: pd.Series) -> float:
    varies = len(first) >= FEWEST_PAIRS and min(first.std(), second.std()) > 1e-9
    return float(np.corrcoef(first, second)[0, 1]) if varies else np.nan


def _of_anomalies(rows: pd.DataFrame, column: str) -> float:
    return _correlation(_anomaly(rows, column), _anomaly(rows, YIELD))


def _correlations(dataset: Dataset) -> pd.DataFrame:
    rows, found = dataset.observed, []
    for column in rows.select_dtypes("number").columns.drop(["year", YIELD]):
        if answer_by_name(column):
            continue
        known = rows[["region", "year", YIELD, column]].dropna()
        found.append((describe(column).label, "Year to year", _of_anomalies(known, column), len(known)))
    means = rows.groupby("region")[YIELD].mean()
    for column, values in dataset.regions.set_index("region").select_dtypes("number").reindex(means.index).items():
        r = _correlation(values.dropna(), means[values.notna()])
        found.append((describe(str(column)).label, f"Between {dataset.terms.regions}", r, values.count()))
    table = pd.DataFrame(found, columns=["feature", "compared", "r", "pairs"]).dropna()
    return table.sort_values("r", key=abs, ascending=False, ignore_index=True)


def _monthly_weather(dataset: Dataset) -> pd.DataFrame | None:
    """Whole months under the harvest year that they lead to: August to July, or January to December in the south."""
    weather = dataset.any_weather
    if weather is None:
        return None
    fewest_rows = 1 if dataset.weather is None else FEWEST_DAYS_A_MONTH
    months = pd.concat([_month_means(rows, fewest_rows) for rows in ByRegion(weather).blocks()], ignore_index=True)
    early = 0 if is_southern(dataset.regions["lat"]) else 5
    shifted = months.pop("count") + early
    return months.assign(year=1970 + shifted // 12, month=shifted % 12 + 1 - early)


def _month_means(weather: pd.DataFrame, fewest_rows: int) -> pd.DataFrame:
    """By `region` and `count`, the months since 1970."""
    count = pd.Series(weather["date"].to_numpy().astype("datetime64[M]").astype(int), weather.index, name="count")
    grouped = weather.groupby(["region", count])
    return grouped[list(WEATHER)].mean()[grouped.size() >= fewest_rows].reset_index()


def _monthly_correlations(rows: pd.DataFrame, months: pd.DataFrame | None) -> pd.DataFrame:
    paired = [] if months is None else months.merge(rows[["region", "year", YIELD]]).groupby("month")
    found = []
    for month, known in paired:
        anomaly = _anomaly(known, YIELD)
        found += [(label, month, _correlation(_anomaly(known, column), anomaly)) for column, label in WEATHER.items()]
    return pd.DataFrame(found, columns=["variable", "month", "r"]).dropna()
