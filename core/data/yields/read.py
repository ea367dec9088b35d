"""Yields from one table or several, with an account of every row that is not used."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...errors import DataError
from ...text import listed, some
from ..attributes import Attributes, read_attributes
from ..checks import LOWEST_MEDIAN_T_HA
from ..contents import LEFT_OUT, YIELD
from ..crops import crop_named
from ..leaks import OTHER_CROP
from ..ledger import NOT_USED, Fates, account, joined, used_as
from ..units import likely_yield_units, yield_unit
from ..variables import group_of
from .figures import Figures, read_figures
from .places import parents_of, region_keys, unique_names
from .plan import Plan
from .seasons import SEASON, one_of_each, with_units, with_yields
from .totals import totals
from .wording import wheat_rank, wording

AMOUNTS = {"yield": YIELD, "area": "area_ha", "production": "production_t"}
NO_YIELD = "no yield is given"
OUR_UNITS = ("t/ha", "ha", "t", "")


@dataclass(frozen=True, eq=False)
class Yields:
    rows: pd.DataFrame
    """`region`, `year`, `yield_t_ha` and whatever else the tables say of each season, sorted."""
    names: pd.Series
    parents: pd.Series
    """The province or state of each region, NaN where the tables give none."""
    notes: tuple[str, ...]
    left_out: pd.DataFrame
    ledger: pd.DataFrame
    crop: str
    crop_label: str
    """As the tables name it, if they do."""
    unit: str
    region_word: str
    switched_on: tuple[str, ...]
    has_bare_yields: bool
    """Whether a table names no unit for its yields, so that one was inferred."""


def read_yields(plans: Sequence[Plan], *, keep_doubtful: bool = False, is_addition: bool = False) -> Yields:
    """An addition to a dataset keeps its seasons with no yield, because the dataset may have one for them."""
    sources = [read_figures(plan) for plan in plans]
    _check_one_crop(sources)
    crop = _crop_of(sources)
    figures = pd.concat([source.rows for source in sources], ignore_index=True)
    figures["region"] = region_keys(figures)
    figures, repeats = one_of_each(figures, sources)
    has_bare_yields = bool(((figures["unit"] == "") & (figures["measure"] == "yield")).any())
    figures, unit_notes = with_units(figures, sources, crop)
    seasons, yield_notes = with_yields(figures, sources, crop, is_required=not is_addition)
    rows = seasons[SEASON].join(seasons[list(AMOUNTS)].apply(_unrounded).rename(columns=AMOUNTS))
    notes = [*(note for source in sources for note in source.notes), *unit_notes, *yield_notes]
    fates: dict[str, Fates] = {}
    switched_on: list[str] = []
    for plan in plans:
        rows, found = _with_attributes(rows, figures, plan, crop)
        fates[plan.table.name] = found.fates
        notes += found.notes
        switched_on += found.switched_on

    if not keep_doubtful:
        _check_unit(seasons, crop)
    described = rows.drop(columns=[*SEASON, *AMOUNTS.values()]).notna().any(axis=1)
    sums = set() if all(plan.options.as_saved for plan in plans) else totals(seasons.dropna(subset="yield"))
    reasons = _reasons(seasons, described, sums, None if keep_doubtful else crop_named(crop).highest_t_ha)
    if is_addition:
        reasons = reasons.mask(reasons == NO_YIELD, "")
    kept = seasons[reasons == ""]
    if kept.empty or (kept["yield"].isna().all() and not is_addition):
        raise DataError(f"{seasons['file'].iloc[0]} has no yield that can be used: {reasons.iloc[0]}.")

    dropped = figures.merge(seasons[SEASON].assign(reason=reasons)[reasons != ""])
    unused = [_listed(repeats, "repeats an earlier figure"), _listed(seasons[reasons != ""], reasons[reasons != ""])]
    left_out = pd.concat([*(plan.table.left_out for plan in plans), *unused], ignore_index=True)
    every_row = pd.concat([left_out, dropped[LEFT_OUT]])
    used = figures.merge(kept[SEASON])
    empty = [name for measure, name in AMOUNTS.items() if kept[measure].isna().all()]
    return Yields(
        rows=rows[reasons == ""].drop(columns=[name for name in empty if name != YIELD]).reset_index(drop=True),
        names=unique_names(kept),
        parents=parents_of(kept),
        notes=tuple(notes),
        left_out=left_out.drop_duplicates().sort_values(["file", "row"], ignore_index=True),
        ledger=joined(_ledger(source, used, empty, fates[source.plan.table.name], every_row) for source in sources),
        crop=crop,
        crop_label=next((source.crop for source in sources if source.crop), ""),
        unit=next((unit for unit in used["unit"][used["measure"] == "yield"] if unit), "t/ha"),
        region_word=next(filter(None, (plan.region_word for plan in plans)), ""),
        switched_on=tuple(switched_on),
        has_bare_yields=has_bare_yields,
    )


def _crop_of(sources: list[Figures]) -> str:
    """A label such as a code names no crop that Tiller knows, so there the user's own name for it counts."""
    names = [name for source in sources for name in (source.crop, source.plan.options.crop) if name]
    crops = [crop_named(name) for name in names or ["wheat"]]
    return min(crops, key=lambda crop: (not crop.is_known, not crop.habit)).name


