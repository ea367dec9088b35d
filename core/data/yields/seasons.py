"""From a list of figures to one row for each region and year, with a yield in t/ha."""

import numpy as np
import pandas as pd

from ...errors import DataError
from ...text import some
from ..crops import crop_named
from ..units import YIELD_UNITS, Unit, likely_yield_units, yield_unit
from .arithmetic import BEST_REGIONS_T_HA, amount_units, steady_factor, unit_by_arithmetic
from .figures import WHOLE_AREA, Figures
from .plan import Plan
from .wording import wording

SEASON = ["region", "year"]
MEASURES = ["yield", "area", "production"]
LOWEST_USUAL_T_HA = 0.5
CONTRADICTION = 0.1


def one_of_each(figures: pd.DataFrame, sources: list[Figures]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The figures with one for each season and measure, and the repeats. Repeats that disagree are an error."""
    if (~figures["sown"] & (figures["measure"] == "area")).any():
        figures = figures[~figures["sown"]]
    same = [*SEASON, "measure"]
    figures = figures.iloc[np.argsort(figures["value"].isna().to_numpy(), kind="stable")]
    repeated = figures.duplicated(same)
    if repeated.any():
        first = figures.groupby(same)["value"].transform("first")
        # The same yield in a second unit differs by its rounding.
        other_unit = figures["unit"] != figures.groupby(same)["unit"].transform("first")
        clash = (figures["value"] - first).abs() > np.where(other_unit, 0.05, 1e-9) * first.abs()
        if clash.any():
            second = figures[clash].iloc[0]
            raise _twice(figures[(figures[same] == second[same]).all(axis=1)].iloc[0], second, sources)
    return figures[~repeated], figures[repeated]


def _twice(first: pd.Series, second: pd.Series, sources: list[Figures]) -> DataError:
    plan = next(source.plan for source in sources if source.plan.table.name == first["file"])
    place = f"{first['file']}, row {first['row']} and {second['file']}, row {second['row']}"
    fix = "Use only one of the two tables (--sheet)."
    if first["file"] == second["file"]:
        place, fix = f"{first['file']}, rows {first['row']} and {second['row']}", "Delete or correct one of them."
        if first["row"] == second["row"]:
            place = f"{first['file']}, row {first['row']}, columns '{first['heading']}' and '{second['heading']}'"
        cells = plan.table.cells.loc[[first["row"], second["row"]]]
        differing = [c for c in cells if not plan.table.is_numeric(c) and cells[c].nunique() > 1]
        if differing := [column for column in differing if column not in plan.label_columns]:
            fix = f"They differ in '{differing[0]}' ({some(cells[differing[0]])}): keep one kind (--only)."
        elif first["region"] == WHOLE_AREA:
            return plan.table.lacks("region column", "Head one 'region', or say which it is (--column).")
    return DataError(
        f"{place}: {first['region']} has {first['year']} twice, with the {first['measure']} {first['written']:g} "
        f"and then {second['written']:g}. {fix}"
    )


def by_season(figures: pd.DataFrame) -> pd.DataFrame:
    """`yield`, `area` and `production` side by side, each season placed at the row of its yield."""
    order = figures["measure"].map({"yield": 0, "production": 1, "area": 2}).to_numpy()
    ranked = figures.iloc[np.argsort(order, kind="stable")]
    places = ranked.drop_duplicates(SEASON).set_index(SEASON)[
        ["file", "row", "heading", "name", "parent", "unit", "foreign"]
    ]
    values = figures.pivot(index=SEASON, columns="measure", values="value").reindex(columns=MEASURES)
    return places.join(values).sort_index().reset_index()


def with_units(figures: pd.DataFrame, sources: list[Figures], crop: str) -> tuple[pd.DataFrame, list[str]]:
    """The figures with a unit for every yield, and for each area and production that arithmetic gives one."""
    figures, notes = figures.copy(), []
    given = figures["value"].notna()
    bare = given & (figures["unit"] == "")
    known = {"area", "production"} - set(figures["measure"][bare])
    is_yield = figures["measure"] == "yield"

    def convert(rows: pd.Series, unit: Unit) -> None:
        figures.loc[rows, "value"] *= unit.size_for(crop)
        figures.loc[rows, "unit"] = unit.label

    for file in figures["file"][bare & is_yield].unique():
        seasons = by_season(figures).query("file == @file and unit == ''").dropna(subset="yield")
        plan = next(source.plan for source in sources if source.plan.table.name == file)
        place = (
            f"{file}, column '{plan.table.own(seasons['heading'].iloc[0])}'"
            if seasons["heading"].nunique() == 1
            else file
        )
        label, evidence = _evident_unit(place, seasons, plan, crop, known)
        convert(bare & is_yield & (figures["file"] == file), yield_unit(label))
        notes.append(f"{place} gives no unit. It is read as {label}, because {evidence}.")
    for file, unit in figures.loc[given & is_yield & ~bare, ["file", "unit"]].drop_duplicates().to_numpy():
        if unit != "t/ha":
            notes.append(f"{file}: yields are converted from {unit} to t/ha.")
    if len(known) < 2 and (given & is_yield).any() and not figures["foreign"][bare & ~is_yield].any():
        seasons = by_season(figures)
        factor = steady_factor(seasons["yield"], _ratio(seasons))
        for measure, unit in amount_units(factor, figures["unit"][given & is_yield].iloc[0], known, crop).items():
            if measure not in known:
                convert(bare & (figures["measure"] == measure), unit)
                files = some(figures["file"][figures["measure"] == measure].unique())
                notes.append(f"{files}: the {measure} is read as {unit.label}, so that yield × area is production.")
    return figures, notes


def _ratio(seasons: pd.DataFrame) -> pd.Series:
    return seasons["production"] / seasons["area"].where(seasons["area"] > 0)


def _evident_unit(place: str, seasons: pd.DataFrame, plan: Plan, crop: str, known: set[str]) -> tuple[str, str]:
    written, foreign = seasons["yield"], seasons["foreign"].any()
    is_per_hectare = [unit.label for unit in wording(seasons["heading"].iloc[0]).units] == ["ha"]
    can_be_told = len(known) == 2 or is_per_hectare or not foreign
    if can_be_told and (label := unit_by_arithmetic(written, _ratio(seasons), crop, known)):
        return label, "production divided by area agrees"
    earlier = plan.table.layout.unit if plan.table.layout else None
    if (
        earlier
        and LOWEST_USUAL_T_HA < written.median() * yield_unit(earlier).size_for(crop) < crop_named(crop).highest_t_ha
    ):
        return earlier, "you chose that for the last table with these headings"
    if foreign:
        raise DataError(
            f"{place} is not in a unit of yield that Tiller knows. Convert it to one of {', '.join(YIELD_UNITS)}, and "
            "say so in the heading; or give its unit, such as '40 kg/acre' (--unit)."
        )
    if likely_yield_units(written.median(), crop) == ["t/ha"] and written.quantile(0.9) < BEST_REGIONS_T_HA:
        return "t/ha", f"no other unit makes sense of a typical figure of {written.median():.3g}"
    raise _no_unit(place, written, crop)


def with_yields(
    figures: pd.DataFrame, sources: list[Figures], crop: str, *, is_required: bool = True
) -> tuple[pd.DataFrame, list[str]]:
    """The seasons with `yield` in t/ha, and what was done to get there. Area and production without a unit go."""
    seasons, given = by_season(figures), figures.dropna(subset="value")
    unitless = [
        measure for measure in ("area", "production") if (given["unit"][given["measure"] == measure] == "").any()
    ]
    yields, ratio, is_sown = seasons["yield"], _ratio(seasons), figures["sown"].any()
    files = some(given["file"].unique() if len(given) else figures["file"].unique())
    notes: list[str] = []
    if yields.notna().any():
        gaps = yields.isna() & ratio.notna()
        if not unitless and not is_sown:
            notes += _contradictions(files, seasons)
        if not unitless and gaps.any() and any(source.plan.measure_column for source in sources):
            yields = yields.fillna(ratio)
            notes.append(f"{files}: {gaps.sum():,} yields that it does not give are production divided by area.")
    elif ratio.notna().any():
        chosen = next(filter(None, (s.plan.options.unit or s.plan.options.usual_unit for s in sources)), None)
        if unitless and not chosen:
            raise _no_unit(f"{files}: production divided by area", ratio, crop)
        yields = ratio * yield_unit(chosen).size_for(crop) if unitless and chosen else ratio
        notes.append(f"{files}: yield is production divided by {'sown area' if is_sown else 'area'}.")
    elif is_required:
        raise _no_yield(files, given, sources)
    notes += [f"{files}: the {measure} has no unit, so it is not kept." for measure in unitless]
    if is_sown:
        notes.append(f"{files}: the area is sown area, so it is not kept as harvested area.")
    harvested = (seasons["area"] > 0) & (not is_sown)
    dropped = [*unitless, "area"] if is_sown else unitless
    return seasons.assign(**{"yield": yields, "harvested": harvested}, **dict.fromkeys(dropped, np.nan)), notes


def _contradictions(files: str, seasons: pd.DataFrame) -> list[str]:
    """Where the three figures of a season cannot all be right, by more than their rounding explains."""
    ratio, yields = _ratio(seasons), seasons["yield"]
    differs = (ratio - yields).abs() > np.maximum(CONTRADICTION * yields, 0.1)
    if not differs.any():
        return []
    first = seasons[differs].iloc[0]
    return [
        f"{files}: production over area ({ratio[differs].iloc[0]:.2f}) contradicts the yield ({first['region']} in "
        f"{first['year']} = {first['yield']:.2f} t/ha) in {differs.sum():,} of {(ratio + yields).count():,} seasons. "
        "The yield is used as it is given. Check the three figures and their units."
    ]


def _no_unit(place: str, written: pd.Series, crop: str) -> DataError:
    likely = likely_yield_units(written.median(), crop)
    hint = f", which could be {' or '.join(likely)}" if likely else ""
    return DataError(
        f"{place} has no unit. A typical figure is {written.median():,.6g}{hint}. Choose the unit (--unit), or add it "
        f"to the heading: {', '.join(YIELD_UNITS)}."
    )


def _no_yield(files: str, given: pd.DataFrame, sources: list[Figures]) -> DataError:
    crop = f" of {sources[0].crop}" if sources[0].crop else ""
    if given.empty:
        return DataError(
            f"{files} has no yield{crop}: every figure is empty or withheld. Choose another column or crop."
        )
    held = " and ".join(
        f"{measure}" + (f" ({rows['unit'].iloc[0]})" if rows["unit"].iloc[0] else "")
        for measure, rows in given.groupby("measure")
    )
    span = f"{given['year'].min()} to {given['year'].max()}"
    last = given.iloc[given["year"].argmax()]
    span += f" (such as {last['region']} in {last['year']}: {last['written']:.10g})"
    lacking = [measure for measure in ("area", "production") if measure not in set(given["measure"])]
    other = f"their {lacking[0]}" if lacking else "both for the same regions and years"
    return DataError(
        f"{files} has no yield that Tiller recognises: it holds only the {held}{crop} for {span}. "
        f"Add a file with the yield, or with {other}, and Tiller will divide production by area. "
        "If these figures are yields, say so (--measure)."
    )
