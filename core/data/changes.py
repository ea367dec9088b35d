"""How one version of a dataset differs from another, in sentences and value by value."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..geo import distance_km
from ..text import counted, date_in_words, listed, some, year_span
from .areas import without_derived_areas
from .contents import KEYS, PARENT, PLACE, YIELD
from .dataset import Dataset
from .variables import describe

CORRECTIONS = ["table", "region", "when", "column", "old", "new"]
MOST_CORRECTIONS_LISTED = 10_000
DAYS = ["region", "date"]
DETAILS = {"name": "The name", "crop": "The crop", "region_word": "The word for a region", "unit": "Your unit"}
FAR_KM = 50  # about one cell of a weather service's grid


@dataclass(frozen=True, eq=False)
class TableChange:
    """How a table has changed. Rows are told apart by their keys."""

    added: pd.DataFrame
    removed: pd.DataFrame
    new_columns: list[str]
    filled: dict[str, int]
    """For each old column, how many of its blanks have a value now."""
    corrected: pd.DataFrame
    """The keys, `column`, `old` and `new` of each value that is another now."""


def table_change(old: pd.DataFrame | None, new: pd.DataFrame | None, keys: list[str]) -> TableChange:
    nothing = pd.DataFrame(columns=keys)
    corrected = [pd.DataFrame(columns=[*keys, "column", "old", "new"])]
    if old is None or new is None:
        return TableChange(nothing if new is None else new, nothing if old is None else old, [], {}, corrected[0])
    if old.equals(new):
        return TableChange(nothing, nothing, [], {}, corrected[0])
    positions = pd.MultiIndex.from_frame(old[keys]).get_indexer(pd.MultiIndex.from_frame(new[keys]))
    is_kept = positions >= 0
    was, now = old.iloc[positions[is_kept]].reset_index(drop=True), new[is_kept].reset_index(drop=True)
    columns = [column for column in new.columns.drop(keys) if new[column].notna().any()]
    shared = [column for column in columns if column in old and old[column].notna().any()]
    filled = {column: int((was[column].isna() & now[column].notna()).sum()) for column in shared}
    for column in shared:
        differs = _differs(was[column], now[column])
        if differs.any():
            values = {"old": was[column][differs].astype(object), "new": now[column][differs].astype(object)}
            corrected.append(now.loc[differs, keys].assign(column=column, **values))
    is_gone = np.ones(len(old), dtype=bool)
    is_gone[positions[is_kept]] = False
    return TableChange(
        added=new[~is_kept],
        removed=old[is_gone],
        new_columns=[column for column in columns if column not in shared],
        filled={column: count for column, count in filled.items() if count},
        corrected=pd.concat(corrected[1:] or corrected, ignore_index=True),
    )


def _differs(old: pd.Series, new: pd.Series) -> pd.Series:
    """Whether a value that was there has changed by more than the rounding of its storage."""
    if is_numeric_dtype(old) and is_numeric_dtype(new):
        return old.notna() & ~np.isclose(old.to_numpy(float), new.to_numpy(float), rtol=1e-6, atol=1e-9)
    return old.notna() & (old.astype(object) != new.astype(object))


@dataclass(frozen=True, eq=False)
class Changes:
    sentences: tuple[str, ...]
    """What is new, corrected or gone. There are none if the two versions hold the same."""
    cautions: tuple[str, ...]
    """What the change leaves out of date or incomplete."""
    corrections: pd.DataFrame
    """`table`, `region`, `when`, `column`, `old` and `new`, for the first 10,000 values of each table."""


def changes_between(before: Dataset, after: Dataset) -> Changes:
    sentences = list(_details(before, after))
    old_yields = without_derived_areas(before.yields, before.notes)
    if (before.harvest, after.harvest) == ("open", "first"):
        old_yields = old_yields.assign(year=old_yields["year"] - 1)
        sentences.append("Every harvest moves to the first year of its season, as it is south of the equator.")
    tables = {
        "Regions": table_change(before.regions, after.regions, ["region"]),
        "Yields": table_change(old_yields, without_derived_areas(after.yields, after.notes), KEYS),
        "Weather": table_change(before.weather, after.weather, DAYS),
        "Monthly weather": table_change(before.monthly_weather, after.monthly_weather, DAYS),
        "Series": table_change(before.series, after.series, DAYS),
        "APSIM output": table_change(before.apsim, after.apsim, [*KEYS, "date"]),
    }
    for title, found in tables.items():
        if parts := list(_in_words(found, before, after)):
            sentences.append(f"{title}: {'; '.join(parts)}.")
    sentences.extend(_boundaries(before, after))
    corrections = [_listed(title, found.corrected, after) for title, found in tables.items() if len(found.corrected)]
    return Changes(
        sentences=tuple(sentences),
        cautions=tuple(_cautions(before, after, tables)),
        corrections=pd.concat(corrections, ignore_index=True) if corrections else pd.DataFrame(columns=CORRECTIONS),
    )


def _details(before: Dataset, after: Dataset) -> Iterator[str]:
    for field, words in DETAILS.items():
        if getattr(before, field) != getattr(after, field):
            yield f"{words}: “{getattr(after, field)}” in place of “{getattr(before, field)}”."
    if before.known_ahead != after.known_ahead:
        yield f"Known from sowing on: {some(map(_label, after.known_ahead)) or 'no column'}."
    if set(before.switched_on) != set(after.switched_on):
        yield f"Switched on as features: {some(map(_label, after.switched_on)) or 'no column'}."
    if before.harvest == "open" and after.harvest == "second":
        yield "A season such as 2019/20 stays the harvest of its second year."


def _label(column: str) -> str:
    label = {"name": "name", PARENT: "province"}.get(column) or describe(column).label
    return label if label[1:2].isupper() else label[:1].lower() + label[1:]


def _in_words(found: TableChange, before: Dataset, after: Dataset) -> Iterator[str]:
    if len(found.added):
        yield f"added {_extent(found.added, after)}"
    if found.new_columns:
        yield f"added {some(map(_label, found.new_columns))}"
    if found.filled:
        yield f"filled {counted(sum(found.filled.values()), 'blank')} of {some(map(_label, found.filled))}"
    if len(found.corrected):
        columns = some(map(_label, found.corrected["column"].unique()))
        yield f"corrected {counted(len(found.corrected), 'value')} of {columns}"
    if len(found.removed):
        yield f"removed {_extent(found.removed, before)}"


def _extent(rows: pd.DataFrame, dataset: Dataset) -> str:
    """Such as "19 seasons (2026) in 19 counties"."""
    names = dataset.names[list(rows["region"].unique())]
    where = listed(names) if len(names) <= 2 else counted(len(names), dataset.region_word)
    if "year" in rows:
        seasons = counted(len(rows.drop_duplicates(KEYS)), "season")
        return f"{seasons} ({year_span(rows['year'].min(), rows['year'].max())}) in {where}"
    if "date" in rows:
        span = " to ".join(dict.fromkeys(map(date_in_words, (rows["date"].min(), rows["date"].max()))))
        return f"{counted(len(rows), 'row')} ({span}) in {where}"
    return some(names)


def _boundaries(before: Dataset, after: Dataset) -> Iterator[str]:
    old = {} if before.shapes is None else dict(before.shapes.items())
    new = {} if after.shapes is None else dict(after.shapes.items())
    counts = {
        "added": len(new.keys() - old.keys()),
        "redrawn": sum(not old[region].equals_exact(new[region], 1e-9) for region in old.keys() & new.keys()),
        "removed": len(old.keys() - new.keys()),
    }
    if parts := [f"{verb} for {counted(count, after.region_word)}" for verb, count in counts.items() if count]:
        yield f"Boundaries: {'; '.join(parts)}."


def _listed(title: str, corrected: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    rows = corrected.head(MOST_CORRECTIONS_LISTED)
    when = next((rows[column].astype("str") for column in ("date", "year") if column in rows), "")
    shown = {side: rows[side].map(_written) for side in ("old", "new")}
    return rows.assign(table=title, region=rows["region"].map(dataset.names), when=when, **shown)[CORRECTIONS]


def _written(value: object) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.7g}" if isinstance(value, float | np.floating) else str(value).removesuffix(" 00:00:00")


def _cautions(before: Dataset, after: Dataset, tables: dict[str, TableChange]) -> Iterator[str]:
    weather = after.any_weather
    if weather is not None and len(added := tables["Regions"].added):
        lacking = added[~added["region"].isin(weather["region"].unique())]
        if len(lacking):
            yield f"There is no weather yet for {some(lacking['name'])}."
    if before.weather is not None and (gap := _gap_before(before.weather, tables["Weather"].added)):
        yield gap
    if before.any_weather is not None and len(moved := _moved_far(before, after)):
        yield f"The point of {some(after.names[moved])} has moved over {FAR_KM} km, and its weather stays as it was."
    if before.apsim is not None and after.apsim is not None:
        yield from _stale_runs(before.apsim, after, tables)


def _gap_before(stored: pd.DataFrame, added: pd.DataFrame) -> str:
    if added.empty:
        return ""
    ends = stored.groupby("region", observed=True)["date"].max()
    later = added[added["date"] > added["region"].astype("str").map(ends.to_dict()).astype(added["date"].dtype)]
    starts = later.groupby("region", observed=True)["date"].min()
    missing_days = pd.Series({region: (start - ends[region]).days - 1 for region, start in starts.items()}, dtype=int)
    if not missing_days.any():
        return ""
    region = missing_days.idxmax()
    return f"The weather has a gap of {counted(missing_days[region], 'day')} after {date_in_words(ends[region])}."


def _moved_far(before: Dataset, after: Dataset) -> list[str]:
    both = before.regions[["region", *PLACE]].merge(after.regions[["region", *PLACE]], on="region")
    return list(both["region"][distance_km(both["lat_x"], both["lon_x"], both["lat_y"], both["lon_y"]) > FAR_KM])


def _stale_runs(old_runs: pd.DataFrame, after: Dataset, tables: dict[str, TableChange]) -> Iterator[str]:
    """Tiller cannot run APSIM again, so it says which seasons' output no longer matches the data."""
    runs = tables["APSIM output"]
    if len(runs.added) or len(runs.corrected):
        return
    way_out = "Attach new output, or choose the built-in crop model."
    if len(corrected := tables["Weather"].corrected):
        stale = old_runs[[*KEYS, "date"]].merge(corrected[DAYS].drop_duplicates()).drop_duplicates(KEYS)
        if len(stale):
            yield f"The APSIM output of {counted(len(stale), 'season')} was made with the weather as it was. {way_out}"
    seasons = tables["Yields"].added.reindex(columns=[*KEYS, YIELD]).dropna()
    is_run = pd.MultiIndex.from_frame(seasons[KEYS]).isin(pd.MultiIndex.from_frame(old_runs[KEYS].drop_duplicates()))
    if count := (~is_run).sum():
        yield f"There is no APSIM output for {counted(count, 'new season')}. {way_out}"