def _ledger(
    source: Figures, used: pd.DataFrame, empty: list[str], fates: Fates, left_out: pd.DataFrame
) -> pd.DataFrame:
    plan, table = source.plan, source.plan.table
    own = used[used["file"] == table.name]
    labels = {
        plan.places.region: "region",
        plan.places.name: "the region's name",
        plan.places.parent: "the wider place, for subtotals and to tell namesakes apart",
        plan.year: "harvest year",
        plan.crop_column: "crop",
        plan.measure_column: "measure",
        plan.unit_column: "unit",
    }
    found: Fates = {
        figure.heading: NOT_USED + "it is of another crop or measure" for figure in plan.figures if figure.crop
    }
    found |= dict.fromkeys(source.rows["heading"].unique(), NOT_USED + "its figures are empty, repeated or left out")
    for heading, figures in own.groupby("heading"):
        measures = [measure for measure in figures["measure"].unique() if AMOUNTS[measure] not in empty]
        units = [unit for unit in figures["unit"].unique() if unit not in OUR_UNITS]
        found[heading] = (
            used_as(listed(measures), some(units)) if measures else "used only to check or work out the yield"
        )
    found |= {column: used_as(role) for column, role in labels.items()}
    others = "they are of other crops or measures"
    return account(table, fates | found, own["row"].unique(), left_out[left_out["file"] == table.name], others)


def _check_one_crop(sources: list[Figures]) -> None:
    """The production of all wheat over the area of durum would be no yield."""
    named = [source for source in sources if source.crop]
    if len({(crop_named(source.crop).species, wheat_rank(source.crop)[0]) for source in named}) > 1:
        crops = some(f"{source.plan.table.name} has {source.crop}" for source in named)
        raise DataError(
            f"The tables are of different crops: {crops}. Choose the same crop in each (--crop), or use one."
        )


def _unrounded(values: pd.Series) -> pd.Series:
    """Without the last-digit noise of a change of unit."""
    return values.mask((values - values.round(6)).abs() < 1e-9, values.round(6))


