"""`tiller simulate`."""

from typing import Annotated

import typer

from .engines import ApsimOption, CalibratedOption, EngineOption, ProgramOption, TemplateOption, choose_engine
from .options import Out, Scheduler, SeasonsPath
from .tables import DatesOption, DecimalOption, table_options
from .trials import load

ROWS_SHOWN = 10


def simulate(
    seasons: SeasonsPath,
    out: Out,
    daily: Annotated[bool, typer.Option(help="Write daily output as well as the harvest.")] = True,
    match_stages: Annotated[bool, typer.Option(help="Fit built-in cultivars to the observed stages.")] = True,
    cultivar: Annotated[str | None, typer.Option(help="Grow this one everywhere, such as spring or winter.")] = None,
    calibrated: CalibratedOption = None,
    sowing: Annotated[str | None, typer.Option(metavar="MM-DD", help="Sow on this day instead.")] = None,
    nitrogen: Annotated[float | None, typer.Option(metavar="KG_HA", help="Give this much nitrogen in all.")] = None,
    warming: Annotated[float, typer.Option(metavar="DEGREES", help="Make every day warmer.")] = 0,
    rain_change: Annotated[float, typer.Option(metavar="PERCENT", help="Change every day's rain.")] = 0,
    co2: Annotated[float | None, typer.Option(metavar="PPM", help="Use this CO2 concentration.")] = None,
    dates: DatesOption = None,
    decimal: DecimalOption = None,
    engine: EngineOption = None,
    template: TemplateOption = None,
    apsim_program: ProgramOption = None,
    apsim_settings: ApsimOption = None,
    scheduler: Scheduler = None,
) -> None:
    """Simulate wheat seasons day by day."""
    from ..calibration.cultivars import load_cultivar
    from ..crop import simulate as analysis
    from ..crop.scenarios import Scenario
    from . import shared

    scenario = Scenario(
        cultivar=cultivar,
        sowing=sowing,
        nitrogen_kg_ha=nitrogen,
        warming_c=warming,
        rain_change_pct=rain_change,
        co2_ppm=co2,
    )
    crop_engine = choose_engine(engine, template, apsim_program, apsim_settings)
    if calibrated:
        saved = load_cultivar(calibrated)
        scenario = scenario.changed(
            parameters=tuple(saved.for_engine(crop_engine.label).items()), calibration=saved.name
        )
    given = load(seasons, table_options(dates, decimal))
    settings = analysis.SimulationSettings(scenarios=(scenario,), match_stages=match_stages, daily=daily)
    result = shared.run(analysis.simulate, (given, crop_engine), settings, scheduler)
    for note in result.notes[len(given.notes) :]:
        shared.note(note)
    shared.say(analysis.finding(result))
    harvest = result.harvest.drop(columns="scenario")
    shared.show(harvest[["season", "status", "yield_kg_ha", "lai_max", "flowering_date"]].head(ROWS_SHOWN), decimals=1)
    if len(harvest) > ROWS_SHOWN:
        shared.say(f"… and {len(harvest) - ROWS_SHOWN:,} more seasons.")
    tables = {"harvest.csv": harvest.assign(engine=result.engine)}
    if daily:
        tables["daily.parquet"] = result.daily.drop(columns="scenario")
    if len(result.cultivars):
        tables["cultivars.csv"] = result.cultivars
    shared.write(out, tables)
