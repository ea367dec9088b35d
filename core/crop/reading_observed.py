"""What was measured: the `observed` table, and the `leaves` and `stages` tables in which field notes are kept."""

from collections.abc import Mapping

import pandas as pd

from ..data.tables import Table, key
from ..data.variables import describe
from ..data.yields.wording import wording
from ..errors import DataError
from ..text import counted
from .cells import named, numbers, of_listed_seasons
from .seasons import no_observations

LEAF_SHAPE = 0.83
# A wheat leaf is some 10 to 25 times as long as it is wide.
LEAF_PROPORTIONS = (4, 60)
STAGES = {"emergence": (), "flowering": ("anthesis",), "maturity": ("physiological_maturity",)}
MASSES = ("yield_kg_ha", "biomass_kg_ha")
MOISTURE = ("moisture_pct", "grain_moisture_pct", "grain_moisture", "moisture", "moisture_content")
WETTEST_GRAIN_PCT = 50
# A set of yields or biomasses that never passes this was typed in t/ha.
TONNES_BELOW = 40
SPELLINGS = {
    "yield": "yield_kg_ha", "grain_yield": "yield_kg_ha",
    "biomass": "biomass_kg_ha", "leaf_area_index": "lai", "lai_m2_m2": "lai",
    "leaf_area_index_m2_m2": "lai", "zadoks_stage": "zadoks", "anthesis_das": "flowering_das",
}  # fmt: skip


