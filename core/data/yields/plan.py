"""How a table holds its yields, and what the user has said of it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import pandas as pd

from ...errors import DataError
from ...text import some
from ..crops import crop_named, species_in
from ..tables import Table, TableOptions, key
from ..tables.dates import spans_two_years
from .places import Places, region_word_in
from .wording import Wording, is_wheat, wheat_rank, wording, words_of

MARKETING_YEAR = re.compile(r"(?i:market(ing)?[ _]?year|commerciali[sz]a)|\bMY\b")


class YieldOptions(TableOptions):
    """The user's corrections. Columns go by their headings; None lets the file speak."""

    region: str | None = None
    year: str | None = None
    value: str | None = None
    """The column of yields."""
    unit: str | None = None
    usual_unit: str | None = None
    """The unit of a yield whose table names none."""
    crop: str | None = None
    harvest: Literal["first", "second"] | None = None
    """The year of a season such as 2019/20 in which the crop is harvested."""
    measure: Literal["yield", "area", "production"] | None = None
    """What the figures are, in a table whose headings do not say."""
    as_saved: bool = False
    """Whether Tiller wrote the table, so that every row and column in it is meant."""
    only: tuple[tuple[str, str], ...] = ()
    """Columns, each with the one value whose rows are wanted."""


@dataclass(frozen=True)
class FigureColumn:
    heading: str
    measure: str = ""
    crop: str = ""
    year: int | None = None
    region: str = ""


@dataclass(frozen=True, eq=False)
class Plan:
    table: Table
    options: YieldOptions
    office: str
    places: Places
    year: str | None
    crop_column: str | None
    measure_column: str | None
    unit_column: str | None
    figures: tuple[FigureColumn, ...]

    @property
    def label_columns(self) -> set[str | None]:
        return {*vars(self.places).values(), self.year, self.crop_column, self.measure_column, self.unit_column}

    @property
    def region_word(self) -> str:
        headings = (self.table.own(column) for column in (self.places.region, self.places.name) if column)
        return next(filter(None, map(region_word_in, headings)), "") or _word_of_office(self)

    @cached_property
    def context(self) -> list[Wording]:
        """What the text around the table says, the most telling first. Footnotes decide nothing."""
        corner = self.table.columns[0] if not self.year else ""
        lines = [corner, *reversed(self.table.titles), self.table.options.sheet or ""]
        return [wording(line) for line in (*lines, self.table.name) if line]

    @cached_property
    def seasons(self) -> list[str]:
        """The headings, or the cells of the year column, that span two years."""
        labels = self.table.text(self.year).unique() if self.year else [figure.heading for figure in self.figures]
        return list(filter(spans_two_years, labels))

    @property
    def harvests_first(self) -> bool:
        """Whether 2019/20 is the harvest of 2019. A marketing year starts with its harvest; a season ends with it."""
        if self.options.harvest:
            return self.options.harvest == "first"
        return bool(MARKETING_YEAR.search(" ".join([*self.table.columns, *self.table.titles])))

    def years(self, table: Table, column: str) -> pd.Series:
        years = table.years(column)
        if not self.harvests_first:
            return years
        return years.mask(table.text(column).isin(self.seasons), years - 1)

    @cached_property
    def row_crops(self) -> pd.Series:
        if self.crop_column:
            text = self.table.text(self.crop_column)
            spellings = {key(label): label for label in reversed(text.value_counts().index)}
            return text.map({label: spellings[key(label)] for label in text.unique()})
        labels = self.row_measures
        return labels.map({label: wording(label).crop for label in labels.unique()})

    @cached_property
    def row_measures(self) -> pd.Series:
        """Each row's own words on its measure and unit."""
        parts = [self.table.text(column) for column in (self.measure_column, self.unit_column) if column]
        if not parts:
            return pd.Series("", index=self.table.cells.index)
        return parts[0] if len(parts) == 1 else parts[0] + " " + parts[1]

    @cached_property
    def crops(self) -> list[str]:
        """Every crop in the table, wheats first: those with yields, and the broadest of them, lead."""
        labels = self.row_measures
        with_yields = set(self.row_crops[labels.isin([x for x in labels.unique() if wording(x).measure == "yield"])])
        found = dict.fromkeys([*self.row_crops.value_counts().index, *(figure.crop for figure in self.figures)])
        titled = [crop for line in self.table.titles if (crop := wording(line).crop)]
        if not any(found):
            return sorted(titled, key=is_wheat, reverse=True)[:1]
        wheats = sorted(filter(is_wheat, found), key=lambda crop: (crop not in with_yields, wheat_rank(crop)))
        return wheats + sorted(crop for crop in found if crop and crop not in wheats)

    def crop(self) -> str:
        """The chosen crop, or else wheat, or else the only one; "" where nothing names it."""
        wanted, crops = self.options.crop, self.crops
        has_unnamed_yield = not self.row_crops.any() and any(f.measure == "yield" and not f.crop for f in self.figures)
        if not crops:
            in_name = species_in(self.table.name)
            return wanted or (in_name[0] if len(in_name) == 1 else "")
        if wanted:
            partly = [crop for crop in crops if set(words_of(wanted).split()) <= set(words_of(crop).split())]
            found = [crop for crop in crops if key(crop) == key(wanted)] or _same_crop(partly, wanted) or partly
            found = found or _same_crop(crops, wanted)
        else:
            found = [crop for crop in crops if is_wheat(crop) or self.options.value]
        if not found and has_unnamed_yield and any(figure.crop for figure in self.figures):
            return wanted or ""
        if not found and not wanted and len(crops) == 1:
            return crops[0]
        if not found:
            raise DataError(
                f"{self.table.name} has no figures for {wanted or 'wheat'}. It has: {some(crops, 12)}. "
                "Choose one of these (--crop), or download the table again with wheat in it."
            )
        return found[0]


def _same_crop(labels: list[str], name: str) -> list[str]:
    """The labels that name a crop in another language, the broadest first."""
    wanted = crop_named(name)
    same = [label for label in labels if crop_named(label).species == wanted.species]
    fitting = [label for label in same if not wanted.habit or crop_named(label).habit in (wanted.habit, "")]
    return sorted(fitting, key=lambda label: (crop_named(label).habit != wanted.habit, wheat_rank(label)))


def _word_of_office(plan: Plan) -> str:
    if plan.office.startswith("USDA") and plan.places.region:
        return {2: "state", 4: "district"}.get(len(plan.table.text(plan.places.region).iloc[0]), "county")
    return {"FAOSTAT": "country", "Eurostat": "region", "CY-Bench": "region"}.get(plan.office, "")
