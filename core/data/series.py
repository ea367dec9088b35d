"""Dated series, such as NDVI: long and wide tables, CY-Bench's, and Earth Engine's exports."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from ..errors import DataError
from .contents import DAY
from .joins import Keyed, regions_of
from .leaks import LABEL, TIME, objection_to_name
from .ledger import NOT_USED, Fates, account, used_as
from .matching import RegionIndex, usual_spelling
from .missing import without_codes
from .tables import Table, key
from .tables.cells import is_missing
from .tables.roles import FEATURE
from .weather.days import are_within_years, date_columns, row_dates
from .weather.places import place_column

KEYS = ["region", "date"]
DATE_IN_TEXT = r"(?<!\d)((?:19|20)\d\d)[-_./]?(0[1-9]|1[0-2])(?:[-_./]?([0-3]\d))?(?!\d)"
FEWEST_DATES = 4
VARIABLE_HEADINGS = ("variable", "band", "index", "indicator", "parameter", "series", "measure")
# Earth Engine heads the result of a reducer with the reducer's name, so the file's name must say what was reduced.
UNNAMED = ("", "x", "value", "values", "mean", "median", "first", "average", "avg")
USUAL_NAMES = r"ndvi|evi2?|fa?par|lai|ndwi|gpp|npp|lst|ssm|rsm|soil_moisture"
SPELLINGS = {"fpar": "fapar"}
# Shares that satellite products store as whole numbers, each with the factor that they are stored by.
STORED_TIMES = {"ndvi": 10_000, "evi": 10_000, "fapar": 100}
MODIS_FILL = -3000
FIRST_DAYS_OF_MONTH = {"month": (1,), "dekad": (1, 11, 21)}
COMPOSITE_DAYS = {"16 days": 16, "8 days": 8, "4 days": 4}
PERIODS = (*FIRST_DAYS_OF_MONTH, *COMPOSITE_DAYS)
MOSTLY = 0.7  # not all, because composites start afresh on 1 January


def is_series_table(table: Table) -> bool:
    """Whether it has numbers for several dates in a year, down the side or across the top."""
    with suppress(DataError):
        any_order = replace(table, options=table.options.changed(day_first=True))
        if column := date_columns(table).get("date"):  # a slip among the dates is for the reader to report
            any_order = any_order.rows(table.text(column).str.contains(r"\d"))
        dates = pd.Series(_dated_headings(table)) if _dated_headings(table) else _dates(any_order, {})
        return dates.nunique() >= FEWEST_DATES and are_within_years(dates)
    return False


def read_series(table: Table, regions: pd.DataFrame | None = None, known: pd.DataFrame | None = None) -> Keyed:
    """`region`, `date` (the last day that a value draws on) and a column for each variable.

    Given `regions`, rows are matched to them. `known` series, which the table may continue, settle its step and scale.
    """
    is_blank = pd.concat([is_missing(table.text(column)) for column in table.columns], axis=1).all(axis=1)
    table = table.without(is_blank, "it is blank")
    fates: Fates = {}
    notes = table.notes
    across = _dated_headings(table)
    dates = None if across else _dates(table, fates)
    place = _place(table, dates, regions, fates)
    values = (
        _from_dates_across(table, across, place, fates)
        if dates is None
        else _from_rows(table, dates, place, regions, fates)
    )
    if values.empty:
        raise table.lacks("column of numbers that change with the date", "Add one, or say which it is (--column).")
    if regions is not None:
        values["region"] = _as_regions(table, values["region"], regions)
    strangers = values[values["region"].isna()]
    values = values.dropna(subset="region")
    rows = _side_by_side(table, values, notes)
    record = _continued(known, rows)
    if not _is_in_contract(table):
        rows = _dated_by_last_day(table, rows, record, notes)
    rows = _as_shares(table, rows, record, notes)
    if len(strangers):
        notes.append(f"{table.name}: {strangers['row'].nunique():,} rows match no region, and are not used.")
    ledger = account(table, fates, values["row"].unique(), other_rows="they have no value, or match no region")
    return Keyed(rows, tuple(notes), table.left_out, ledger)


def _dated_headings(table: Table) -> dict[str, pd.Timestamp]:
    """Headings such as `2020-03-31` and `2020_03_21_NDVI`, where the table has a run of them."""
    dates = _dates_in(pd.Series(table.columns, table.columns)).dropna()
    are_crop_years = (dates.dt.month == (dates.dt.year + 1) % 100).all()  # such as 2009-10
    return dates.to_dict() if dates.nunique() >= FEWEST_DATES and not are_crop_years else {}


def _dates_in(text: pd.Series) -> pd.Series:
    parts = text.str.extract(DATE_IN_TEXT).replace("", None)
    return pd.to_datetime(parts[0] + "-" + parts[1] + "-" + parts[2].fillna("01"), errors="coerce").astype(DAY)


def _dates(table: Table, fates: Fates) -> pd.Series:
    """An export of Earth Engine with no date column still has each image's date in its index."""
    columns, index = date_columns(table), table.find("system_index")
    if index and not columns and (dates := _dates_in(table.text(index))).notna().all():
        fates[index] = used_as("date")
        return dates
    fates |= {column: used_as(part) for part, column in columns.items()}
    return row_dates(table)


