"""The SQLite database of APSIM Next Gen. Opening one can change it, so it is always opened as a copy."""

import re
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...data.files import File
from ...data.tables import Table
from ...errors import DataError
from .report import DATE_NAMES, YEAR_NAMES, Report, crops_in, report_rows

SQLITE_START = b"SQLite format 3\x00"
ERROR_TEXT = r"Exception|^\s*ERROR"


@dataclass(frozen=True, eq=False)
class Database:
    name: str
    tables: dict[str, pd.DataFrame]
    """The current checkpoint's rows, each with its `SimulationName`."""

    @property
    def messages(self) -> pd.DataFrame:
        return self.tables.get("_Messages", pd.DataFrame()).reindex(columns=["SimulationName", "Message"]).astype("str")

    def errors(self) -> dict[str, str]:
        """The first error that APSIM logged for each simulation."""
        failed = self.messages[self.messages["Message"].str.contains(ERROR_TEXT)].drop_duplicates("SimulationName")
        return dict(zip(failed["SimulationName"], failed["Message"], strict=True))

    def reports(self) -> list[Report]:
        """The tables that Report nodes wrote. Those with no date are offered only if there is no other."""
        tables = {
            name: Table(f"{self.name}, table '{name}'", rows.set_axis(rows.index + 1))
            for name, rows in self.tables.items()
            if not name.startswith(("_", "Observed", "PredictedObserved")) and "SimulationName" in rows and len(rows)
        }
        dated = {name: table for name, table in tables.items() if table.find(*DATE_NAMES, *YEAR_NAMES)}
        sown = self.messages["Message"].str.extract(r"A crop of (\w+)")[0].dropna().str.lower()
        return [
            Report(
                file=self.name,
                name=name,
                rows=report_rows(table, self.name),
                units=self._units(name),
                crops=crops_in(table.columns) or frozenset(sown),
            )
            for name, table in (dated or tables).items()
        ]

    def _units(self, table: str) -> dict[str, str]:
        units = self.tables.get("_Units", pd.DataFrame()).reindex(columns=["TableName", "ColumnHeading", "Units"])
        return dict(units[units["TableName"] == table].dropna()[["ColumnHeading", "Units"]].to_numpy())


def read_database(file: File, log: File | None = None) -> Database:
    """`log` is the `.db-wal` file beside the database, where a finished run can leave all its data."""
    if not file.content.startswith(SQLITE_START):
        raise DataError(f"{file.name} is not an APSIM Next Gen database: it does not start as a SQLite file does.")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "copy.db"
        copy.write_bytes(file.content)
        if log is not None:
            copy.with_suffix(".db-wal").write_bytes(log.content)
        try:
            with closing(sqlite3.connect(copy)) as connection:
                tables = _stored_tables(connection)
        except (sqlite3.Error, pd.errors.DatabaseError) as error:
            raise DataError(f"{file.name} is damaged or cut short. Close APSIM, and copy the file again.") from error
    if not tables:
        raise DataError(
            f"{file.name} holds no tables. APSIM can leave all its results in {file.name}-wal beside it: "
            "load both files together."
        )
    if not {"ID", "Name"} <= set(tables.get("_Simulations", ())):
        raise DataError(f"{file.name} has no _Simulations table, so it is not the output of APSIM Next Gen.")
    return Database(file.name, {name: _current(rows, tables) for name, rows in tables.items()})


def _stored_tables(connection: sqlite3.Connection) -> dict[str, pd.DataFrame]:
    """Plain tables only: a view or a virtual table would run the file's own queries."""
    connection.execute("PRAGMA trusted_schema = OFF")
    names = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0").fetchall()
    quoted = {name: re.sub('"', '""', name) for (name,) in names if name != "_InitialConditions"}
    return {name: pd.read_sql_query(f'SELECT * FROM "{text}"', connection) for name, text in quoted.items()}


def _current(rows: pd.DataFrame, tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    checkpoints = tables.get("_Checkpoints", pd.DataFrame())
    if "CheckpointID" in rows and {"ID", "Name"} <= set(checkpoints):
        rows = rows[rows["CheckpointID"].isin(checkpoints.loc[checkpoints["Name"] == "Current", "ID"])]
    if "SimulationID" in rows:
        names = dict(tables["_Simulations"][["ID", "Name"]].to_numpy())
        rows = rows.assign(SimulationName=rows["SimulationID"].map(names)).dropna(subset="SimulationName")
    return rows
