"""The plain way to a hindcast: pandas aggregates and a scikit-learn forest, with no crop model.

python -m benchmarks.plain_way FOLDER FIRST_TEST_YEAR [FOLDS]

It predicts each year from the first test year on from the years before it, and prints the seconds that it took. With
FOLDS, only that many of the first folds are fitted, and the rest are reckoned at their mean, although they are larger.
"""

import sys
import time
from pathlib import Path

import pandas as pd
from sklearn.ensemble import RandomForestRegressor

FIRST_MONTH, LAST_MONTH = 9, 7


def features(folder: Path) -> pd.DataFrame:
    """The yields beside their regions' columns, and the mean temperatures and total rain of each month."""
    path = next(folder.glob("weather.*"))
    weather = pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path, engine="pyarrow")
    dates = pd.to_datetime(weather["date"].astype("datetime64[s]"))
    weather = weather.assign(month=dates.dt.month, year=dates.dt.year + (dates.dt.month >= FIRST_MONTH))
    in_season = weather[(weather["month"] >= FIRST_MONTH) | (weather["month"] <= LAST_MONTH)]
    months = in_season.groupby(["region", "year", "month"]).agg({"tmin_c": "mean", "tmax_c": "mean", "rain_mm": "sum"})
    wide = months.unstack("month")
    wide.columns = [f"{name}_{month}" for name, month in wide.columns]
    yields = pd.read_csv(folder / "yields.csv")[["region", "year", "yield_t_ha"]]
    regions = pd.read_csv(folder / "regions.csv").set_index("region").select_dtypes("number")
    return yields.dropna().join(wide, on=["region", "year"]).join(regions, on="region").drop(columns="region")


def main(folder: Path, first_test_year: int, folds: int | None = None) -> float:
    start = time.perf_counter()
    rows = features(folder)
    prepared = time.perf_counter()
    years = sorted(rows["year"][rows["year"] >= first_test_year].unique())
    inputs = rows.drop(columns="yield_t_ha")
    for year in years[:folds]:
        is_earlier = rows["year"] < year
        forest = RandomForestRegressor(max_features=0.3, n_jobs=-1, random_state=0)
        forest.fit(inputs[is_earlier], rows["yield_t_ha"][is_earlier]).predict(inputs[rows["year"] == year])
    return prepared - start + (time.perf_counter() - prepared) * len(years) / len(years[:folds])


if __name__ == "__main__":
    print(main(Path(sys.argv[1]), *map(int, sys.argv[2:])))