def _with_attributes(
    rows: pd.DataFrame, figures: pd.DataFrame, plan: Plan, crop: str
) -> tuple[pd.DataFrame, Attributes]:
    """The seasons with the other columns of a table that has one row for each."""
    own = figures[figures["file"] == plan.table.name].drop_duplicates(SEASON)
    table = plan.table.rows(plan.table.cells.index.to_series().isin(own["row"]))
    skip = plan.label_columns | {figure.heading for figure in plan.figures}
    if not plan.year or plan.measure_column or any(figure.region for figure in plan.figures):
        skip = set(table.columns)
    harvests = [column for column in table.columns if column not in skip and _is_among_crops(plan, column)]
    found = read_attributes(table, {*skip, *harvests}, crop, plan.options.as_saved)
    found = replace(found, fates=found.fates | dict.fromkeys(harvests, NOT_USED + OTHER_CROP.reason))
    if found.values.columns.empty:
        return rows, found
    positions = rows[SEASON].merge(own[[*SEASON, "row"]], how="left")["row"]
    values = found.values.reindex(positions).set_axis(rows.index).drop(columns=list(AMOUNTS.values()), errors="ignore")
    if not plan.options.as_saved:
        found = found.against_yields(table, rows[[*SEASON, *AMOUNTS.values()]].join(values), crop)
    values = values.filter(found.values.columns)
    filled = {name: rows[name].fillna(values[name]) for name in values if name in rows}
    return pd.concat([rows.assign(**filled), values.drop(columns=list(filled))], axis=1), found


def _is_among_crops(plan: Plan, column: str) -> bool:
    """Beside several crops, a column that is headed as they are is one more, whether or not Tiller knows its name."""
    crops = [figure for figure in plan.figures if figure.crop]
    if len({figure.crop for figure in crops}) < 2 or column in plan.table.roles or not plan.table.is_numeric(column):
        return False
    said = wording(column)
    is_headed_alike = any(wording(figure.heading).units == said.units for figure in crops)
    return bool(said.measures) or (is_headed_alike and group_of(column) == "other")


def _check_unit(seasons: pd.DataFrame, crop: str) -> None:
    """A few impossible yields are slips; a column of them is in another unit."""
    for _, rows in seasons[seasons["yield"] > 0].groupby("file"):
        too_high = rows["yield"] > crop_named(crop).highest_t_ha
        if too_high.mean() > 0.2 or rows["yield"].median() < LOWEST_MEDIAN_T_HA:
            example = rows[too_high].iloc[0] if too_high.any() else rows.iloc[0]
            is_per_area = "/" in example["unit"]
            typical = rows["yield"].median() / yield_unit(example["unit"]).size_for(crop) if is_per_area else np.nan
            raise DataError(
                f"{example['file']}, row {example['row']}, column '{example['heading']}': a yield of "
                f"{example['yield']:,.6g} t/ha is not believable, and many rows are like it. If the column is in "
                f"{' or '.join(likely_yield_units(typical, crop)) or 'another unit'}, choose that unit (--unit). "
                f"If the crop is not {crop}, name it (--crop)."
            )


def _reasons(seasons: pd.DataFrame, described: pd.Series, sums: set[str], highest: float | None) -> pd.Series:
    """Why each season is left out, or "". One without a yield stays if it is yet to come, to be forecast."""
    yields = seasons["yield"]
    observed = seasons["year"].where(yields.notna())
    to_come = (seasons["year"] > observed.max()) | (
        described & (seasons["year"] > observed.groupby(seasons["region"]).transform("max"))
    )
    has_history = seasons["region"].isin(set(seasons["region"][yields.notna()]))
    faults = {
        "a total of other regions": seasons["region"].isin(sums),
        NO_YIELD: yields.isna() & ~(to_come & has_history),
        "a negative yield": yields < 0,
    }
    if highest is not None:
        unharvested = (yields == 0) & ~seasons["harvested"]
        faults["a yield of zero where nothing was harvested, or no area is given"] = unharvested
    reasons = pd.Series(np.select(list(faults.values()), list(faults), ""), index=seasons.index)
    impossible = yields[(yields > (highest or np.inf)) & (reasons == "")]
    reasons[impossible.index] = [f"an impossible yield of {value:.1f} t/ha" for value in impossible]
    return reasons


def _listed(rows: pd.DataFrame, reason: str | pd.Series) -> pd.DataFrame:
    season = rows["name"].mask(rows["name"] == "", rows["region"]) + ", " + rows["year"].astype("str") + ": "
    return rows.assign(reason=season + reason)[LEFT_OUT]
