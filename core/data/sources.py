"""What each of a user's files is for, recognised by its name in the contract or else by its content."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Literal

from ..errors import DataError
from ..runs.analysis import Progress, quiet
from .about import ABOUT
from .crops import crop_named
from .files import MAX_UNPACKED_MB, MB, File, to_zip, unzip
from .layers import Shapes, is_layer, read_shapes
from .series import is_series_table
from .tables import TABLE_SUFFIXES, NoRows, Table, TableOptions, key, sheet_names
from .tables.parts import check_length, first_part
from .weather.formats import is_weather_format, weather_table
from .weather.read import is_daily_weather, is_weather_table
from .yields.layout import make_plan
from .yields.plan import Plan, YieldOptions
from .yields.wording import wording

Role = Literal["yields", "regions", "yearly", "weather", "series", "boundaries", "apsim", "about", "unused"]
ROLES: dict[Role, str] = {
    "yields": "Yields",
    "regions": "Facts about regions",
    "yearly": "Yearly features",
    "weather": "Weather",
    "series": "Dated series, such as NDVI",
    "boundaries": "Boundaries",
    "apsim": "Daily APSIM output",
    "unused": "Not used",
}
CONTRACT: dict[str, Role] = {
    "yields": "yields",
    "regions": "regions",
    "weather": "weather",
    "series": "series",
    "apsim": "apsim",
}
LEFT_OUT_FILE = "left_out.csv"
LEDGER_FILE = "ledger.csv"
APSIM_SUFFIXES = (".out", ".db", ".apsimx", ".sum")
FILLED_DAYS_FILE = "filled_days.csv"
BELONGINGS_FILE = "belongings.tiller"
SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg", ".sbn", ".sbx", ".qix")
MOST_SHEETS = 300


class Answer(YieldOptions):
    """What the user says of one file or sheet, where Tiller could not tell or told wrong."""

    role: Role | None = None
    confirmed: tuple[tuple[str, str], ...] = ()
    """Regions, each with the similar name in this file that is the same place. "" goes with a name that is new."""

    def table_options(self) -> TableOptions:
        return TableOptions(**{name: getattr(self, name) for name in TableOptions.model_fields})


@dataclass(frozen=True, eq=False)
class Source:
    """A file, or one sheet of a workbook."""

    label: str
    file: File
    answer: Answer
    role: Role = "unused"
    table: Table | None = None
    shapes: Shapes | None = None
    """A layer that was given in memory, and so has no file."""
    problem: str = ""
    """Why it cannot be read, or is not used."""

    def readable(self) -> Table:
        if self.table is None:
            raise DataError(self.problem or f"{self.label} is not a table. Choose another use for it.")
        return self.table

    def layer(self) -> Shapes:
        return self.shapes or read_shapes(self.file)

    def plan(self) -> Plan:
        return make_plan(self.readable(), self.answer)


def unpack(files: Iterable[File]) -> list[File]:
    """The files with zips opened, and the parts of each shapefile bound together as one. Long ones stay packed."""
    opened, size = [], 0
    for file in (member for packed in files for member in _opened(packed)):
        stays_packed = file.suffix in TABLE_SUFFIXES and file.is_long
        opened.append(file if stays_packed else File(file.name, file.unpacked()))
        size += len(opened[-1].content)
        if size > MAX_UNPACKED_MB * MB:
            raise DataError(f"With {file.name}, the files unpack to more than the limit of {MAX_UNPACKED_MB:,} MB.")
    shapefiles: dict[str, list[File]] = {}
    for file in opened:
        if file.suffix in SHAPEFILE_PARTS:
            shapefiles.setdefault(str(PurePosixPath(file.name).with_suffix(".zip")), []).append(file)
    bound = [File(name, to_zip(parts)) for name, parts in shapefiles.items()]
    return _named_apart([file for file in opened if file.suffix not in SHAPEFILE_PARTS] + bound)


def _opened(file: File) -> list[File]:
    """A zipped shapefile stays whole, unless tables came in the same zip."""
    if file.suffix != ".zip":
        return [file]
    members = unzip(file)
    has_tables = any(member.suffix in (".csv", ".xlsx", ".parquet") for member in members)
    return [file] if is_layer(file) and not has_tables else members


def _named_apart(files: list[File]) -> list[File]:
    named: dict[str, File] = {}
    for file in dict.fromkeys(files):
        name = f"{len(named) + 1}/{file.name}" if file.name in named else file.name
        named[name] = replace(file, name=name)
    return list(named.values())


def recognise(
    files: Iterable[File],
    answers: Mapping[str, Answer] | None = None,
    otherwise: Answer | None = None,
    progress: Progress = quiet,
) -> list[Source]:
    """A source for each file and sheet. `answers` go by label; `otherwise` serves the sources that have none."""
    sources: list[Source] = []
    for done, file in enumerate(opened := unpack(files)):
        progress(done / (len(opened) + 1), f"Reading {file.name}")
        sources += _sources_in(file, answers or {}, otherwise or Answer())
    progress(len(opened) / (len(opened) + 1), "Checking and joining")
    if any(source.role == "yields" and _contract_role(source) for source in sources):
        return [_superseded(source) for source in sources]
    return sources


def _superseded(source: Source) -> Source:
    guessed = source.role == "yields" and not (source.answer.role or _contract_role(source) or source.problem)
    if guessed and any(figure.measure in ("yield", "") for figure in source.plan().figures):
        return replace(source, role="unused", problem=f"{source.label} is not used: the table named 'yields' is.")
    return source


def _sources_in(file: File, answers: Mapping[str, Answer], otherwise: Answer) -> Iterator[Source]:
    whole = _source(file.name, file, answers.get(file.name, otherwise))
    if PurePosixPath(file.name).name in (ABOUT, LEFT_OUT_FILE, FILLED_DAYS_FILE, LEDGER_FILE, BELONGINGS_FILE):
        yield replace(whole, role="about")
    elif is_layer(file):
        yield replace(whole, role=whole.answer.role or "boundaries")
    elif file.suffix in APSIM_SUFFIXES and not whole.answer.role:
        way = "Attach it to a dataset, on the Data page or with 'tiller import-apsim'."
        yield replace(whole, problem=f"{file.name} looks like APSIM's own output, which is not read as a table. {way}")
    elif file.suffix not in TABLE_SUFFIXES and not is_weather_format(file) and not whole.answer.role:
        yield replace(whole, problem=f"{file.name} is not a table, weather file or map layer that Tiller reads.")
    elif len(sheets := _sheets(whole)) > 1:
        for sheet in sheets:
            label = f"{file.name}, sheet '{sheet}'"
            yield _read(
                _source(label, file, answers.get(label, otherwise).changed(sheet=sheet)), is_one_of_several=True
            )
    else:
        yield _read(whole, is_one_of_several=False)


def _source(label: str, file: File, answer: Answer) -> Source:
    role = answer.role or answer.role_of(label)
    if role and role not in ROLES:
        raise DataError(f"{label} cannot hold '{role}' here. Choose one of {', '.join(ROLES)}.")
    return Source(label, file, answer.changed(role=role))


def _sheets(source: Source) -> list[str]:
    try:
        sheets = [] if source.answer.sheet else sheet_names(source.file)
    except DataError:
        return []  # reading it as one table reports the same fault
    if len(sheets) > MOST_SHEETS:
        raise DataError(
            f"{source.label} has {len(sheets)} sheets, and the limit is {MOST_SHEETS}. Choose one (--sheet)."
        )
    return sheets


def _read(source: Source, *, is_one_of_several: bool) -> Source:
    named = source.answer.role or _contract_role(source, by_sheet=is_one_of_several)
    try:
        table = _start_of_long_weather(source, named) if named in (None, "weather") else None
        if table is not None:
            return replace(source, table=table, role="weather")
        table = weather_table(source.file, source.answer.table_options())
        source = replace(source, table=table)
        if table.layout and table.layout.role in ROLES and not named:
            source = replace(source, answer=source.answer.changed(role=table.layout.role))
        role = named or source.answer.role or _role_by_content(source, is_one_of_several)
    except DataError as error:
        if is_one_of_several and isinstance(error, NoRows):
            return replace(source, problem=str(error))
        may_be_prose = is_one_of_several or source.file.suffix in (".txt", ".dat")
        return replace(source, role=named or ("unused" if may_be_prose else "yields"), problem=str(error))
    return replace(source, role=role, problem=_not_recognised(source) if role == "unused" and not named else "")


def _not_recognised(source: Source) -> str:
    return (
        f"{source.label} is not used: Tiller recognises no yields of the crop, weather, series or features of regions "
        "in it. If it holds any, say which (--holds)."
    )


def for_crop(sources: Iterable[Source], crop: str) -> list[Source]:
    """The sources as `recognise` finds them for a crop. Only sheets that are named after a crop depend on that."""
    found = []
    for source in sources:
        is_sheet = source.table is not None and source.label != source.file.name
        if is_sheet and not source.answer.role and wording(source.answer.sheet or "").crop:
            asked = replace(source, answer=source.answer.changed(crop=source.answer.crop or crop))
            with suppress(DataError):  # it keeps the fault that its first reading found
                role = _role_by_content(asked, is_one_of_several=True)
                source = replace(source, role=role, problem=_not_recognised(source) if role == "unused" else "")
        found.append(source)
    return found


def _start_of_long_weather(source: Source, named: Role | None) -> Table | None:
    table = first_part(source.file, source.answer.table_options(), weather_table)
    if table is None or not is_daily_weather(table):
        return None
    said = named or (table.layout.role if table.layout else None)
    if (said or _role_by_content(replace(source, table=table), is_one_of_several=False)) != "weather":
        return None
    check_length(table, source.file)
    return table


def _contract_role(source: Source, *, by_sheet: bool = True) -> Role | None:
    """The role of a table that has one of the contract's names. A workbook's name says nothing of several sheets."""
    has_sheets = by_sheet and source.label != source.file.name
    return CONTRACT.get(key(source.answer.sheet if has_sheets else source.file.stem))


def _role_by_content(source: Source, is_one_of_several: bool) -> Role:
    table = source.readable()
    if all(map(table.find, ("region", "year", "date", "yield_kg_ha"))) and table.find("lai", "biomass_kg_ha", "stage"):
        return "apsim"
    names_a_yield = any("yield" in wording(column).measures for column in table.columns)
    if is_weather_format(source.file) or (is_weather_table(table) and not names_a_yield):
        return "weather"
    if not names_a_yield and not source.answer.value and is_series_table(table):
        return "series"
    plan = source.plan()
    crop = wording(source.answer.sheet or "").crop if is_one_of_several else ""
    wanted = source.answer.crop or "wheat"
    if crop and key(wanted) not in key(crop) and crop_named(wanted).species != crop_named(crop).species:
        return "unused"
    if plan.places.region is None and not plan.figures:
        return "unused"
    if not plan.year and _describes_regions(plan):
        return "regions"
    if plan.figures:
        return "yields"
    return "yearly" if plan.year and not plan.table.find("date") else "unused"


def _describes_regions(plan: Plan) -> bool:
    """One row for each place, with something known of it that is not a yield."""
    if plan.places.region is None or any(figure.year or figure.measure != "area" for figure in plan.figures):
        return False
    has_facts = plan.places.name or any(plan.table.is_numeric(c) for c in set(plan.table.columns) - plan.label_columns)
    return bool(has_facts) and not plan.places.labels(plan.table).duplicated().any()
