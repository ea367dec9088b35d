"""Made-up files in APSIM's formats. No simulator made them: each crop follows straight lines between chosen days."""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd

from tests.loopback import climate
from tiller.core.crop.reading import read_seasons
from tiller.core.data.files import File

# For each harvest: the dry grain in kg/ha, and the days from sowing to flowering and to maturity.
HARVESTS = {2001: (1500.0, 104, 140), 2002: (3000.0, 92, 128), 2003: (2400.0, 98, 134)}
YIELDS = [harvest[0] for harvest in HARVESTS.values()]
FLOWERING_DAS = [harvest[1] for harvest in HARVESTS.values()]
MATURITY_DAS = [harvest[2] for harvest in HARVESTS.values()]
NITROGEN_KG_HA = 150
DAYS_LEFT_STANDING = 3


def season_days(year):
    """1 March to 30 September of a spring wheat that is sown on 15 March, under the names that Tiller asks for."""
    grain_kg_ha, flowering, maturity = HARVESTS[year]
    dates = pd.date_range(f"{year}-03-01", f"{year}-09-30")
    day = np.asarray((dates - pd.Timestamp(year, 3, 15)).days)
    is_standing = (day >= 0) & (day <= maturity + DAYS_LEFT_STANDING)

    def grown(days, values, bare=0.0):
        return np.where(is_standing, np.interp(day, days, values), bare)

    stage_days = [0, 12, 60, flowering, flowering + 8, maturity - 4, maturity]
    filling = [flowering + 8, maturity - 4]
    cover = grown([12, flowering, maturity], [0, 1, 0.1])
    columns = {
        "stage": grown(stage_days, [2, 3, 5, 6, 7, 8, 9], bare=1.0),
        "zadoks": grown(stage_days, [5, 10, 32, 65, 71, 87, 90]),
        "lai": 3 * cover,
        "biomass_g_m2": grown([12, maturity], [0, grain_kg_ha / 4]),
        "grain_g_m2": grown(filling, [0, grain_kg_ha / 10]),
        "grains_m2": grown([flowering - 1, flowering], [0, 2.5 * grain_kg_ha]),
        "root_depth_mm": grown([0, flowering], [50, 1100]),
        "water_factor": 1 - 0.3 * cover,
        "nitrogen_factor": 1 - 0.1 * cover,
        "transpiration_mm": 2.5 * cover,
        "soil_evaporation_mm": 1 - 0.8 * cover,
        "runoff_mm": (day % 30 == 0) * 2.0,
        "drainage_mm": (day % 45 == 0) * 1.0,
        "extractable_water_mm": 120 - 60 * cover,
        "soil_nitrate_kg_ha": 30 + (day >= 0) * np.interp(day, [0, flowering], [NITROGEN_KG_HA, 40]),
        "crop_n_g_m2": grown([12, flowering], [0, 11]),
        "grain_n_g_m2": grown(filling, [0, 6]),
        "head_g_m2": grown([60, maturity], [0, grain_kg_ha / 8]),
    }
    return pd.DataFrame({"date": dates.strftime("%Y-%m-%d 00:00:00"), **columns})


def write_database(path, reports, simulations, *, in_the_log=False):
    """A Next Gen database of report tables that have a `SimulationID`, counted from 1.

    With `in_the_log`, all of it is left in the `.db-wal` file, as a finished run can leave it.
    """
    tables = {
        "_Checkpoints": pd.DataFrame({"ID": [1], "Name": ["Current"]}),
        "_Simulations": pd.DataFrame({"ID": range(1, len(simulations) + 1), "Name": simulations}),
    }
    for name, rows in reports.items():
        tables[name] = pd.concat([pd.DataFrame({"CheckpointID": 1}, rows.index), rows], axis=1)
    working = path.with_name("working.db")
    with closing(sqlite3.connect(working if in_the_log else path)) as database:
        if in_the_log:
            database.execute("PRAGMA journal_mode = WAL")
        for name, rows in tables.items():
            rows.to_sql(name, database, index=False)
        if in_the_log:  # closing it would move the log into the database
            shutil.copy(working, path)
            shutil.copy(f"{working}-wal", f"{path}-wal")
    working.unlink(missing_ok=True)
    return path


def write_three_seasons(path):
    """A simulation for each of the three harvests at Hilltop, with a daily report and one at harvest."""
    seasons = [season_days(year) for year in HARVESTS]
    daily = pd.concat(seasons, keys=range(1, 4), names=["SimulationID", None]).reset_index(0).reset_index(drop=True)
    at_harvest = daily[daily["stage"] == 9].groupby("SimulationID", as_index=False)[["date", "grain_g_m2"]].last()
    return write_database(path, {"Daily": daily, "Harvest": at_harvest}, [f"Hilltop_{year}" for year in HARVESTS])


def classic_output(years=(2002,), *, monthly=False, layers=0):
    """A Classic `.out` file of one continuous run, with a column of soil water for each of some `layers`."""
    days = pd.concat(map(season_days, years), ignore_index=True)
    dates = pd.to_datetime(days["date"])
    columns = {
        ("Date", "dd/mm/yyyy"): dates.dt.strftime("%d/%m/%Y"),
        ("stage", ""): days["stage"].where(days["stage"] > 1, 0),
        ("lai", "m^2/m^2"): days["lai"],
        ("biomass", "kg/ha"): days["biomass_g_m2"] * 10,
        ("yield", "kg/ha"): days["grain_g_m2"] * 10,
        ("ep", "mm"): days["transpiration_mm"],
        ("dlt_dm", "g/m^2"): days["biomass_g_m2"].diff().clip(lower=0),
        **{(f"sw({layer})", "mm/mm"): days["extractable_water_mm"] / (400 + layer) for layer in range(1, layers + 1)},
    }
    rows = pd.DataFrame(columns)
    if monthly:  # on the day of the month on which that year's crop matures
        rows = rows[dates.dt.day == dates.where(days["stage"] == 9).groupby(dates.dt.year).transform("min").dt.day]
    lines = [
        "ApsimVersion = 7.10",
        "Title = Continuous wheat",
        " ".join(name for name, _ in columns),
        " ".join(f"({unit})" for _, unit in columns),
        rows.to_string(header=False, index=False, na_rep="?", float_format="%.3f"),
    ]
    return "\r\n".join([*lines, ""]).encode()


