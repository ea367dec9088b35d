"""The first half of the analysis: every layer kriged to one grid."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ..errors import DataError
from ..runs.analysis import Progress, between
from ..runs.parallel import parallel_map
from .coordinates import to_degrees
from .grid import cell_centres, cell_size_m, outline
from .labels import in_sentence
from .layers import Layer, fit_layer
from .positions import merge_repeats, within_reach, xy_of
from .result import FieldResult, error_column
from .samples import FEWEST_SAMPLES
from .seasons import Harvest, prepare_harvest
from .settings import FieldSettings
from .survey import YIELD, Survey

MOST_PROPERTIES = 40
CELLS_PER_TASK = 20_000


@dataclass(frozen=True, eq=False)
class MappedField:
    result: FieldResult
    harvest: Harvest
    layers: dict[str, Layer]
    sources: list[pd.DataFrame]
    """The soil table, then the terrain table, if they have properties: one row for each position."""

    @property
    def properties(self) -> list[str]:
        return [name for name in self.layers if name != YIELD]


def map_field(survey: Survey, settings: FieldSettings, progress: Progress) -> MappedField:
    progress(0, "Cleaning the yields")
    harvest = prepare_harvest(survey, settings)
    _check_yields(harvest, survey.name)
    sources, notes = _property_tables(survey, settings)
    tables = {YIELD: harvest.points} | {name: table for table in sources for name in table.columns.drop(["x", "y"])}
    area = survey.boundary or outline(np.vstack([xy_of(table) for table in (harvest.points, *sources[:1])]))
    cell_m = cell_size_m(area, settings.cell_m)
    cells = cell_centres(area, cell_m, len(tables))

    fit = partial(_fitted, settings)
    fitted = parallel_map(fit, list(tables.items()), between(progress, 0.1, 0.3), "Fitting variograms")
    grid = _kriged(fitted, cells, survey.crs, between(progress, 0.3, 1))
    grid.loc[~within_reach(xy_of(harvest.points), cells), [YIELD, error_column(YIELD)]] = np.nan
    result = FieldResult(
        grid=grid,
        layers=pd.DataFrame(layer.summary() for layer in fitted),
        variogram_bins=_stacked(layer.bins.assign(layer=layer.name) for layer in fitted),
        variogram_fits=_stacked(layer.fit_table() for layer in fitted),
        variogram_curves=_stacked(layer.curves() for layer in fitted),
        statistics=pd.DataFrame(layer.statistics() for layer in fitted),
        dropped=_stacked([survey.left_out, harvest.dropped]).astype({"file": "str", "row": int, "reason": "str"}),
        yield_label=harvest.label,
        yield_unit=harvest.unit,
        cell_m=cell_m,
        crs=survey.crs,
        simulated=survey.simulated,
        notes=(*survey.notes, *harvest.notes, *notes, *_structure_notes(fitted)),
    )
    return MappedField(result, harvest, {layer.name: layer for layer in fitted}, sources)


def too_few(name: str, count: int, what: str, fix: str) -> DataError:
    return DataError(
        f"{name}: too few samples. There are {count} {what}, and the analysis needs at least {FEWEST_SAMPLES} "
        f"(100 or more give a dependable variogram). {fix}"
    )


def _check_yields(harvest: Harvest, name: str) -> None:
    if len(harvest.points) < FEWEST_SAMPLES:
        raise too_few(name, len(harvest.points), "positions with a yield", "Add points, or use more seasons.")
    if np.ptp(harvest.points[YIELD]) <= 1e-9 * harvest.points[YIELD].mean():
        raise DataError(f"{name}: the yield is the same at every point. Check that the right column holds it.")


def _property_tables(survey: Survey, settings: FieldSettings) -> tuple[list[pd.DataFrame], list[str]]:
    if unknown := [name for name in settings.exclude if name not in survey.properties]:
        raise DataError(f"{survey.name} has no property '{unknown[0]}'. It has: {', '.join(survey.properties)}.")
    tables, notes = [], []
    for source in (survey.soil, survey.terrain):
        names = [name for name in source if name in survey.properties and name not in settings.exclude]
        if not names:
            continue
        measured = source[["x", "y", *names]].dropna(subset=names, how="all")
        table = merge_repeats(measured)
        if len(table) < len(measured):
            notes.append(f"{len(measured):,} rows of properties were averaged into their {len(table):,} positions.")
        counts = table[names].count()
        if counts.max() < FEWEST_SAMPLES:
            raise too_few(survey.name, counts.max(), f"positions with {in_sentence(counts.idxmax())}", "Sample more.")
        scarce = list(counts.index[counts < FEWEST_SAMPLES])
        constant = [
            name
            for name in names
            if name not in scarce and np.allclose(table[name].dropna(), table[name].mean(), 1e-9, 0)
        ]
        for unused, why in ((scarce, f"fewer than {FEWEST_SAMPLES} values"), (constant, "one value throughout")):
            notes += [f"Left out for having {why}: {', '.join(unused)}."] if unused else []
        if len(scarce) + len(constant) < len(names):
            tables.append(table.drop(columns=[*scarce, *constant]))
    if (count := sum(table.shape[1] - 2 for table in tables)) > MOST_PROPERTIES:
        raise DataError(f"{survey.name} has {count} properties, and the limit is {MOST_PROPERTIES}. Leave some out.")
    return tables, notes


def _fitted(settings: FieldSettings, named: tuple[str, pd.DataFrame]) -> Layer:
    return fit_layer(*named, settings)


def _predicted(task: tuple[Layer, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    layer, cells = task
    return layer.kriging.predict(cells)


def _kriged(layers: list[Layer], cells: np.ndarray, crs: str | None, progress: Progress) -> pd.DataFrame:
    parts = np.array_split(cells, len(cells) // CELLS_PER_TASK + 1)
    answers = parallel_map(_predicted, [(layer, part) for layer in layers for part in parts], progress, "Kriging")
    columns = {"x": cells[:, 0], "y": cells[:, 1]}
    if crs:
        columns["lon"], columns["lat"] = to_degrees(cells, crs).T
    for number, layer in enumerate(layers):
        estimate, variance = np.hstack(answers[number * len(parts) : (number + 1) * len(parts)])
        columns |= {layer.name: estimate, error_column(layer.name): np.sqrt(variance)}
    return pd.DataFrame(columns)


def _structure_notes(layers: list[Layer]) -> Iterator[str]:
    if flat := [in_sentence(layer.name) for layer in layers if not layer.has_structure]:
        yield f"No spatial structure at this sampling distance, so mapped as the flat mean: {', '.join(flat)}."


def _stacked(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True)