def read_observations(tables: Mapping[str, Table], seasons: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """`season`, `date`, `variable` and `value`, with masses in kg/ha."""
    readers = {"observed": _observed, "leaves": _leaves, "stages": _stages}
    parts = [
        read(*of_listed_seasons(tables[role], seasons, notes), seasons.set_index("season"))
        for role, read in readers.items()
        if role in tables
    ]
    if not parts:
        return no_observations()
    rows = pd.concat(parts).astype({"season": "str", "date": "datetime64[us]", "variable": "str", "value": float})
    if "dried" in rows and (count := rows.pop("dried").sum()):
        notes.append(
            f"{tables['observed'].name}: the moisture that is given is taken off {counted(int(count), 'weight')}."
        )
    return rows.dropna(subset="value").reset_index(drop=True)


def leaf_area_index(length_mm: pd.Series, width_mm: pd.Series, plants: int, plants_m2: float) -> float:
    """From all the green leaves of some sampled plants. A leaf's area is 0.83 × its length × its greatest width."""
    return float((LEAF_SHAPE * length_mm * width_mm).sum() / 1e6 / plants * plants_m2)


def _observed(table: Table, season: pd.Series, seasons: pd.DataFrame) -> pd.DataFrame:
    """One row a measurement, or one column a variable."""
    dated, wet = table.find("date"), table.find(*MOISTURE)
    rows = pd.DataFrame({"season": season, "date": table.dates(dated) if dated else pd.NaT})
    is_long = bool(table.find("variable") or table.find("value"))
    if is_long:
        rows = rows.assign(variable=named(table, "variable"), value=numbers(table, table.require("value"), (0, 1e6)))
    else:
        labels = (table.find("season"), dated, wet)
        columns = [name for name in table.columns if name not in labels and table.is_numeric(name)]
        if not columns:
            raise table.lacks("measurements", "Add columns headed 'variable' and 'value'.")
        rows = pd.concat(rows.assign(variable=name, value=numbers(table, name, (0, 1e6))) for name in columns)
    names = {label: _variable_and_factor(label) for label in rows["variable"].unique()}
    factor = rows["variable"].map({label: factor for label, (_, factor) in names.items()})
    variable = rows["variable"].map({label: name for label, (name, _) in names.items()})
    rows = rows.assign(variable=variable, value=rows["value"] * factor)
    _check_masses(table, rows, factor == 1)
    return _dried(table, rows, wet, is_long)


def _variable_and_factor(label: str) -> tuple[str, float]:
    """A variable's name here, and what brings its values to the unit in that name."""
    said = wording(label)
    if unit := said.unit_of("yield"):
        to_kg_ha = round(unit.size * 1000, 9)
        if said.other_words == ("biomass",):
            return "biomass_kg_ha", to_kg_ha
        if said.measures and not said.other_words:
            return "yield_kg_ha", to_kg_ha
    return SPELLINGS.get(key(label), key(label)), 1.0


def _check_masses(table: Table, rows: pd.DataFrame, in_kg_ha: pd.Series) -> None:
    """A mass in the wrong unit, even one among many, would steer a whole calibration."""
    for name in MASSES:
        own, tonnes = rows["variable"] == name, name.replace("kg_ha", "t_ha")
        if 0 < (highest := rows.loc[own & in_kg_ha, "value"].max()) < TONNES_BELOW:
            raise DataError(f"{table.name}: '{name}' is never above {highest:g}. If it is in t/ha, call it '{tonnes}'.")
        is_final = rows["date"].isna()
        if name == "yield_kg_ha":  # a season's only yield is its harvest, dated or not
            is_final |= ~rows["season"].where(own).duplicated(keep=False)
        too_small = own & in_kg_ha & is_final & (rows["value"] > 0) & (rows["value"] < TONNES_BELOW)
        if too_small.any():
            value = rows.loc[too_small, "value"].iloc[0]
            problem = f"{name} is {value:g}, beside {highest:,.0f}. If it is in t/ha, write {value * 1000:.0f}."
            raise table.error(too_small.idxmax(), None, f"{problem} A crop that failed can be given as 0.")
        too_large = own & (rows["value"] > describe(name).plausible[1])
        if too_large.any():
            problem = f"this would be {rows.loc[too_large, 'value'].iloc[0]:,.0f} kg/ha, which no crop gives."
            raise table.error(too_large.idxmax(), None, f"{problem} Check the value and its unit.")


def _dried(table: Table, rows: pd.DataFrame, wet: str | None, is_long: bool) -> pd.DataFrame:
    """The model's masses are dry. Moisture is a column beside the mass, or a variable of the season's grain."""
    is_moisture, is_grain = rows["variable"].isin(MOISTURE), rows["variable"] == "yield_kg_ha"
    of_season = rows["season"].map(rows[is_moisture].groupby("season")["value"].mean()).where(is_grain)
    percent = of_season
    if wet is not None:
        applies = rows["variable"].isin(MASSES) if is_long else is_grain
        percent = numbers(table, wet, (0, 90)).reindex(rows.index).where(applies.to_numpy()).fillna(of_season)
    if percent.max() < 1:
        percent = 100 * percent  # no grain is drier than one per cent, so these are shares
    if (percent[is_grain] > WETTEST_GRAIN_PCT).any():
        raise DataError(
            f"{table.name}: grain with {percent[is_grain].max():g}% moisture is not ripe. Check the column."
        )
    rows = rows.assign(value=rows["value"] * (1 - percent.fillna(0) / 100), dried=percent > 0)
    return rows[~is_moisture]


def _leaves(table: Table, season: pd.Series, seasons: pd.DataFrame) -> pd.DataFrame:
    leaves = pd.DataFrame({"season": season, "plant": named(table, "plant").map(key)})
    leaves["date"] = table.dates(table.require("date"), required=True)
    leaves["length"], leaves["width"] = _millimetres(table, "length", 700), _millimetres(table, "width", 50)
    if leaves["width"].max() < 2.5 and leaves["length"].max() < 45:
        raise DataError(f"{table.name}: no leaf is longer than {leaves['length'].max():g}. Give mm, not cm.")
    proportion = (leaves["length"] / leaves["width"]).median()
    if proportion < LEAF_PROPORTIONS[0] or proportion > LEAF_PROPORTIONS[1]:
        raise DataError(
            f"{table.name}: the leaves are {proportion:.1f} times as long as they are wide, which wheat's are not. "
            "Give both in mm, or head the other 'length_cm' or 'width_cm'."
        )
    density = seasons["plants_m2"]
    rows = [
        (name, date, "lai", leaf_area_index(own["length"], own["width"], own["plant"].nunique(), density[name]))
        for (name, date), own in leaves.groupby(["season", "date"])
    ]
    return pd.DataFrame(rows, columns=["season", "date", "variable", "value"])


def _millimetres(table: Table, size: str, most_mm: float) -> pd.Series:
    column = table.require(f"{size}_mm", f"{size}_cm", f"leaf_{size}_mm", f"leaf_{size}_cm")
    factor = 10 if "cm" in key(column).split("_") else 1
    return factor * numbers(table, column, (0.1 / factor, most_mm / factor), required=True)


def _stages(table: Table, season: pd.Series, seasons: pd.DataFrame) -> pd.DataFrame:
    sown = seasons["sowing_date"].reindex(season).set_axis(season.index)
    before, what, parts = sown, pd.Series("sowing", season.index), []
    for stage, aliases in STAGES.items():
        if column := table.find(*(f"{name}{ending}" for name in (stage, *aliases) for ending in ("", "_date"))):
            dates = table.dates(column)
            if (too_early := dates <= before).any():
                row = too_early.idxmax()
                problem = f"the date is not after the {what[row]} on {before[row]:%Y-%m-%d}. Correct it."
                raise table.error(row, column, problem)
            before, what = dates.fillna(before), what.mask(dates.notna(), stage)
            days = (dates - sown).dt.days
            parts.append(pd.DataFrame({"season": season, "date": pd.NaT, "variable": f"{stage}_das", "value": days}))
    if not parts:
        raise table.lacks("stage dates", f"Head its columns with any of: {', '.join(STAGES)}.")
    return pd.concat(parts)
