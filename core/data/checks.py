"""What every Dataset is checked for. Sound tables pass in a few sweeps, because forecasts make many copies."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype

from ..errors import DataError
from ..runs.fingerprint import fingerprint
from ..text import counted, some
from .areas import with_areas
from .compact import compact, comparable, is_long, plain, run_starts
from .contents import DAY, KEYS, PLACE, RADIATION, SEASON_DATES, WEATHER, YIELD, Contents, distinct_names
from .crops import crop_named
from .harvest_year import in_their_hemisphere
from .units import likely_yield_units, yield_unit
from .variables import WETTEST_MONTH_MM, describe

LOWEST_MEDIAN_T_HA = 0.15
READ_IT = "Dataset.from_frames reads other headings, units and layouts."


def checked(contents: Contents) -> dict[str, Any]:
    """The fields of a dataset with their types, order and repeats put right. Any other fault is a DataError."""
    notes = list(contents.notes)
    crop = crop_named(_words("crop", contents.crop)).name
    yields = _yields(contents.yields, notes)
    if not contents.keep_doubtful:
        _check_believable(yields, crop)
    yields = with_areas(yields, notes)
    regions = _regions(contents.regions, yields, notes)
    yields, harvest = in_their_hemisphere(yields, contents.harvest, regions["lat"], notes)
    if contents.weather is not None and contents.monthly_weather is not None:
        raise DataError(
            "The dataset has both weather and monthly_weather. Keep one of them, and set the other to None."
        )
    parts: dict[str, Callable[[pd.DataFrame, list[str]], pd.DataFrame]] = {
        "weather": _daily_weather,
        "monthly_weather": _monthly_weather,
        "series": _series,
        "apsim": _apsim,
    }
    tables = {
        name: _of_regions(name, check(table, notes), regions, notes)
        for name, check in parts.items()
        if (table := getattr(contents, name)) is not None
    }
    return tables | {
        "id": contents.id or fingerprint([contents.name, crop, yields[[*KEYS, YIELD]]]),
        "yields": yields,
        "regions": regions,
        "shapes": None if contents.shapes is None else _shapes(contents.shapes, regions),
        "harvest": harvest,
        "crop": crop,
        "region_word": _words("region_word", contents.region_word).lower(),
        "unit": yield_unit(_words("unit", contents.unit)).label,
        "known_ahead": _known_ahead(contents.known_ahead, yields, regions),
        "switched_on": tuple(contents.switched_on),
        "notes": tuple(notes),
    }


def _words(name: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise DataError(f"The dataset's {name} is {value!r}. Give it in words.")
    return " ".join(value.split())


def _known_ahead(columns: Sequence[str], yields: pd.DataFrame, regions: pd.DataFrame) -> tuple[str, ...]:
    """A fixed column is known anyway, so naming one does no harm."""
    named = [columns] if isinstance(columns, str) else list(columns)
    yearly = yields.columns.drop([*KEYS, YIELD])
    if unknown := [column for column in named if column not in (*yearly, *regions)]:
        raise DataError(
            f"'{unknown[0]}' is declared as known ahead, but is not a yearly column. "
            f"Those are: {some(yearly, 12) or 'none'}. Correct the name, or take it off the list."
        )
    return tuple(column for column in yearly if column in named)


def _yields(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    table = _typed("yields", table, KEYS, [YIELD])
    if table.empty:
        raise DataError("yields has no rows. Give a row for each region and year.")
    return _in_order("yields", table, KEYS, notes)


def _check_believable(yields: pd.DataFrame, crop: str) -> None:
    values = yields[YIELD].to_numpy()
    highest = crop_named(crop).highest_t_ha
    impossible = (values < 0) | (values > highest)
    harvested = values[values > 0]
    if len(harvested) and np.median(harvested) < LOWEST_MEDIAN_T_HA:
        impossible = (values > 0) & (values < LOWEST_MEDIAN_T_HA)
    if not impossible.any():
        return
    at = int(impossible.argmax())
    fix = "Correct it, or make it NaN."
    if impossible.mean() > 0.2 and len(harvested):
        units = " or ".join(likely_yield_units(float(np.median(harvested)), crop)) or "another unit"
        fix = f"If the column is in {units}, convert it, or give Dataset.from_frames that unit."
    raise DataError(
        f"{_where('yields', yields, at)}: a {crop} yield of {values[at]:,.6g} t/ha is not believable. {fix}"
    )


def _regions(table: pd.DataFrame, yields: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A row for each region of the yields, in the order given, each with a name and room for its coordinates."""
    table = _typed("regions", table, ["region"], [])
    if not table["region"].is_unique:
        table = _without_repeats("regions", table, ["region"], notes)
    codes = yields["region"].drop_duplicates()
    lacking = codes[~codes.isin(table["region"])]
    if len(table) and len(lacking) == len(codes):
        raise _no_match("regions", table, codes)
    if len(lacking):
        if len(table):
            notes.append(f"regions has no row for {some(lacking)}.")
        table = pd.concat([table, lacking.to_frame()], ignore_index=True).astype({"region": "str"})
    for column in ("name", *PLACE):
        if column not in table:
            table[column] = np.nan
    if table["name"].dtype != "str" or table["name"].hasnans or not table["name"].is_unique:
        table["name"] = distinct_names(table.set_index("region")["name"]).array
    for column in PLACE:
        table[column] = _numbers("regions", table, column)
    _check_range("regions", table, "lat", describe("lat").plausible)
    _check_range("regions", table, "lon", (-180, 360))
    if (table["lon"] > 180).any():
        table["lon"] = table["lon"].mask(table["lon"] > 180, table["lon"] - 360)
    return table


