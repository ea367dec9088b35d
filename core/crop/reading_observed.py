"""What was measured: the `observed` table, and the `leaves` and `stages` tables in which field notes are kept."""

from collections.abc import Mapping

import pandas as pd

from ..data.tables import Table, key
from ..errors import DataError
from .cells import named, numbers, of_listed_seasons
from .seasons import no_observations

LEAF_SHAPE = 0.83
# A wheat leaf is some 10 to 25 times as long as it is wide.
LEAF_PROPORTIONS = (4, 60)
STAGES = {"emergence": (), "flowering": ("anthesis",), "maturity": ("physiological_maturity",)}
IN_TONNES = {"yield_t_ha": "yield_kg_ha", "biomass_t_ha": "biomass_kg_ha"}
# A set of yields or biomasses that never passes this was typed in t/ha.
TONNES_BELOW = 40
SPELLINGS = {
    "yield": "yield_kg_ha", "grain_yield": "yield_kg_ha", "grain_yield_kg_ha": "yield_kg_ha",
    "grain_yield_t_ha": "yield_t_ha", "biomass": "biomass_kg_ha", "leaf_area_index": "lai", "lai_m2_m2": "lai",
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
    return rows.dropna(subset="value").reset_index(drop=True)


def leaf_area_index(length_mm: pd.Series, width_mm: pd.Series, plants: int, plants_m2: float) -> float:
    """From all the green leaves of some sampled plants. A leaf's area is 0.83 × its length × its greatest width."""
    return float((LEAF_SHAPE * length_mm * width_mm).sum() / 1e6 / plants * plants_m2)


def _observed(table: Table, season: pd.Series, seasons: pd.DataFrame) -> pd.DataFrame:
    """One row a measurement, or one column a variable."""
    dated = table.find("date")
    rows = pd.DataFrame({"season": season, "date": table.dates(dated) if dated else pd.NaT})
    if table.find("variable") or table.find("value"):
        value = numbers(table, table.require("value"), (0, 1e6))
        rows = rows.assign(variable=named(table, "variable"), value=value)
    else:
        columns = [
            name for name in table.columns if name not in (table.find("season"), dated) and table.is_numeric(name)
        ]
        if not columns:
            raise table.lacks("measurements", "Add columns headed 'variable' and 'value'.")
        rows = pd.concat(rows.assign(variable=name, value=numbers(table, name, (0, 1e6))) for name in columns)
    variable = rows["variable"].map(key).replace(SPELLINGS)
    rows = rows.assign(
        variable=variable.replace(IN_TONNES), value=rows["value"].mask(variable.isin(IN_TONNES), rows["value"] * 1000)
    )
    for tonnes, name in IN_TONNES.items():
        if 0 < (highest := rows.loc[variable == name, "value"].max()) < TONNES_BELOW:
            raise DataError(f"{table.name}: '{name}' is never above {highest:g}. If it is in t/ha, call it '{tonnes}'.")
    return rows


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
            for row in dates.index[dates <= before][:1]:
                problem = f"the date is not after the {what[row]} on {before[row]:%Y-%m-%d}. Correct it."
                raise table.error(row, column, problem)
            before, what = dates.fillna(before), what.mask(dates.notna(), stage)
            days = (dates - sown).dt.days
            parts.append(pd.DataFrame({"season": season, "date": pd.NaT, "variable": f"{stage}_das", "value": days}))
    if not parts:
        raise table.lacks("stage dates", f"Head its columns with any of: {', '.join(STAGES)}.")
    return pd.concat(parts)
