"""What `tiller read` makes of its files: a dataset's yields, weather, a field's points or a map layer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd
import shapely

from ..data.about import ABOUT
from ..data.areas import with_areas
from ..data.belongings import Belongings
from ..data.dataset import YIELD
from ..data.files import given_files
from ..data.gather import records, unused_ledger, yields_of
from ..data.joins import read_features
from ..data.layers import read_shapes
from ..data.ledger import account, joined, kind_of, ledger_lines, used_as
from ..data.load import build_dataset, name_from
from ..data.series import read_series
from ..data.siblings import ALL, build_crops
from ..data.sources import BELONGINGS_FILE, Source, recognise
from ..data.store import save_crops, save_dataset
from ..data.tables import Table
from ..data.weather.read import lack_notes, weather_from_table
from ..data.yields.places import is_place_heading
from ..data.yields.wording import wording
from ..field import columns, survey
from ..field.read import read_survey
from ..field.settings import ReadOptions
from .given import Given

MOST_ROWS_LISTED = 50


@dataclass(frozen=True, eq=False)
class Understood:
    rows: pd.DataFrame
    notes: tuple[str, ...]
    ledger: pd.DataFrame
    left_out: pd.DataFrame = field(default_factory=pd.DataFrame)

    def report(self) -> Iterator[str]:
        yield from account_lines(self.notes, self.ledger, self.left_out)
        yield f"Read {len(self.rows):,} rows."


def account_lines(notes: Sequence[str], ledger: pd.DataFrame, left_out: pd.DataFrame) -> Iterator[str]:
    """The notes and the ledger, then the rows left out: the rarest reasons first, so that no oddity is hidden."""
    yield from dict.fromkeys([*notes, *ledger_lines(ledger)])
    if left_out.empty:
        return
    kind = kind_of(left_out["reason"].astype("str"))
    listed = left_out.loc[kind.map(kind.value_counts()).sort_values(kind="stable").index]
    for file, row, reason in listed.head(MOST_ROWS_LISTED)[["file", "row", "reason"]].itertuples(index=False):
        yield f"Left out: {file}, row {row}: {reason}"
    for reason, count in kind[listed.index[MOST_ROWS_LISTED:]].value_counts().head(10).items():
        yield f"Left out: {count:,} more: {reason}"


def understand(paths: list[Path], given: Given, save: Path | None, crops: Sequence[str] = ()) -> Understood:
    files = given_files(paths)
    name = name_from((save or paths[0]).resolve().name)
    if len(set(crops)) > 1 or ALL in map(str.lower, crops):
        return _crops(recognise(files, otherwise=given.answer), crops, name, given, save)
    if crops:
        given = replace(given, answer=given.answer.changed(crop=crops[0]))
    sources = recognise(files, otherwise=given.answer)
    used = [source for source in sources if source.role not in ("unused", "about")] or sources
    roles = {source.role for source in used}
    if save or ("yields" in roles and (len(roles) > 1 or records(sources, ABOUT))):
        return _dataset(sources, name, given, save)
    if roles == {"weather"}:
        return _together([_weather(source) for source in used], used)
    if roles == {"series"}:
        return _together([_series(source) for source in used], used)
    if roles == {"boundaries"}:
        return _together([_layer(source) for source in used], used)
    if len(used) == 1 and _is_field(used[0]):
        return _field(used[0])
    if roles == {"regions"}:
        return _together([_region_facts(source) for source in used], used)
    yields = yields_of(sources, keep_doubtful=given.keep_doubtful)
    ledger = joined([yields.ledger, *(unused_ledger(source) for source in sources if source.role == "unused")])
    notes = list(yields.notes)
    rows = with_areas(yields.rows, notes)
    return Understood(_named(rows, yields.names), tuple(notes), ledger, yields.left_out)


def _dataset(sources: list[Source], name: str, given: Given, save: Path | None) -> Understood:
    dataset = given.described(build_dataset(sources, name, keep_doubtful=given.keep_doubtful))
    notes = dataset.notes
    if save:
        save_dataset(dataset, save)
        for packed in records(sources, BELONGINGS_FILE):
            Belongings(dataset.id).unpack(packed)
        notes = (*notes, f"Saved the dataset as {save}")
    return Understood(_named(dataset.yields, dataset.names), notes, dataset.ledger, dataset.left_out)


def _crops(sources: list[Source], crops: Sequence[str], name: str, given: Given, save: Path | None) -> Understood:
    built, passed_over = build_crops(sources, crops, name, keep_doubtful=given.keep_doubtful)
    datasets = list(map(given.described, built))
    notes = [*(note for dataset in datasets for note in dataset.notes), *passed_over]
    if save:
        folders = save_crops(datasets, save)
        notes += [f"Saved {dataset.crop} as {folder}" for dataset, folder in zip(datasets, folders, strict=True)]
    rows = pd.concat([_named(dataset.yields, dataset.names).assign(crop=dataset.crop) for dataset in datasets])
    left_out = pd.concat([dataset.left_out for dataset in datasets], ignore_index=True)
    return Understood(rows, tuple(notes), joined(dataset.ledger for dataset in datasets), left_out)


def _named(rows: pd.DataFrame, names: pd.Series) -> pd.DataFrame:
    name = rows["region"].map(names)
    return rows if (name == rows["region"]).all() else rows.assign(name=name)


def _together(parts: list[Understood], sources: list[Source]) -> Understood:
    if len(parts) == 1:
        return parts[0]
    rows = pd.concat([part.rows.assign(file=source.label) for part, source in zip(parts, sources, strict=True)])
    left_out = pd.concat([part.left_out for part in parts], ignore_index=True)
    return Understood(
        rows, tuple(note for part in parts for note in part.notes), joined(part.ledger for part in parts), left_out
    )


def _weather(source: Source) -> Understood:
    weather = weather_from_table(source.readable())
    return Understood(weather.table, (*weather.notes, *lack_notes(weather)), weather.ledger, weather.left_out)


def _series(source: Source) -> Understood:
    series = read_series(source.readable())
    rows = series.rows if series.rows["region"].any() else series.rows.drop(columns="region")
    return Understood(rows, series.notes, series.ledger, series.left_out)


def _layer(source: Source) -> Understood:
    shapes = read_shapes(source.file)
    lon, lat = shapely.get_coordinates(shapely.point_on_surface(shapes.geometry)).round(7).T
    kinds = " and ".join(sorted({shape.geom_type for shape in shapes.geometry}))
    note = f"{shapes.name} is a map layer of {len(lon):,} shapes ({kinds}), shown with a point in each."
    table = Table(shapes.name, shapes.properties)
    return Understood(
        shapes.properties.assign(lon=lon, lat=lat),
        (note, *shapes.notes),
        account(table, dict.fromkeys(table.columns, used_as("a property"))),
    )


def _region_facts(source: Source) -> Understood:
    facts = read_features(source.plan())
    note = f"{source.label} describes regions. It has no year and no yield, so load it together with the yields."
    return Understood(facts.rows, (note, *facts.notes), facts.ledger, facts.left_out)


def _is_field(source: Source) -> bool:
    """Yields at coordinates, with no column of regions."""
    table = source.readable()
    has_regions = source.answer.region or any(map(is_place_heading, table.columns))
    return bool(not has_regions and columns.position_columns(table) and columns.yield_columns(table, None))


def _field(source: Source) -> Understood:
    options = ReadOptions(table=source.answer.table_options(), yield_column=source.answer.value)
    points = read_survey(source.file, options=options)
    rows = points.yields.drop(columns=["file", "row"]).rename(columns={survey.YIELD: "yield"})
    if unit := wording(source.answer.unit or points.yield_unit).unit_of("yield"):
        rows = rows.assign(**{YIELD: (rows.pop("yield") * unit.size).round(6)})
    unused = [column for column in ("year", "crop") if not rows[column].astype(bool).any()]
    note = f"{source.label} holds the points of one field, not regions. Map it with 'tiller field'."
    return Understood(rows.drop(columns=unused), (note, *points.notes), points.ledger, points.left_out)
