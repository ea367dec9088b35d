"""One site's seasons under each scenario: the finding, the daily curves and the harvests."""

import pandas as pd
import streamlit as st

from tiller.core.crop.engine import BUILTIN_LABEL
from tiller.core.crop.simulate import Simulation, SimulationSettings, finding, measured_yields, simulate
from tiller.core.data.dataset import Dataset
from tiller.core.data.variables import describe
from tiller.core.figures import crop as figures
from tiller.pages.parts.common import changes, choices, cultivars, running, show
from tiller.pages.parts.common.apsim_engine import choose_engine, wants_apsim
from tiller.pages.parts.common.choices import ChosenSettings

from . import scenario_picker, site_picker

TOPICS = {
    "Growth": ("lai", "biomass_kg_ha", "yield_kg_ha", "root_depth_mm"),
    "Water": ("extractable_water_mm", "water_factor", "transpiration_mm", "soil_evaporation_mm"),
    "Nitrogen": ("soil_nitrate_kg_ha", "nitrogen_factor", "crop_n_kg_ha", "grain_n_kg_ha"),
}
ANY, SEASONS = "Any output", "All seasons"
HARVEST_COLUMNS = [
    "scenario", "status", "yield_kg_ha", "biomass_kg_ha", "lai_max", "sowing_date", "flowering_date", "maturity_date",
    "transpiration_mm", "irrigation_mm",
]  # fmt: skip


def draw(dataset: Dataset) -> None:
    picked = site_picker.pick(dataset)
    if picked is None:
        return
    seasons, season = picked
    chosen = ChosenSettings(SimulationSettings, "page")
    scenario_row, results = st.container(), st.container()
    # Open, since the page stops in here for as long as APSIM is chosen and cannot be run.
    with st.expander("Expert settings", wants_apsim("crop-engine"), icon=":material/settings:"):
        engine = choose_engine("crop-engine")
        if engine.label == BUILTIN_LABEL:
            chosen.ask(st.toggle, "Match each cultivar's development to its observed stages", "match_stages")
        chosen.ask(st.toggle, "Keep the daily output as well as the harvest", "daily")
    with scenario_row:
        scenario_picker.ask(chosen, seasons, season, engine)
        changes.draw(chosen, beside=["scenarios"])
    settings, is_quick = chosen.settings, engine.label == BUILTIN_LABEL
    with results:
        for scenario in settings.scenarios:
            cultivars.check_engine(scenario, engine.label)
        result = running.result(
            simulate, (seasons, engine), settings, "Run the model", start=is_quick, follows=lambda: chosen.settings
        )
        if result is not None:
            _results(result, season)
    show.how_to_read("""
- **These values are modelled.** Each day sunlight is turned into growth, as far as warmth, water and nitrogen allow.
  It knows nothing of weeds, pests, disease or lodging, so farms usually harvest less.
- **Dry grain** holds no water. Statistics are about 15% higher for the same crop, because traded grain is 13% water.
- **Leaf area index** is the area of green leaves over each square metre of ground. At 3, most light is caught.
- **Sufficiency** is 1 when the crop has all the water or nitrogen that it can use, and 0 when it has none. A dip
  around flowering costs the most, because the number of grains is set then.
- **Dotted lines** mark the stages of scenario A. Warmth brings them forward, which leaves less time to grow.
- **Scenarios** are grown in every season of the site. One year can mislead, so look at *All seasons* too.
""")


def saved(result: Simulation) -> None:
    _results(result, choices.pick("Season", "crop-season", result.harvest["season"].unique().tolist(), width=320))


def _results(result: Simulation, season: str) -> None:
    show.finding(finding(result))
    topic = choices.view("crop-topic", [*TOPICS, ANY, SEASONS])
    if topic == SEASONS:
        _all_seasons(result)
    else:
        _curves(result, season, topic)
        _harvests(result.harvest[result.harvest["season"] == season].filter(HARVEST_COLUMNS), result, "harvest")
    if result.notes:
        with st.expander(f"What was assumed or mended ({len(result.notes)})", icon=":material/info:"):
            show.bullets(result.notes)


def _curves(result: Simulation, season: str, topic: str) -> None:
    offered = list(result.daily.select_dtypes("floating"))
    if not offered:
        show.info("This run kept only the harvest, so there is no growth to draw.")
        return
    if topic == ANY:
        titles = {output: describe(output).title for output in offered}
        outputs = choices.ask(st.multiselect, "Outputs", "crop-outputs", ["stage"], options=titles)
    else:
        outputs = [output for output in TOPICS[topic] if output in offered]
    if not (result.daily["season"] == season).any():
        show.info("This season was not sown, so there is no growth to draw.")
        return
    for column, output in show.abreast(outputs):
        with column:
            show.chart(figures.daily_curves(result, season, output), output)


def _all_seasons(result: Simulation) -> None:
    charts = {"yields": figures.yields_by_season}
    if len(measured_yields(result)) > 1:
        charts["against-measured"] = figures.simulated_against_measured
    for column, (name, chart) in zip(st.columns(len(charts)), charts.items(), strict=True):
        with column:
            show.chart(chart(result), name)
    key = "year" if "year" in result.harvest else "season"
    _harvests(result.harvest.filter([key, *HARVEST_COLUMNS]), result, "harvests")


def _harvests(rows: pd.DataFrame, result: Simulation, name: str) -> None:
    rows = rows.assign(status=rows["status"].str.capitalize())
    if len(result.scenarios) == 1:
        rows = rows.drop(columns="scenario")
    labels = {"sowing_date": "Sown", "flowering_date": "Flowered", "maturity_date": "Ripe"}
    dates = {column: st.column_config.DateColumn(label, format="D MMM YYYY") for column, label in labels.items()}
    titles = {
        "yield_kg_ha": "Dry grain (kg/ha)",
        "biomass_kg_ha": "Shoot (kg/ha)",
        "transpiration_mm": "Transpired (mm)",
        "irrigation_mm": "Irrigation (mm)",
    }
    amounts = {column: st.column_config.NumberColumn(title, format="%,.0f") for column, title in titles.items()}
    daily = {"Download daily output": ("daily", result.daily)} if len(result.daily) else {}
    show.table(rows, name, {"lai_max": "Peak leaf area", "year": "Year"}, column_config=dates | amounts, beside=daily)
