"""Gathering a dataset's contents from its sources. Only the yields are required; each other part adds what it has."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ..errors import DataError
from ..geo import is_southern
from ..scoring.years import FEWEST_TRAINING_YEARS
from ..text import some
from .about import ABOUT, About
from .boundaries import Joined, join_boundaries
from .compact import are_long, compact
from .contents import PARENT, PLACE, YIELD, Contents, distinct_names
from .files import File
from .harvest_year import harvest_of
from .joins import read_apsim, read_features
from .ledger import NOT_USED, joined, whole_file, with_rows_unused
from .records import read_filled_days, read_ledger, read_left_out
from .series import read_series
from .sources import CONTRACT, FILLED_DAYS_FILE, LEDGER_FILE, LEFT_OUT_FILE, Answer, Role, Source
from .tables import Table, key
from .trends import varies_yearly
from .variables import describe
from .weather.combine import weather_for_regions
from .weather.read import lack_notes, weather_from_table
from .weather.record import Weather
from .yields.places import region_word_in
from .yields.read import Yields, read_yields

CHOSEN_CROP = re.compile(r": the crop is '(.+)'\. The other crops")


def gather(sources: Sequence[Source], about: About) -> Contents:
    """All that the sources hold. What `about` says outranks what they suggest."""
    chosen_unit = next((source.answer.unit for source in sources if source.answer.unit), None)
    sources = [_as_described(source, about) for source in sources]
    yields = yields_of(sources, keep_doubtful=about.keep_doubtful)
    _check_whole(yields, about)
    _check_years(yields, having(sources, "yields"))
    contents = with_other_parts(_from_yields(yields, about), sources)
    if any(in_hemisphere(source, contents) is not source for source in having(sources, "yields")):
        return gather([in_hemisphere(source, contents) for source in sources], about)
    # A saved dataset already carries the notes of its first reading, under the first files' names.
    told = {note.partition(" ")[2] for note in about.notes}
    return replace(
        contents,
        name=about.name,
        id=about.id,
        unit=chosen_unit or about.unit or contents.unit,
        region_word=about.region_word or yields.region_word or region_word_in(about.name) or contents.region_word,
        switched_on=tuple(dict.fromkeys([*about.switched_on, *contents.switched_on])),
        known_ahead=tuple(name if name in contents.yields else key(name) for name in about.known_ahead),
        harvest=harvest_of([source.plan() for source in having(sources, "yields")], about, contents.regions["lat"]),
        crop_label=_crop_label(about, yields),
        weather_source=about.weather_source or contents.weather_source,
        siblings=about.siblings,
        keep_doubtful=about.keep_doubtful,
        credit=about.credit,
        simulated=about.simulated,
        notes=(*about.notes, *(note for note in contents.notes if note.partition(" ")[2] not in told)),
    )


def _crop_label(about: About, yields: Yields) -> str:
    """A dataset that an earlier version saved tells it only in its reader's note."""
    noted = next((found[1] for found in map(CHOSEN_CROP.search, about.notes) if found), "")
    return about.crop_label or noted or yields.crop_label


def _as_described(source: Source, about: About) -> Source:
    """The dataset's crop is the one to take from a table of several, and its unit serves a column that names none."""
    as_saved = about.is_saved and source.file.stem in CONTRACT
    crop, unit = source.answer.crop or about.crop, None if as_saved else about.unit
    answer = source.answer.changed(crop=crop, usual_unit=unit, as_saved=as_saved)
    return replace(source, answer=answer.changed(unit=None) if as_saved else answer)


def _check_whole(yields: Yields, about: About) -> None:
    if about.last_row is None:
        return
    count, region, year = about.last_row
    has_last = ((yields.rows["region"] == region) & (yields.rows["year"] == year)).any()
    if len(yields.rows) + len(yields.left_out) < count and not has_last:
        raise DataError(
            f"yields.csv is cut short: it has {len(yields.rows):,} of the {count:,} rows that were saved, and lacks "
            f"the last ({region}, {year}). Copy it again or, if you deleted rows, take 'last_row' out of {ABOUT}."
        )


def in_hemisphere(source: Source, contents: Contents) -> Source:
    """South of the equator, the crop of 2019/20 grows and ripens in 2019."""
    is_open = source.role in ("yields", "yearly") and source.answer.harvest is None
    if is_open and is_southern(contents.regions["lat"]) and source.plan().seasons:
        return replace(source, answer=source.answer.changed(harvest="first"))
    return source