def _place(table: Table, dates: pd.Series | None, regions: pd.DataFrame | None, fates: Fates) -> str | None:
    """An export carries every property of its shapes, so the column of places is the one that matches most regions."""
    place = place_column(table, dates, fates, "region")
    if regions is not None and not table.find("region"):
        index = RegionIndex(regions)
        labels = [
            c for c in table.columns if c not in fates and (not table.is_numeric(c) or objection_to_name(c) == LABEL)
        ]
        matches = {column: len(set(index.match(table.text(column).unique()).values())) for column in labels}
        best = max(matches, key=lambda column: (matches[column], column == place), default=None)
        place = best if best and matches[best] else place
    if place is None and dates is None and not table.is_numeric(table.columns[0]):
        place = table.columns[0]
    fates[place] = used_as("region")
    return place


def _variable(table: Table, heading: str) -> str:
    name = key(heading)
    if name in UNNAMED:
        around = key(" ".join([*table.titles, table.options.sheet or "", table.name]))
        usual = re.search(rf"(?<![a-z])({USUAL_NAMES})(?![a-z])", around)
        name = usual[1] if usual else key(PurePosixPath(table.name.removesuffix(".gz")).stem)
    return variable_name(name)


def variable_name(heading: str) -> str:
    """What a dataset calls the series under a heading."""
    return SPELLINGS.get(key(heading), key(heading))


def _long(table: Table, heading: str, **labels: object) -> pd.DataFrame:
    """One column's values as rows of `row`, `region`, `date`, `variable` and `value`."""
    values = without_codes(table.numbers(heading))
    return pd.DataFrame({**labels, "value": values}).dropna(subset="value").reset_index(names="row")


def _from_dates_across(table: Table, dates: dict[str, pd.Timestamp], place: str | None, fates: Fates) -> pd.DataFrame:
    region = table.text(place, required=True) if place else ""
    named = _named_variables(table, fates)
    parts = []
    for heading, date in dates.items():
        variable = _variable(table, re.sub(DATE_IN_TEXT, " ", heading)) if named is None else named
        parts.append(_long(table, heading, region=region, date=date, variable=variable))
        fates[heading] = used_as("the values of one date")
    return pd.concat(parts, ignore_index=True)


def _named_variables(table: Table, fates: Fates) -> pd.Series | None:
    """Each row's variable, in a table that has a column of their names."""
    column = table.find(*VARIABLE_HEADINGS)
    if column is None or column in fates or table.is_numeric(column):
        return None
    fates[column] = used_as("variable")
    names = table.text(column, required=True)
    return names.map({name: _variable(table, name) for name in names.unique()})


def _from_rows(
    table: Table, dates: pd.Series, place: str | None, regions: pd.DataFrame | None, fates: Fates
) -> pd.DataFrame:
    region = table.text(place, required=True) if place else pd.Series("", table.cells.index)
    named = _named_variables(table, fates)
    numeric = [column for column in table.columns if column not in fates and table.is_numeric(column)]
    places_across = (
        place is None and regions is not None and 2 * len(RegionIndex(regions).match(numeric)) > len(numeric)
    )
    parts = [pd.DataFrame()]
    for column in numeric:
        if places_across:
            variable = _variable(table, "") if named is None else named
            parts.append(_long(table, column, region=column, date=dates, variable=variable))
            fates[column] = used_as("one region's values")
        elif reason := _why_no_series(table, column, region):
            fates[column] = NOT_USED + reason
        else:
            is_value = named is not None and (key(column) in UNNAMED or len(numeric) == 1)
            variable = named if is_value else _variable(table, column)
            parts.append(_long(table, column, region=region, date=dates, variable=variable))
            fates[column] = used_as("the values" if is_value else f"the series '{variable}'")
    return pd.concat(parts, ignore_index=True)


def _why_no_series(table: Table, column: str, region: pd.Series) -> str:
    if table.roles.get(column) == FEATURE or (_is_in_contract(table) and key(table.name).startswith("series")):
        return ""
    objection = objection_to_name(column)
    if objection in (LABEL, TIME) or key(column) == "count":
        return (objection or LABEL).reason
    never_changes = region.duplicated().any() and (table.cells[column].groupby(region).nunique() <= 1).all()
    return "it never changes within a region" if never_changes else ""