def _node(type_name, name, *children, **fields):
    return {"$type": f"Models.{type_name}, Models", **fields, "Name": name, "Children": list(children), "Enabled": True}


def _soil(is_recent):
    """Older files keep the first water and nitrogen in Sample and Chemical nodes; recent ones in Water and Solutes."""
    thickness = [100, 200, 300, 400, 500]

    def layered(**values):
        return {"Thickness": thickness, **{name: [value] * len(thickness) for name, value in values.items()}}

    crop = _node("Soils.SoilCrop", "WheatSoil", LL=[0.15] * 5, KL=[0.05] * 5, XF=[1.0] * 5)
    water = layered(BD=1.3, AirDry=0.1, LL15=0.15, DUL=0.3, SAT=0.4, KS=20.0)
    parts = [
        _node("Soils.Physical", "Physical", crop, Depth=[f"layer {number}" for number in range(5)], **water),
        _node("WaterModel.WaterBalance", "SoilWater", Salb=0.13, CN2Bare=70.0, **layered(SWCON=0.3)),
        _node("Soils.Organic", "Organic", **layered(Carbon=1.0, SoilCNRatio=12.0, FBiom=0.02, FInert=0.6, FOM=50.0)),
    ]
    if is_recent:
        parts.append(_node("Soils.Chemical", "Chemical", PHUnits=1, **layered(PH=7.0, EC=0.1)))
        parts.append(_node("Soils.Water", "Water", InitialPAWmm=90.0, **layered(InitialValues=0.25)))
        parts += [
            _node("Soils.Solute", name, InitialValuesUnits=1, **layered(InitialValues=2.0))
            for name in ("NO3", "NH4", "Urea")
        ]
    else:
        parts.append(_node("Soils.Chemical", "Chemical", **layered(NO3N=2.0, NH4N=0.2, PH=7.0)))
        parts.append(_node("Soils.InitialWater", "Initial water", FractionFull=0.5))
        parts.append(_node("Soils.Sample", "Initial nitrogen", **layered(NO3N=3.0)))
    return _node("Soils.Soil", "Soil", *parts)


def template(layout):
    """An `.apsimx` file of one wheat field, in the "older" or the "recent" layout. Its script is empty."""
    is_recent = layout == "recent"
    inputs = [{"Key": "CultivarName", "Value": "Hartog"}, {"Key": "Population", "Value": "180"}]
    field = _node(
        "Core.Zone",
        "Field",
        _node("Report", "Report", VariableNames=["[Clock].Today"], EventNames=["[Wheat].Harvesting"]),
        _node("Fertiliser", "Fertiliser"),
        _soil(is_recent),
        _node("Surface.SurfaceOrganicMatter", "SurfaceOrganicMatter", InitialResidueMass=800.0),
        _node("PMF.Plant", "Wheat", ResourceName="Wheat"),
        _node("Manager", "Sow", Code="", Parameters=inputs),
        _node("Manager", "Harvest", Code="", Parameters=None),
    )
    simulation = _node(
        "Core.Simulation",
        "Home paddock",
        _node("Clock", "Clock", Start="1980-01-01T00:00:00", End="1989-12-31T00:00:00"),
        _node("Climate.Weather" if is_recent else "Weather", "Weather", FileName="home.met"),
        field,
    )
    root = _node("Core.Simulations", "Simulations", simulation, Version=180 if is_recent else 90)
    return File(f"{layout}.apsimx", json.dumps(root, indent=2).encode())


def three_seasons():
    """The inputs of the three harvests, as a seasons folder."""
    years = pd.Series(list(HARVESTS)).astype(str)
    seasons = pd.DataFrame({"season": "Hilltop " + years, "site": "Hilltop", "soil": "loam"}).assign(
        start=years + "-03-01",
        end=years + "-09-30",
        sowing_date=years + "-03-15",
        plants_m2=400,
        sowing_depth_mm=50,
        row_spacing_mm=250,
        cultivar="spring",
    )
    layers = {
        "soil": "loam",
        "layer": [1, 2, 3],
        "thickness_mm": [150, 350, 700],
        "ll15": 0.11,
        "dul": 0.28,
        "sat": 0.44,
    }
    tables = {
        "seasons": seasons,
        "sites": pd.DataFrame({"site": ["Hilltop"], "latitude": 36.0, "tav": 8, "amp": 24, "co2_ppm": 350}),
        "weather": climate(36, "2001-01-01", "2003-12-31").assign(site="Hilltop"),
        "soils": pd.DataFrame({"soil": ["loam"], "summer_date": "1-Apr", "winter_date": "1-Nov", "salb": 0.15}),
        "soil_layers": pd.DataFrame(layers),
        "events": seasons[["season"]].assign(date=seasons["sowing_date"], event="nitrate", amount=NITROGEN_KG_HA),
    }
    return read_seasons(
        [File(f"{name}.csv", rows.to_csv(index=False).encode()) for name, rows in tables.items()], "Farm"
    )