def with_other_parts(contents: Contents, sources: Sequence[Source]) -> Contents:
    """The contents with all that the sources hold apart from yields."""
    for source in having(sources, "regions"):
        contents = _with_region_facts(contents, source)
    for source in having(sources, "yearly"):
        contents = _with_yearly_features(contents, source)
    for source in having(sources, "boundaries"):
        layer = join_layer(source, contents.regions)
        if source.table is not None:
            contents = _with_layer_facts(contents, source, layer)
        contents = _with_boundaries(contents, source, layer)
    if weather := _weather_in(having(sources, "weather")):
        contents = with_weather(contents, weather_for_regions(weather, contents.regions))
    if tables := having(sources, "series"):
        contents = with_series(contents, tables)
    if runs := having(sources, "apsim"):
        contents = _with_apsim(contents, runs)
    unused = [source.problem for source in having(sources, "unused") if source.problem and source.file.suffix]
    filled = [contents.filled_days, *map(read_filled_days, records(sources, FILLED_DAYS_FILE))]
    left_out = list(map(read_left_out, records(sources, LEFT_OUT_FILE)))
    ledger = joined([contents.ledger, *map(unused_ledger, having(sources, "unused"))])
    for earlier in map(read_ledger, records(sources, LEDGER_FILE)):
        # The ledger of the first reading stands in for that of the tables which were saved from it.
        saved = [source.label for source in sources if source.answer.as_saved]
        ledger = joined([earlier, ledger[~ledger["file"].isin(saved)]])
    contents = replace(contents, ledger=ledger)
    return _amended(contents, unused, left_out, filled_days=pd.concat(filled, ignore_index=True))


def _weather_in(sources: Sequence[Source]) -> list[Weather]:
    """That of each file. Files that are long together, such as one for each year, are each kept compact."""
    tables = [source.readable() for source in sources]
    parts = map(weather_from_table, tables)
    if len(tables) > 1 and are_long(tables):
        return [replace(part, table=compact(part.table)) for part in parts]
    return list(parts)


def unused_ledger(source: Source) -> pd.DataFrame:
    reason = source.problem.removeprefix(source.label).removeprefix(" is not used").lstrip(":, ") or "you said so."
    return whole_file(source.label, f"not used: {reason}")


def records(sources: Sequence[Source], name: str) -> list[File]:
    return [source.file for source in having(sources, "about") if source.label.endswith(name)]


def having(sources: Sequence[Source], role: Role) -> list[Source]:
    return [source for source in sources if source.role == role]


def yields_of(sources: Sequence[Source], *, keep_doubtful: bool = False) -> Yields:
    tables = having(sources, "yields")
    if not tables:
        # The likeliest table is read as yields all the same, for the message that says what it lacks.
        order = {"yearly": 0, "regions": 1, "unused": 2}
        tables = sorted((s for s in sources if s.role in order and not s.answer.role), key=lambda s: order[s.role])[:1]
    if not tables:
        found = some(source.label for source in sources) or "no files"
        raise DataError(f"There is no table of yields (found: {found}). Add one with a region, a year and a yield.")
    return read_yields([source.plan() for source in tables], keep_doubtful=keep_doubtful)


def _check_years(yields: Yields, sources: list[Source]) -> None:
    years = sorted(yields.rows.dropna(subset=YIELD)["year"].unique())
    if len(years) <= FEWEST_TRAINING_YEARS:
        raise DataError(
            f"{some(source.label for source in sources)} has too few years: its yields cover only {some(years)}. "
            f"Models learn from earlier years and are tested on later ones, so give at least "
            f"{FEWEST_TRAINING_YEARS + 1}, and ten or more if you can."
        )


def _from_yields(yields: Yields, about: About) -> Contents:
    """Place and soil columns that never change within a region are facts about the region."""
    by_region = yields.rows.groupby("region")
    candidates = [column for column in yields.rows if describe(column).group in ("place", "soil")]
    candidates = [
        column for column in candidates if column not in about.known_ahead and yields.rows[column].dtype == float
    ]
    varies = varies_yearly(yields.rows, candidates)
    fixed = [column for column, yearly in zip(candidates, varies, strict=True) if column in PLACE or not yearly]
    regions = yields.names.to_frame("name").join(by_region[fixed].median()).reset_index()
    regions = regions.reindex(columns=list(dict.fromkeys(["region", "name", *PLACE, *fixed])))
    if yields.parents.notna().any():
        regions[PARENT] = regions["region"].map(yields.parents)
    return Contents(
        yields=yields.rows.drop(columns=fixed),
        regions=regions,
        crop=yields.crop,
        unit=yields.unit,
        switched_on=yields.switched_on,
        notes=yields.notes,
        left_out=yields.left_out,
        ledger=yields.ledger,
    )


def _amended(
    contents: Contents,
    notes: Sequence[str],
    left_out: Sequence[pd.DataFrame] = (),
    ledger: pd.DataFrame | None = None,
    **parts: Any,
) -> Contents:
    listed = pd.concat([contents.left_out, *left_out], ignore_index=True)
    typed = listed.astype({"file": "str", "row": "int64", "reason": "str"})
    ledger = contents.ledger if ledger is None else joined([contents.ledger, ledger])
    return replace(contents, notes=(*contents.notes, *notes), left_out=typed, ledger=ledger, **parts)


