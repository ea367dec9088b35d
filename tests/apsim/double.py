"""Stands in for APSIM's Models program: it answers any file with the rows of a given database.

The script `double.json` beside the launcher says how to behave, and each file that it is given is kept there.
"""

import datetime
import json
import os
import re
import shutil
import sqlite3
import sys
import time
from pathlib import Path

home, file = Path(sys.argv[1]), Path(sys.argv[2])
script = json.loads((home / "double.json").read_bytes())
shutil.copytree(file.parent, home / f"call{os.getpid()}-{time.time_ns()}")
(home / "pid").write_text(str(os.getpid()), "ascii")
print(script.get("says", ""), flush=True)
time.sleep(script.get("sleeps", 0))
if "database" not in script:
    sys.exit(0)


def nodes(node, kind):
    yield from [node] if node["$type"].split(",")[0].endswith(f".{kind}") else []
    for child in node.get("Children", []):
        yield from nodes(child, kind)


def repeat_2002(number, clock, weather):
    """The rows of 2002 as the clock's last year, after a bare field, at the CO2 of the weather file."""
    co2 = re.search(r"co2 = ([\d.]+)", (file.parent / weather["FileName"]).read_text("utf-8"), re.IGNORECASE)[1]
    start, end = (datetime.date.fromisoformat(clock[name][:10]) for name in ("Start", "End"))
    found = database.execute(f"SELECT date, {columns} FROM Daily WHERE SimulationID = 2 ORDER BY date").fetchall()
    by_day = {f"{end.year}{row[0][4:10]}": row[1:] for row in found}
    for day in (str(start + datetime.timedelta(days)) for days in range((end - start).days + 1)):
        row = by_day.get(day, found[0][1:])
        added = database.execute(f"INSERT INTO Daily VALUES (1, ?{', ?' * len(row)})", (number, *row))
        database.execute("UPDATE Daily SET date = ?, co2_ppm = ? WHERE rowid = ?", (day, float(co2), added.lastrowid))


file.with_suffix(".db").write_bytes(Path(script["database"]).read_bytes())
database = sqlite3.connect(file.with_suffix(".db"))
database.execute("PRAGMA journal_mode = WAL")
database.execute("CREATE TABLE _Messages (CheckpointID, SimulationID, Message)")
database.execute("ALTER TABLE Daily ADD COLUMN tiller_probe")
if script.get("any_dates"):
    database.execute("ALTER TABLE Daily ADD COLUMN co2_ppm")
columns = ", ".join(f'"{row[1]}"' for row in database.execute("PRAGMA table_info(Daily)").fetchall()[2:])
for number, simulation in enumerate(nodes(json.loads(file.read_bytes()), "Simulation"), 100):
    database.execute("INSERT INTO _Simulations (ID, Name) VALUES (?, ?)", (number, simulation["Name"]))
    clock, text = next(nodes(simulation, "Clock")), json.dumps(simulation)
    lines = [
        line
        for node in nodes(simulation, "Cultivar")
        if f"cultivar: {node['Name']}," in text
        for line in node["Command"]
    ]
    values = {
        path: float(value) for path, value in (line.split(" = ") for line in lines) if path != script.get("ignores")
    }
    if any(value > script.get("fails_above", 1e9) for value in values.values()):
        database.execute("INSERT INTO _Messages VALUES (1, ?, 'System.Exception: out of range')", (number,))
    if script.get("any_dates"):
        repeat_2002(number, clock, next(nodes(simulation, "Weather")))
    else:
        days = "SimulationID < 100 AND date(date) BETWEEN ? AND ?"
        copy = f"INSERT INTO Daily SELECT 1, ?, {columns} FROM Daily WHERE {days}"
        database.execute(copy, (number, clock["Start"][:10], clock["End"][:10]))
    if "lacks" in script and script["lacks"] in text:
        database.execute("INSERT INTO _Messages VALUES (1, ?, 'System.Exception: Invalid report variable')", (number,))
    factor = values.get("[Leaf].Photosynthesis.RUE.FixedValue", 1.5) / 1.5
    factor *= 1.1 if "cultivar: Keyu13," in text and not lines else 1
    held = script["defaults"] | values
    probed = next((value for path, value in held.items() if f"{path} as tiller_probe" in text), None)
    update = "UPDATE Daily SET grain_g_m2 = grain_g_m2 * ?, tiller_probe = ? WHERE SimulationID = ?"
    database.execute(update, (factor, probed, number))
database.commit()
os._exit(0)  # like APSIM, this leaves the data in the -wal file
