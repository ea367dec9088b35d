"""What a table says of each region or season besides its yield: place, management, soil and any other number."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import pandas as pd

from ..text import some
from .contents import KEYS, SEASON_DATES, YIELD
from .leaks import LABEL, objection_to_name, objections
from .ledger import NOT_USED, Fates, used_as
from .missing import without_codes
from .tables import Table, key
from .tables.roles import FEATURE
from .variables import CATALOGUE
from .yields.places import YEAR_HEADINGS

ALIASES = {
    "lat": ("latitude", "lat_dd", "breite", "latitud"),
    "lon": ("longitude", "long", "lng", "lon_dd", "lange", "longitud"),
    "elevation_m": ("altitude_m", "elev_m"),
    "sowing_date": ("planting_date", "sowing", "sown_on", "date_sown"),
    "harvest_date": ("harvesting_date", "harvested_on", "date_harvested"),
}
TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0, "": float("nan")}
KEPT_ASIDE = "kept, but not a feature until you switch it on, because "
ANY_YEAR = 2001


@dataclass(frozen=True, eq=False)
class Attributes:
    values: pd.DataFrame
    """Numbers, and the dates of sowing and harvest, under plain lower-case names and indexed by row."""
    notes: tuple[str, ...]
    fates: Fates
    """What became of each column, by its heading."""
    headings: dict[str, str]
    """The heading of each column of `values`."""
    switched_on: tuple[str, ...]

    def against_yields(self, table: Table, rows: pd.DataFrame, crop: str) -> "Attributes":
        """Without the columns that their numbers give away. `rows` has them beside `region`, `year` and the yield."""
        numbers = rows.drop(columns=[*KEYS, YIELD]).select_dtypes("number")
        columns = {str(name): cells.to_numpy(float) for name, cells in numbers.items()}
        found = objections(columns, rows[YIELD].to_numpy(float), rows[KEYS], crop)
        tried = [name for name in self.values if name in found and name not in self.switched_on]
        gone = {self.headings[name]: found[name].reason for name in tried if not found[name].has_a_use}
        kept = {self.headings[name]: KEPT_ASIDE + found[name].reason for name in tried if found[name].has_a_use}
        return replace(
            self,
            values=self.values.drop(columns=[name for name in tried if self.headings[name] in gone]),
            notes=(*self.notes, *(_not_used(table, column, reason) for column, reason in gone.items())),
            fates=self.fates | kept | {column: NOT_USED + reason for column, reason in gone.items()},
        )


def _not_used(table: Table, column: str, reason: str) -> str:
    return f"{table.name}: '{table.own(column)}' is not used, because {reason}."


def read_attributes(
    table: Table, skip: Collection[str | None], crop: str = "wheat", as_saved: bool = False
) -> Attributes:
    """Every column but those to `skip`. One that Tiller saved, or that the user gave a role, is always kept."""
    known = {table.find(name, *ALIASES.get(name, ())): name for name in reversed(CATALOGUE)}
    values, headings, notes, switched_on = {}, {}, [], []
    fates: Fates = {}
    for column in (column for column in table.columns if column not in skip):
        name = known.get(column) or key(column)
        is_wanted = as_saved or column in table.roles
        text = table.text(column)
        objection = None if is_wanted else objection_to_name(column, crop)
        if name in ("region", "name", "date", "", YIELD, *YEAR_HEADINGS) or name in values:
            objection = LABEL
        if (text == "").all():
            continue
        if objection and not objection.has_a_use:
            fates[column] = NOT_USED + objection.reason
            if table.is_numeric(column):
                notes.append(_not_used(table, column, objection.reason))
            continue
        if name in SEASON_DATES:
            values[name] = _season_dates(table, column)
        elif text.str.lower().isin(list(TRUTHS)).all():
            values[name] = text.str.lower().map(TRUTHS)
        elif table.is_numeric(column) or (name in CATALOGUE and CATALOGUE[name].unit):
            values[name], doubts = _plausible_numbers(table, column, name, as_saved)
            notes += doubts
        elif is_wanted:
            values[name] = text.mask(text == "")
        else:
            fates[column] = NOT_USED + "it holds words. Switched on (--column), each word becomes a feature"
            continue
        headings[name] = column
        role = CATALOGUE[name].label.lower() if name in CATALOGUE else "a feature"
        fates[column] = used_as(role, table.unit_of(column) if table.factor(column, name) != 1 else "")
        if table.roles.get(column) == FEATURE:
            switched_on.append(name)
    frame = pd.DataFrame(values, index=table.cells.index).dropna(axis=1, how="all")
    return Attributes(frame, tuple(notes), fates, headings, tuple(switched_on))


def _plausible_numbers(table: Table, column: str, name: str, as_saved: bool) -> tuple[pd.Series, list[str]]:
    if name not in CATALOGUE:
        return table.numbers(column) if as_saved else without_codes(table.numbers(column)), []
    variable = CATALOGUE[name]
    # Beside yields, rain and radiation are a season's totals, to which a day's limits do not apply.
    low, high = (variable.plausible[0], float("inf")) if variable.group == "weather" else variable.plausible
    high = 360 if name == "lon" else high  # counted east all the way round; the dataset wraps it
    numbers = table.numbers(column, (low, high)) * table.factor(column, name)
    wrong = numbers[(numbers < low) | (numbers > high)]
    if wrong.empty:
        return numbers, []
    expected = f"{variable.title} lies between {low:g} and {high:g}"
    if len(wrong) > 0.3 * numbers.count():
        raise table.error(wrong.index[0], column, f"{wrong.iloc[0]:g} is impossible. {expected}: check the unit.")
    note = f"{table.name}, column '{column}': impossible values are not used (row {some(wrong.index)}). {expected}."
    return numbers.mask(numbers.index.isin(wrong.index)), [note]


def _season_dates(table: Table, column: str) -> pd.Series:
    """Dates; a day of the year, or a day and month alone, is put in an arbitrary year."""
    text = table.text(column)
    given = text[text != ""]
    if given.str.fullmatch(r"[1-3]?\d?\d").all():
        return day_of_year_dates(table.numbers(column))
    yearless = text.str.fullmatch(r"\d\d?[-/.]\d\d?\.?|\d\d?[-. ]*[^\W\d]{3,}\.?|[^\W\d]{3,}[-. ]*\d\d?")
    if not yearless.any():
        return table.dates(column)
    dated = text.mask(yearless, text.str.rstrip(".") + f" {ANY_YEAR}")
    return replace(table, cells=dated.to_frame(column)).dates(column)


def day_of_year_dates(days: pd.Series) -> pd.Series:
    return (pd.Timestamp(ANY_YEAR - 1, 12, 31) + pd.to_timedelta(days.round(), unit="D")).astype("datetime64[us]")