def _as_regions(table: Table, labels: pd.Series, regions: pd.DataFrame) -> pd.Series:
    """A table with no places is that of the only region, or of the one that its file is named after."""
    if (labels != "").any():
        return regions_of(table, labels, regions)
    stem = key(PurePosixPath(table.name).stem)
    region = (
        regions["region"].iloc[0] if len(regions) == 1 else RegionIndex(regions).find(re.sub(USUAL_NAMES, "", stem))
    )
    if region is None:
        raise table.lacks("region column", "Head one 'region', or say which it is (--column).")
    return pd.Series(region, labels.index)


def _side_by_side(table: Table, values: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    values = values.assign(region=usual_spelling(values["region"].astype("str"), values[["date"]]))
    same = [*KEYS, "variable"]
    distinct = values.drop_duplicates([*same, "value"])
    if (twice := distinct.duplicated(same)).any():
        if not table.find("system_index"):
            row, region, date = distinct.loc[twice.idxmax(), ["row", *KEYS]]
            problem = f"{region} has {date:%Y-%m-%d} twice, with different values. Delete or correct one of them."
            raise table.error(row, None, problem.strip())
        notes.append(f"{table.name}: where several images cover a region on one day, their mean is used.")
    rows = distinct.groupby(same)["value"].mean().unstack("variable")
    return rows[values["variable"].unique()].rename_axis(columns=None).reset_index()


def _continued(known: pd.DataFrame | None, rows: pd.DataFrame) -> pd.DataFrame:
    """What is known of the variables of some new rows. It may be empty."""
    if known is None:
        return rows.head(0)
    record = known.filter(rows.columns)
    return record.dropna(subset=record.columns.drop(KEYS), how="all")


def _is_in_contract(table: Table) -> bool:
    """Whether the table heads its keys as the contract does, and so promises that a date is its period's last day."""
    if not set(KEYS) <= set(table.columns) or table.find("system_index") or table.own("date") != "date":
        return False
    return not re.fullmatch(r"\d{4}[-/]\d\d?", str(table.cells["date"].iloc[0]))


def _dated_by_last_day(table: Table, rows: pd.DataFrame, record: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Products date a composite by its first day, on which a forecast could not yet have known it.

    One or two dates fit several periods by chance, so then the `record` that they continue tells which it is.
    """
    dates = rows["date"]
    fitting = [period for period in PERIODS if _starts(dates, period).all()]
    if dates.nunique() < FEWEST_DATES <= record["date"].nunique():
        next_days = record["date"].drop_duplicates() + pd.Timedelta(days=1)
        usual = [period for period in PERIODS if _starts(next_days, period).mean() > MOSTLY]
        fitting = [period for period in usual[:1] if period in fitting]
    if not fitting:
        return rows
    period = fitting[0]
    month_end = dates + pd.to_timedelta(dates.dt.days_in_month - dates.dt.day, unit="D")
    if period == "month":
        last = month_end
    elif period == "dekad":
        last = month_end.where(dates.dt.day == 21, dates + pd.Timedelta(days=9))
    else:
        if table.find("system_index") and {"ndvi", "evi"} & set(rows):
            period = "16 days"  # Terra's and Aqua's 16-day indices alternate, 8 days apart
        last = dates + np.timedelta64(COMPOSITE_DAYS[period] - 1, "D")
    notes.append(f"{table.name}: each date is the start of its {period}, so the value counts from the last day.")
    return rows.assign(date=last.astype(DAY))


def _starts(dates: pd.Series, period: str) -> pd.Series:
    """Whether each date is the first day of one of the `PERIODS`."""
    if period in FIRST_DAYS_OF_MONTH:
        return dates.dt.day.isin(FIRST_DAYS_OF_MONTH[period])
    return dates.dt.day_of_year % COMPOSITE_DAYS[period] == 1


def _as_shares(table: Table, rows: pd.DataFrame, record: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A whole season reaches a tenth of its scale. A few winter dates that continue a `record` of shares need not."""
    for name, factor in STORED_TIMES.items():
        continues_shares = name in record and record[name].quantile(0.95) <= 1
        least = factor / 100 if continues_shares else factor / 10
        if name in rows and least < rows[name].quantile(0.95) <= factor:
            rows[name] = rows[name].mask(rows[name] == MODIS_FILL) / factor
            notes.append(f"{table.name}: {name} is stored times {factor:,}, and is divided by that.")
    return rows
