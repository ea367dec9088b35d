"""Tables about regions, seasons or APSIM's days, keyed by the regions of the yields."""

from dataclasses import dataclass, replace

import pandas as pd

from ..errors import DataError
from ..text import some
from .attributes import day_of_year_dates, read_attributes
from .contents import KEYS, PARENT, YIELD, Contents
from .leaks import LABEL, is_label
from .ledger import NOT_USED, Fates, account, used_as
from .matching import RegionIndex
from .tables import Table, key
from .yields.plan import Plan

CYBENCH_SEASON_DAYS = (120, 330)  # from a short spring wheat to a long winter wheat


@dataclass(frozen=True, eq=False)
class Keyed:
    rows: pd.DataFrame
    notes: tuple[str, ...]
    left_out: pd.DataFrame
    ledger: pd.DataFrame
    switched_on: tuple[str, ...] = ()


def read_features(plan: Plan, contents: Contents | None = None, *, yearly: bool = False) -> Keyed:
    """One row for each region, or each region and year. Given `contents`, rows are matched to its regions."""
    table, notes = _cybench(plan.table) if plan.office == "CY-Bench" else (plan.table, [])
    if plan.places.region is None:
        raise table.lacks("region column", "Head one 'region', or say which it is (--column).")
    if yearly and plan.year is None:
        raise table.lacks("year column", "Head one 'year', or say which it is (--column).")
    labels = plan.places.labels(table)
    rows = pd.DataFrame(
        {"region": labels["region"] if contents is None else matched_regions(table, labels, contents.regions)}
    )
    table = table.without(rows["region"].isna(), "'" + labels["region"] + "' has no yields")
    rows = rows.dropna()
    if yearly and plan.year:
        rows["year"] = plan.years(table, plan.year)
    keys = list(rows.columns)
    parent = plan.places.parent if yearly else table.find(PARENT) or plan.places.parent
    crop = contents.crop if contents else "wheat"
    attributes = read_attributes(table, {*plan.label_columns, parent}, crop, plan.options.as_saved)
    if contents is not None and not plan.options.as_saved:
        amounts = contents.yields.filter([*KEYS, YIELD, "area_ha"])
        beside = rows.join(attributes.values).drop_duplicates(keys).drop(columns="area_ha", errors="ignore")
        attributes = attributes.against_yields(table, amounts.merge(beside, how="left", on=keys), contents.crop)
    rows = rows.join(attributes.values)
    if plan.places.name and not yearly:
        rows.insert(1, "name", labels["name"].mask(labels["name"] == ""))
    if parent and not yearly:
        parents = table.text(parent)
        rows[PARENT] = parents.mask(parents == "")
    repeated = rows.duplicated()
    table, rows = table.without(repeated, "repeats an earlier row"), rows[~repeated]
    _check_once(table, rows, keys)
    labelled = {
        plan.places.region: "region",
        plan.places.name: "name",
        parent: "the wider place",
        plan.year: "year",
    }
    fates = dict.fromkeys(plan.label_columns, NOT_USED + LABEL.reason) | attributes.fates
    fates |= {column: used_as(role) for column, role in labelled.items()}
    notes = [*table.notes, *notes, *attributes.notes]
    return Keyed(
        rows.reset_index(drop=True), tuple(notes), table.left_out, account(table, fates), attributes.switched_on
    )


def matched_regions(table: Table, labels: pd.DataFrame, regions: pd.DataFrame) -> pd.Series:
    """Each row's region, by its code, its code within its province, or its name."""
    index = RegionIndex(regions)
    found = pd.Series(None, index=labels.index, dtype="str")
    for spelling in (labels["region"], labels["region"] + ", " + labels["parent"], labels["name"]):
        unclaimed = {label: region for label, region in index.match(spelling.unique()).items() if label}
        found = found.fillna(spelling.map(unclaimed).astype("str").where(lambda match, taken=found: ~match.isin(taken)))
    if found.isna().all():
        raise DataError(
            f"{table.name}: no row matches a region. It has {some(labels['region'].unique())}, while the yields have "
            f"{some(regions['region'])}. Give both the same codes or names."
        )
    return found