def filled_in(regions: pd.DataFrame, facts: pd.DataFrame) -> pd.DataFrame:
    """The regions with what they lack taken from `facts`, which is indexed by region. A code is not yet a name."""
    known = regions.set_index("region")
    codes = known.index.to_series()
    known["name"] = known["name"].mask(known["name"] == codes)
    facts = facts.reindex(known.index)
    filled = {name: known[name].where(known[name].notna(), facts[name]) for name in facts if name in known}
    known = pd.concat([known.assign(**filled), facts.drop(columns=list(filled))], axis=1)
    known["name"] = distinct_names(known["name"])
    return known.astype(dict.fromkeys(PLACE, float)).reset_index()


def _with_region_facts(contents: Contents, source: Source) -> Contents:
    facts = read_features(source.plan(), contents)
    notes = list(facts.notes)
    if lacking := list(contents.names.drop(facts.rows["region"])):
        notes.append(f"{source.label} has no row for {some(lacking)}.")
    rows = facts.rows.set_index("region")
    if twice := [column for column in rows if column in contents.yields and describe(column).group != "management"]:
        notes.append(f"{source.label}: {some(twice)} is not used, because the yields give it for each year.")
    parts = {
        "regions": filled_in(contents.regions, rows.drop(columns=twice)),
        "switched_on": contents.switched_on + facts.switched_on,
    }
    return _amended(contents, notes, [facts.left_out], _given_twice(facts.ledger, twice), **parts)


def _given_twice(ledger: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    twice = ledger["column"].map(key).isin(names)
    return ledger.assign(fate=ledger["fate"].mask(twice, NOT_USED + "another table gives it"))


def _with_yearly_features(contents: Contents, source: Source) -> Contents:
    features = read_features(source.plan(), contents, yearly=True)
    twice = [column for column in features.rows.columns[2:] if column in (*contents.yields, *contents.regions)]
    rows = contents.yields.merge(features.rows.drop(columns=twice), on=["region", "year"], how="left", indicator=True)
    matched = int((rows.pop("_merge") == "both").sum())
    notes = [*features.notes, f"{source.label} adds features to {matched:,} of {len(rows):,} seasons."]
    if twice:
        notes.append(f"{source.label}: {some(twice)} is not used, because an earlier table gives it.")
    ledger = with_rows_unused(
        _given_twice(features.ledger, twice), len(features.rows) - matched, "no yield has their year"
    )
    switched_on = contents.switched_on + features.switched_on
    return _amended(contents, notes, [features.left_out], ledger, yields=rows, switched_on=switched_on)


def join_layer(source: Source, regions: pd.DataFrame) -> Joined:
    answer = source.answer
    return join_boundaries(source.layer(), regions, column=answer.region, confirmed=dict(answer.confirmed))


def _with_layer_facts(contents: Contents, source: Source, layer: Joined) -> Contents:
    """The columns of a layer that was given as the table of regions. Of a region in parts, the first row counts."""
    cells = source.readable().cells
    cells = cells if key(layer.column) == "name" else cells.drop(columns=layer.column, errors="ignore")
    once = cells.assign(region=layer.owners).dropna(subset="region").drop_duplicates("region")
    return _with_region_facts(
        contents, replace(source, table=Table(source.label, once), answer=Answer(region="region"))
    )


def _with_boundaries(contents: Contents, source: Source, layer: Joined) -> Contents:
    layers = [shapes for shapes in (contents.shapes, layer.boundaries) if shapes is not None]
    shapes = pd.concat(layers).loc[lambda shapes: ~shapes.index.duplicated()] if layers else None
    ledger = layer.ledger if source.table is None else None
    return _amended(contents, layer.notes, (), ledger, regions=filled_in(contents.regions, layer.places), shapes=shapes)


def with_weather(contents: Contents, weather: Weather) -> Contents:
    """The contents with this weather in place of any that it had."""
    table = weather.for_dataset()
    return _amended(
        contents,
        (*weather.notes, *lack_notes(weather)),
        [weather.left_out],
        weather.ledger,
        filled_days=weather.filled_days,
        regions=filled_in(contents.regions, weather.places.set_index("region")[PLACE]),
        weather=None if weather.monthly else table,
        monthly_weather=table if weather.monthly else None,
        weather_source=weather.source,
    )


def with_series(contents: Contents, sources: list[Source]) -> Contents:
    """The contents with more series. A variable that is given again takes its new values."""
    found = [read_series(source.readable(), contents.regions, contents.series) for source in sources]
    tables = [part.rows for part in found] + ([] if contents.series is None else [contents.series])
    series = tables[0] if len(tables) == 1 else pd.concat(tables).groupby(["region", "date"], as_index=False).first()
    notes = [note for part in found for note in part.notes]
    return _amended(
        contents, notes, [part.left_out for part in found], joined(part.ledger for part in found), series=series
    )


def _with_apsim(contents: Contents, sources: list[Source]) -> Contents:
    if len(sources) > 1:
        raise DataError(f"{some(source.label for source in sources)} are all APSIM output. Use only one of them.")
    runs = read_apsim(sources[0].readable(), contents.regions, sources[0].answer.as_saved)
    return _amended(contents, runs.notes, [runs.left_out], runs.ledger, apsim=runs.rows)
