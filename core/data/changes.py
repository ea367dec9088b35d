"""How one version of a dataset differs from another, in sentences and value by value."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..geo import distance_km
from ..text import counted, date_in_words, listed, some, year_span
from .areas import without_derived_areas
from .contents import KEYS, PARENT, PLACE, RADIATION, WEATHER
from .dataset import Dataset
from .table_change import TableChange, table_change
from .variables import describe
from .weather.blocks import first_and_last_days

CORRECTIONS = ["table", "region", "when", "column", "old", "new"]
DAYS = ["region", "date"]
DETAILS = {"name": "The name", "crop": "The crop", "region_word": "The word for a region", "unit": "Your unit"}
FAR_KM = 50  # about one cell of a weather service's grid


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
    if after.any_weather is not None and (gone := _weather_variables(before) - _weather_variables(after)):
        sentences.append(f"The weather no longer has {listed(sorted(map(_label, gone)))}.")
    sentences.extend(_boundaries(before, after))
    corrections = [_listed(title, found.values, after) for title, found in tables.items() if found.replaced]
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
        yield f"filled {counted(found.filled.total(), 'blank')} of {some(map(_label, found.filled))}"
    if found.replaced:
        yield f"corrected {counted(found.replaced.total(), 'value')} of {some(map(_label, found.replaced))}"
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


def _weather_variables(dataset: Dataset) -> set[str]:
    weather = dataset.any_weather
    if weather is None:
        return set()
    return {column for column in (*WEATHER, RADIATION) if column in weather and weather[column].notna().any()}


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


def _listed(title: str, rows: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    when = next((rows[column].map(_written) for column in ("date", "year") if column in rows), "")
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
            yield f"There is no weather yet for {some(after.names[lacking['region']])}."
    if before.weather is not None and (gap := _gap_before(before.weather, tables["Weather"].added)):
        yield gap
    if before.any_weather is not None and len(moved := _moved_far(before, after)):
        yield f"The point of {some(after.names[moved])} has moved over {FAR_KM} km, and its weather stays as it was."
    if before.apsim is not None and after.apsim is not None:
        yield from _stale_runs(before.apsim, after, tables)


def _gap_before(stored: pd.DataFrame, added: pd.DataFrame) -> str:
    if added.empty:
        return ""
    ends = first_and_last_days(stored)["last"]
    later = added[added["date"] > ends.reindex(added["region"]).to_numpy()]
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
        stale = old_runs[[*KEYS, "date"]].merge(corrected.astype({"region": "str"})).drop_duplicates(KEYS)
        if len(stale):
            yield f"The APSIM output of {counted(len(stale), 'season')} was made with the weather as it was. {way_out}"
    seasons = after.observed[KEYS].merge(tables["Yields"].added.astype({"region": "str", "year": "int64"}))
    is_run = pd.MultiIndex.from_frame(seasons[KEYS]).isin(pd.MultiIndex.from_frame(old_runs[KEYS].drop_duplicates()))
    if count := (~is_run).sum():
        yield f"There is no APSIM output for {counted(count, 'new season')}. {way_out}"