def _shapes(shapes: pd.Series, regions: pd.DataFrame) -> pd.Series:
    if not isinstance(shapes, pd.Series) or not all(hasattr(shape, "wkb") for shape in shapes.array[:1]):
        raise DataError("shapes must be polygons indexed by region. Give a GeoDataFrame to Dataset.from_frames.")
    codes = _codes(shapes.index.to_series())
    if not codes.is_unique:
        raise DataError(f"shapes has {codes[codes.duplicated()].iloc[0]} twice. Merge its polygons into one.")
    known = codes.isin(regions["region"]).to_numpy()
    if not known.any():
        raise _no_match("shapes", codes.to_frame("region"), regions["region"])
    polygons = pd.Series(shapes.to_numpy(), pd.Index(codes, name="region"), dtype=object)[known]
    if max(map(abs, polygons.iloc[0].bounds)) > 360:
        raise DataError("shapes are not in longitude and latitude. Give a GeoDataFrame to Dataset.from_frames.")
    return polygons


def _daily_weather(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    table = _weather("weather", table, describe("rain_mm").plausible, notes)
    steps = np.diff(table["date"].head(100).to_numpy())
    forward = steps[steps > np.timedelta64(0)]
    if len(forward) >= 12 and forward.min() > np.timedelta64(1, "D"):
        raise DataError(f"weather has no two days in a row, so it is not daily. Give it as monthly_weather. {READ_IT}")
    return table


def _monthly_weather(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    table = _weather("monthly_weather", table, (0, WETTEST_MONTH_MM), notes)
    dates = table["date"].to_numpy()
    months = dates.astype("datetime64[M]").astype(DAY)
    if "days" in table or (months == dates).all():
        return table
    table = table.assign(date=months)
    if table.duplicated(["region", "date"]).any():
        raise DataError(f"monthly_weather has several rows in one month. Give daily rows as weather. {READ_IT}")
    return table


def _weather(name: str, table: pd.DataFrame, rain_mm: tuple[float, float], notes: list[str]) -> pd.DataFrame:
    is_compact = name == "weather" and isinstance(table, pd.DataFrame) and is_long(table)
    table = _typed(name, table, ["region", "date"], [], is_compact)
    if not any(column in table for column in WEATHER):
        raise DataError(f"{name} has none of the columns {', '.join(WEATHER)}. Add them. {READ_IT}")
    for column in WEATHER:
        if column not in table:
            table[column] = np.float32("nan")
    for column in (*WEATHER, RADIATION):
        if column in table:
            table[column] = _numbers(name, table, column, keep_single=True)
            _check_range(name, table, column, rain_mm if column == "rain_mm" else describe(column).plausible)
    table = compact(table) if is_compact else plain(table)
    low, high = table["tmin_c"].to_numpy(), table["tmax_c"].to_numpy()
    if (swapped := low > high).any():
        table = table.assign(tmin_c=np.where(swapped, high, low), tmax_c=np.where(swapped, low, high))
        notes.append(f"{name}: minimum and maximum temperature were swapped in {counted(swapped.sum(), 'row')}.")
    return _in_order(name, table, ["region", "date"], notes)


def _series(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    table = _typed("series", table, ["region", "date"], [])
    variables = table.columns.drop(["region", "date"])
    if variables.empty:
        raise DataError("series has no variable. Add a column for each, such as 'ndvi'.")
    for column in variables:
        table[column] = _numbers("series", table, column)
    return _in_order("series", table, ["region", "date"], notes)


def _apsim(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    keys = [*KEYS, "date"]
    return _in_order("apsim", _typed("apsim", table, keys, ["yield_kg_ha"]), keys, notes)


def _typed(
    name: str, table: pd.DataFrame, keys: list[str], amounts: list[str], is_compact: bool = False
) -> pd.DataFrame:
    """A copy of the table, numbered from 0, whose keys are filled in and of the contract's types."""
    if not isinstance(table, pd.DataFrame):
        raise DataError(f"{name} is a {type(table).__name__}. Give a pandas DataFrame, or use load_dataset for files.")
    in_index = [level for level in table.index.names if level in keys and level not in table]
    table = (table.reset_index(in_index) if in_index else table).reset_index(drop=True)
    if not table.columns.is_unique:
        raise DataError(f"{name} has the column '{table.columns[table.columns.duplicated()][0]}' twice. Keep one.")
    for column in (*keys, *amounts):
        if column not in table:
            raise DataError(f"{name} has no column '{column}'. It has: {some(table.columns, 12)}. {READ_IT}")
    for column in keys:
        if table[column].hasnans:
            row = table[column].isna().idxmax() + 1
            raise DataError(f"{name}, row {row}: the {column} is missing. Fill it in, or delete the row.")
    table["region"] = _categories(table["region"]) if is_compact else _codes(table["region"])
    if "year" in keys:
        table["year"] = _years(name, table)
    for column in ("date", *SEASON_DATES):
        if column in table:
            table[column] = _dates(name, table, column)
    for column in amounts:
        table[column] = _numbers(name, table, column)
    return table


def _codes(labels: pd.Series) -> pd.Series:
    """Regions as text: 7, not 7.0."""
    if isinstance(labels.dtype, pd.CategoricalDtype):
        labels = plain(labels.to_frame("region"))["region"]
    if is_numeric_dtype(labels) and (labels % 1 == 0).all():
        labels = labels.astype("int64")
    return labels.astype("str")


def _categories(labels: pd.Series) -> pd.Series:
    """`_codes` of a long column, with each text held once."""
    labels = labels.astype("category")
    codes = _codes(labels.cat.categories.to_series())
    return labels.cat.rename_categories(codes.array) if codes.is_unique else _codes(labels).astype("category")


def _years(name: str, table: pd.DataFrame) -> pd.Series:
    years = table["year"] if table["year"].dtype == "int64" else _numbers(name, table, "year")
    low, high = describe("year").plausible
    values = years.to_numpy()
    if (wrong := (values < low) | (values > high) | (values != values.round())).any():
        row = int(wrong.argmax())
        raise DataError(f"{name}, row {row + 1}: {values[row]:g} is not a harvest year. Write it like 2020.")
    return years.astype("int64")


def _dates(name: str, table: pd.DataFrame, column: str) -> pd.Series:
    """Whole days. Text is taken only in the one order that nobody can misread."""
    given = days = table[column]
    if given.dtype != DAY:
        if not is_datetime64_any_dtype(given):
            days = pd.to_datetime(given.astype("str"), format="ISO8601", errors="coerce")
        if (unread := days.isna() & given.notna()).any():
            problem = f"'{given[unread.idxmax()]}' is not a date like 2024-03-31"
            raise DataError(f"{name}, row {unread.idxmax() + 1}, column '{column}': {problem}. {READ_IT}")
        days = days.dt.tz_localize(None).astype(DAY)
    return days if pd.DatetimeIndex(days).is_normalized else days.dt.normalize()


def _numbers(name: str, table: pd.DataFrame, column: str, *, keep_single: bool = False) -> pd.Series:
    given = table[column]
    is_typed = given.dtype == float or (keep_single and given.dtype == np.float32)
    numbers = given if is_typed else pd.to_numeric(given, errors="coerce").astype(float)
    wrong = np.isinf(numbers.to_numpy()) | is_bool_dtype(given)
    if numbers is not given:
        wrong |= (numbers.isna() & given.notna()).to_numpy()
    if wrong.any():
        at = int(wrong.argmax())
        raise DataError(
            f"{name}, row {at + 1}, column '{column}': '{given.iloc[at]}' is not a number. Correct it, or make it NaN."
        )
    return numbers


def _check_range(name: str, table: pd.DataFrame, column: str, limits: tuple[float, float]) -> None:
    values, variable = table[column].to_numpy(), describe(column)
    if (wrong := (values < limits[0]) | (values > limits[1])).any():
        at = int(wrong.argmax())
        raise DataError(
            f"{_where(name, table, at)}: {column} is {values[at]:g}, but must lie between {limits[0]:g} and "
            f"{limits[1]:g} {variable.unit}. Convert the column to {variable.unit}, or correct the value."
        )


def _where(name: str, table: pd.DataFrame, position: int) -> str:
    """A row by its keys, such as "yields, Pest 2020"."""
    keys = table.iloc[position].filter(["region", "year", "date"])
    return f"{name}, " + " ".join(str(key).removesuffix(" 00:00:00") for key in keys)


def _in_order(name: str, table: pd.DataFrame, keys: list[str], notes: list[str]) -> pd.DataFrame:
    """The table sorted by its keys, with one row for each."""
    rises = np.zeros(max(len(table) - 1, 0), dtype=bool)
    for column in reversed(keys):
        values = comparable(table[column])
        rises = (values[1:] > values[:-1]) | (rises & (values[1:] == values[:-1]))
    if rises.all():
        return table
    return _without_repeats(name, table, keys, notes).sort_values(keys, ignore_index=True)


def _without_repeats(name: str, table: pd.DataFrame, keys: list[str], notes: list[str]) -> pd.DataFrame:
    if not table.duplicated(keys).any():
        return table
    distinct = table.drop_duplicates(ignore_index=True)
    if (twice := distinct.duplicated(keys)).any():
        raise DataError(
            f"{_where(name, distinct, twice.idxmax())}: there are two rows, and they differ. Delete or correct one."
        )
    notes.append(f"{name}: {counted(len(table) - len(distinct), 'row')} repeated another, and counted once.")
    return distinct


def _of_regions(name: str, table: pd.DataFrame, regions: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A sorted table without the rows of regions that the dataset does not have."""
    codes = set(table["region"].take(run_starts(table["region"])))
    unknown = sorted(codes - set(regions["region"]))
    if not unknown:
        return table
    if len(unknown) == len(codes):
        raise _no_match(name, table, regions["region"])
    notes.append(f"{name}: the rows of {some(unknown)} match no region, and are not used.")
    return table[~table["region"].isin(unknown)].reset_index(drop=True)


def _no_match(name: str, table: pd.DataFrame, codes: pd.Series) -> DataError:
    return DataError(
        f"{name}: no row matches a region. It has {some(table['region'].unique())}, while the yields have "
        f"{some(codes)}. Give both the same codes."
    )
