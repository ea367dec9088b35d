"""Stands in for APSIM's Models program: it answers any file with the rows of a real database.

The script `double.json` beside the launcher says how to behave, and each file that it is given is kept there.
"""

import json
import os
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


file.with_suffix(".db").write_bytes(Path(script["database"]).read_bytes())
database = sqlite3.connect(file.with_suffix(".db"))
database.execute("PRAGMA journal_mode = WAL")
database.execute("CREATE TABLE _Messages (CheckpointID, SimulationID, Message)")
database.execute("ALTER TABLE Daily ADD COLUMN tiller_probe")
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
    database.execute(
        f"INSERT INTO Daily SELECT 1, ?, {columns} FROM Daily WHERE SimulationID < 100 AND date(date) BETWEEN ? AND ?",
        (number, clock["Start"][:10], clock["End"][:10]),
    )
    factor = values.get("[Leaf].Photosynthesis.RUE.FixedValue", 1.5) / 1.5
    factor *= 1.1 if "cultivar: Keyu13," in text and not lines else 1
    probed = next((value for path, value in values.items() if f"{path} as tiller_probe" in text), None)
    update = "UPDATE Daily SET grain_g_m2 = grain_g_m2 * ?, tiller_probe = ? WHERE SimulationID = ?"
    database.execute(update, (factor, probed, number))
database.commit()
os._exit(0)  # like APSIM, this leaves the data in the -wal file