def regions_of(table: Table, labels: pd.Series, regions: pd.DataFrame) -> pd.Series:
    """The region of each of many labels, which may be codes or names. It is missing where none matches."""
    positions, distinct = labels.factorize(use_na_sentinel=False)
    places = pd.DataFrame({"region": distinct, "parent": "", "name": ""})
    return matched_regions(table, places, regions).take(positions).set_axis(labels.index)


def _check_once(table: Table, rows: pd.DataFrame, keys: list[str]) -> None:
    twice = rows.duplicated(keys)
    if twice.any():
        second = rows.loc[twice.idxmax(), keys]
        first = (rows[keys] == second).all(axis=1).idxmax()
        problem = f"{', '.join(map(str, second))} is also in row {first}. Delete or correct one of them."
        raise table.error(twice.idxmax(), None, problem)


def _cybench(table: Table) -> tuple[Table, list[str]]:
    """CY-Bench gives water capacity in cm/m, and the season's start and end as days of the year."""
    cells, notes, originals = table.cells.copy(), [], dict(table.originals)
    for alias, name, factor in (("awc", "awc_mm_m", 10), ("bulk_density", "bulk_density_g_cm3", 1)):
        if column := table.find(alias):
            cells = cells.drop(columns=column).assign(**{name: table.numbers(column) * factor})
            originals[name] = column
    start, end = table.find("sos"), table.find("eos")
    if start and end:
        length = (table.numbers(end) - table.numbers(start)) % 365
        plausible = length.between(*CYBENCH_SEASON_DAYS)
        sown = day_of_year_dates(table.numbers(start).where(plausible))
        cells = cells.drop(columns=[start, end]).assign(sowing_date=sown)
        originals["sowing_date"] = start
        table = replace(table, fates={**table.fates, end: "used to check the season's length"})
        notes.append(f"{table.name}: the start of each season is taken as its sowing date.")
        if not plausible.all():
            notes.append(
                f"{table.name}: the start is implausible, and not used, in row {some(cells.index[~plausible], 20)}. "
                f"It gives a season outside {CYBENCH_SEASON_DAYS[0]} to {CYBENCH_SEASON_DAYS[1]} days."
            )
    return replace(table, cells=cells, originals=originals), notes


def read_apsim(table: Table, regions: pd.DataFrame, as_saved: bool = False) -> Keyed:
    """The contract's table of daily simulator output."""
    region, year, date, grain = (table.require(name) for name in ("region", "year", "date", "yield_kg_ha"))
    labels = table.text(region, required=True)
    found = regions_of(table, labels, regions)
    unknown = labels[found.isna()].unique()
    whole, table = table, table.rows(found.notna())
    rows = pd.DataFrame({"region": found.dropna().astype("str"), "year": table.years(year)})
    rows["date"] = table.dates(date, required=True)
    fates: Fates = {region: used_as("region"), year: used_as("year"), date: used_as("date")}
    others = [column for column in table.columns if column not in fates]
    outputs = [
        column
        for column in others
        if column == grain or (table.is_numeric(column) and (as_saved or not is_label(column)))
    ]
    rows = rows.join(pd.DataFrame({key(column): table.numbers(column) for column in outputs}))
    for column in others:
        fates[column] = used_as("simulator output") if column in outputs else NOT_USED + LABEL.reason
    _check_once(table, rows, ["region", "year", "date"])
    notes = [f"{table.name}: the runs of {some(unknown)} match no region, and are not used."] if len(unknown) else []
    ledger = account(whole, fates, rows.index, other_rows="they match no region")
    return Keyed(rows.sort_values([*KEYS, "date"], ignore_index=True), tuple(notes), table.left_out, ledger)
