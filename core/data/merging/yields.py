"""New and corrected yields, areas and yearly columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...errors import DataError
from ...geo import is_southern
from ...text import counted, listed, some
from ..areas import AREA, PRODUCTION, without_derived_areas
from ..contents import KEYS, MANAGEMENT, PARENT, PLACE, YIELD, distinct_names
from ..crops import crop_named
from ..dataset import Dataset
from ..joins import read_features
from ..siblings import crops_in, label_for
from ..sources import Source
from ..yields.figures import read_figures
from ..yields.read import Yields, read_yields
from ..yields.wording import wheat_rank
from .overlay import amended, overlaid
from .same_regions import SameRegions, same_regions

RECENT_YEARS = 10


@dataclass(frozen=True, eq=False)
class NewYields:
    """Tables of yields as they are read for one dataset."""

    yields: Yields
    matches: SameRegions
    files: str


def as_for(dataset: Dataset, source: Source) -> Source:
    """The source with what the dataset has settled already: its crop's label, and the year of a split season."""
    plan, answer = source.plan(), source.answer
    if source.role == "yields" and not answer.crop:
        answer = answer.changed(crop=label_for(source, dataset.crop_label or dataset.crop) or dataset.crop)
    harvests_first = dataset.harvest == "first" or (not dataset.harvest and is_southern(dataset.regions["lat"]))
    if harvests_first and answer.harvest is None and plan.seasons:
        answer = answer.changed(harvest="first")
    return replace(source, answer=answer)


def read_new_yields(dataset: Dataset, sources: Sequence[Source]) -> NewYields:
    """A year's figures say little of their unit, so of its possible readings the one nearest the record is taken."""
    for source in sources:
        _check_crop(dataset, source)
    sources = [as_for(dataset, source) for source in sources]
    files = some(source.label for source in sources)
    confirmed = [pair for source in sources for pair in source.answer.confirmed]
    readings, refusals = [], []
    for unit in _units_to_try(dataset, sources):
        plans = [replace(source, answer=source.answer.changed(usual_unit=unit)).plan() for source in sources]
        try:
            yields = read_yields(plans, keep_doubtful=dataset.keep_doubtful, is_addition=True)
        except DataError as refusal:
            refusals.append(str(refusal))
            continue
        readings.append(NewYields(yields, same_regions(dataset, yields, sources[0].label, confirmed), files))
        if unit is None and not yields.has_bare_yields:
            break
    if not readings:
        raise DataError(refusals[0])
    return min(readings, key=lambda new: _distance_from_record(dataset, new))


def _units_to_try(dataset: Dataset, sources: Sequence[Source]) -> Iterator[str | None]:
    """First what the tables show by themselves. A unit that Tiller does not know is no leave to assume another."""
    yield None
    if not any(read_figures(source.plan()).rows["foreign"].any() for source in sources):
        yield from dict.fromkeys([dataset.unit, "t/ha"])


def _check_crop(dataset: Dataset, source: Source) -> None:
    """Unless the user names the crop, the table's must be the dataset's: durum is not common wheat."""
    own = dataset.crop_label or dataset.crop
    if source.answer.crop or not (named := crops_in(source)) or label_for(source, own):
        return
    taken = as_for(dataset, source).plan().crop() if source.plan().crops else named[0]
    is_same_species = crop_named(taken).species == crop_named(dataset.crop).species
    if not is_same_species or wheat_rank(taken)[0] != wheat_rank(own)[0]:
        raise DataError(
            f"{source.label} is of {taken}, and {dataset.name} is of {own}. Make a dataset of its own for it or, if "
            "they are the same crop, name it (--crop)."
        )


def _distance_from_record(dataset: Dataset, new: NewYields) -> float:
    """The size of the logarithm of the typical ratio of a new yield to its region's recent ones."""
    recent = dataset.observed.groupby("region").tail(RECENT_YEARS).groupby("region")[YIELD].mean()
    rows = new.yields.rows[new.yields.rows[YIELD] > 0]
    usual = rows["region"].map(new.matches.regions).map(recent).astype(float).fillna(recent.median())
    return float(abs(np.log((rows[YIELD] / usual).median()))) if len(rows) else 0.0


def with_yields(dataset: Dataset, new: NewYields) -> Dataset:
    """The dataset with the tables' seasons, and with their new regions."""
    notes = list(new.yields.notes)
    if new.matches.totals:
        notes.append(f"{new.files}: {some(new.yields.names[list(new.matches.totals)])}: left out as totals of others.")
    rows = new.yields.rows.assign(region=new.yields.rows["region"].map(new.matches.regions)).dropna(subset="region")
    _check_once(rows, new)
    fixed = [column for column in rows.columns.drop(KEYS) if _is_fixed(dataset, column)]
    seasons = _with_seasons(dataset, rows.drop(columns=fixed), new.files, notes)
    facts = rows.groupby("region")[fixed].last().reset_index()
    regions = overlaid(_with_new_regions(dataset, new), facts, ["region"])
    regions = regions[regions["region"].isin(seasons["region"]) | regions["region"].isin(dataset.regions["region"])]
    parts = {"yields": seasons, "regions": regions, "switched_on": switched_on(dataset, new.yields.switched_on)}
    return amended(dataset, notes, new.yields.ledger, new.yields.left_out, **parts)


