"""Speed of the field analysis: Cook Farm, beside the plain way, and 200,000 yield-monitor points.

The plain way needs `pip install pykrige` and `pip install --no-deps sysidentpy`. Its repeated steps are timed once
or twice and scaled up.
"""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from core.field.analysis import analyse_field
from core.field.positions import nearest, xy_of
from core.field.ranking import KEPT_SHARE, RESAMPLED_TREES
from core.field.read import read_survey
from core.field.result import FieldResult
from core.field.seasons import prepare_harvest
from core.field.settings import PUBLISHED, FieldSettings
from core.field.simulated import Pattern
from core.field.survey import Survey

from . import field_plain as plain
from .harness import SHARED, Figure, command, seconds

COOK = SHARED / "data" / "cook_farm"
SOIL, YIELDS = COOK / "soil_1998.csv", COOK / "wheat_yield.csv"
MONITOR_POINTS = 200_000
SIDE_M = 2000


def measure() -> Iterator[Figure]:
    survey = read_survey(SOIL, YIELDS, boundary=COOK / "boundary.geojson", blocks=COOK / "blocks.csv")
    survey = replace(survey, soil=survey.soil.dropna())
    result = analyse_field(survey)  # compiles the forest, as the first run after installing does
    yield Figure("`tiller field` on Cook Farm, 5 m grid", command("field", SOIL, YIELDS).seconds, "s", at_most=15)
    yield from _beside_the_plain_way(survey, result)
    with tempfile.TemporaryDirectory() as folder:
        cost = command("field", *_write_large_field(Path(folder)))
    what = f"`tiller field` on {MONITOR_POINTS:,} simulated monitor points, 10 properties, 400 ha"
    yield Figure(what, cost.seconds, "s", at_most=60)
    yield Figure(f"{what}: memory", cost.peak_mb, "MB", at_most=2000)


def _beside_the_plain_way(survey: Survey, result: FieldResult) -> Iterator[Figure]:
    settings, names, cells = FieldSettings(), survey.properties, xy_of(result.grid)
    points, samples = prepare_harvest(survey, settings).points, result.samples
    inputs, target, block = samples[names].to_numpy(), samples["yield"].to_numpy(), samples["block"].to_numpy()
    blocks = len(set(block))

    def ranked_and_tested(inputs: np.ndarray, target: np.ndarray, out: np.ndarray, chosen: FieldSettings) -> float:
        ranking = seconds(partial(plain.rank, inputs, target, chosen.forest))
        return ranking + blocks * seconds(partial(plain.hold_out, inputs, target, out, chosen.forest))

    yield_map = seconds(partial(plain.krige, xy_of(points), points["yield"].to_numpy(), cells))
    maps = yield_map + sum(seconds(partial(plain.krige, xy_of(samples), column, cells)) for column in inputs.T)
    essentials = maps + ranked_and_tested(inputs, target, block == 1, settings)

    kept, forest = slice(round(KEPT_SHARE * len(target))), settings.forest.changed(trees=RESAMPLED_TREES)
    resamples = settings.resamples * seconds(partial(plain.rank, inputs[kept], target[kept], forest), repeats=2)
    strip = slice(None, None, 3)  # most seasons cover a third of the samples
    season = ranked_and_tested(inputs[strip], target[strip], block[strip] == 1, settings)
    whole = essentials + resamples + result.seasons["season"].nunique() * season

    out = block[nearest(xy_of(samples), cells)[1]] == 1
    grid = result.grid.fillna(result.grid["yield"].mean())
    on_grid = maps + blocks * yield_map
    on_grid += ranked_and_tested(grid[names].to_numpy(), grid["yield"].to_numpy(), out, PUBLISHED)

    once = {"resamples": 0, "each_season": False}
    for what, chosen, theirs in (
        ("whole analysis, with resamples and every season", settings, whole),
        ("maps, rankings and held-out scores only", settings.changed(**once), essentials),
        ("the same with the published settings, fitted to the grid", PUBLISHED.changed(**once), on_grid),
    ):
        ours = seconds(partial(analyse_field, survey, chosen))
        yield Figure(f"Cook Farm, {what}: Tiller", ours, "s")
        yield Figure(f"Cook Farm, {what}: PyKrige, SysIdentPy and scikit-learn", theirs, "s")
        yield Figure(f"Cook Farm, {what}: times as fast", theirs / ours, at_least=2)


def _write_large_field(folder: Path) -> tuple[Path, Path]:
    """Passes 10 m apart with a point every 2 m, and a soil sample to the hectare."""
    rng = np.random.default_rng(0)
    patterns = [Pattern(300, rng) for _ in range(10)]
    track = np.mgrid[0:SIDE_M:10, 0:SIDE_M:2].reshape(2, -1).T + rng.normal(0, 0.2, (MONITOR_POINTS, 2))
    logged = 7 + 0.8 * patterns[0](track) - 0.3 * patterns[1](track) ** 2 + rng.normal(0, 0.5, MONITOR_POINTS)
    logged *= rng.choice([1, 0, 2], size=MONITOR_POINTS, p=[0.98, 0.01, 0.01])
    spots = rng.uniform(0, SIDE_M, (400, 2))
    soil = {f"nutrient_{n}_ppm": 30 + 5 * pattern(spots) + rng.normal(size=400) for n, pattern in enumerate(patterns)}
    for name, xy, columns in (("soil.csv", spots, soil), ("yields.csv", track, {"yield_t_ha": logged})):
        degrees = {"lon": 11.7 + xy[:, 0] / 66_800, "lat": 53.1 + xy[:, 1] / 111_300}
        pd.DataFrame(degrees | columns).round(7).to_csv(folder / name, index=False)
    return folder / "soil.csv", folder / "yields.csv"