def _check_once(rows: pd.DataFrame, new: NewYields) -> None:
    twice = rows[rows.duplicated(KEYS)]
    if len(twice):
        region, year = twice[KEYS].iloc[0]
        labels = [f"'{label}'" for label, own in new.matches.regions.items() if own == region]
        raise DataError(
            f"{new.files}: {listed(labels)} are one region of the dataset, and each has a row for {year}. "
            "Delete one, or say which is another place (--new-region)."
        )


def with_yearly_features(dataset: Dataset, source: Source) -> Dataset:
    features = read_features(as_for(dataset, source).plan(), dataset, yearly=True)
    notes = list(features.notes)
    if fixed := [column for column in features.rows.columns.drop(KEYS) if _is_fixed(dataset, column)]:
        notes.append(f"{source.label}: {some(fixed)} is not used, because the dataset has one value for each region.")
    seasons = _with_seasons(dataset, features.rows.drop(columns=fixed), source.label, notes)
    parts = {"yields": seasons, "switched_on": switched_on(dataset, features.switched_on)}
    return amended(dataset, notes, features.ledger, features.left_out, **parts)


def switched_on(dataset: Dataset, more: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*dataset.switched_on, *more]))


def _is_fixed(dataset: Dataset, column: str) -> bool:
    """Whether the dataset keeps a column by region. Management may be given by region and by year at once."""
    if column in dataset.yields or column in MANAGEMENT:
        return False
    return column in PLACE or column in dataset.regions


def _with_seasons(dataset: Dataset, rows: pd.DataFrame, files: str, notes: list[str]) -> pd.DataFrame:
    """The yields under the new rows. A new season with no yield is added only if it is yet to be harvested."""
    old = without_derived_areas(dataset.yields, dataset.notes)
    seasons = overlaid(old, rows, KEYS)
    seasons[YIELD] = _with_implied_yields(old, rows, seasons)
    is_new = seasons.index >= len(old)
    last_harvest = seasons["year"].where(seasons[YIELD].notna()).groupby(seasons["region"]).transform("max")
    is_described = seasons.drop(columns=KEYS).notna().any(axis="columns")
    is_to_come = (seasons["year"] > last_harvest.max()) | (is_described & (seasons["year"] > last_harvest))
    is_empty = is_new & seasons[YIELD].isna() & ~(is_to_come & last_harvest.notna())
    if is_empty.any():
        notes.append(f"{files}: left out, for want of a yield: {counted(is_empty.sum(), 'past season')}.")
    return seasons[~is_empty]


def _with_implied_yields(old: pd.DataFrame, rows: pd.DataFrame, seasons: pd.DataFrame) -> pd.Series:
    """The yields of `seasons`, which starts with the `old` rows.

    One that was production over area follows a correction of either. A blank one is filled once it has both.
    """
    if not {AREA, PRODUCTION} <= set(seasons):
        return seasons[YIELD]
    old = old.reindex(columns=[YIELD, AREA, PRODUCTION])
    was_implied = pd.Series(np.isclose(old[YIELD], old[PRODUCTION] / old[AREA], rtol=1e-6)).reindex(seasons.index)
    given = seasons[KEYS].merge(rows.reindex(columns=[*KEYS, YIELD, AREA, PRODUCTION]), how="left")
    new_amounts = given[[AREA, PRODUCTION]].count(axis="columns")
    is_corrected = was_implied.eq(True) & (new_amounts > 0) & given[YIELD].isna()
    is_completed = seasons[YIELD].isna() & (new_amounts == 1)
    follows = (is_corrected | is_completed) & (seasons[AREA] > 0)
    return seasons[YIELD].mask(follows, seasons[PRODUCTION] / seasons[AREA])


def _with_new_regions(dataset: Dataset, new: NewYields) -> pd.DataFrame:
    """The dataset's names and provinces stay. The table gives only those that it lacks."""
    keys = pd.Series(new.matches.regions, dtype="str")
    names = new.yields.names[keys.index].where(lambda names: names != names.index)
    told = pd.DataFrame({"region": keys, "name": names, PARENT: new.yields.parents[keys.index]})
    told = told.drop_duplicates("region")
    known = dataset.regions.assign(name=dataset.regions["name"].where(lambda names: names != dataset.regions["region"]))
    regions = overlaid(overlaid(known, told, ["region"]), known, ["region"])
    return regions.assign(name=distinct_names(regions.set_index("region")["name"]).array)
