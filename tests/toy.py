"""A small analysis, and tasks that behave badly, in a module that worker processes can import."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tiller.core.errors import DataError
from tiller.core.runs.analysis import Result, Settings, quiet


class ScaleSettings(Settings):
    factor: float = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Scaled(Result):
    rows: pd.DataFrame
    total: float
    labels: tuple[str, ...] = ()


def scale(data, settings, progress=quiet) -> Scaled:
    rows = data.assign(value=data["value"] * settings.factor)
    return Scaled(rows=rows, total=rows["value"].sum(skipna=False), labels=("a", "b"))


def chatter(progress):
    print("a library that prints")
    progress(0.5, "Half way", pd.DataFrame({"x": [1]}))
    return os.getpid()


def refuse(progress):
    raise DataError("yields.csv, row 3: no year.")


def crash(progress):
    raise KeyError("secret detail")


def wait_for(path, progress):
    progress(0, "Waiting for the file")
    while not Path(path).exists():
        time.sleep(0.01)
    return "released"


def hang_with_child(progress):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    progress(0, f"pids {os.getpid()} {child.pid}")
    time.sleep(600)


def square_or_die_once(marker, number):
    """Kills the process that first meets number 5."""
    if number == 5 and not Path(marker).exists():
        Path(marker).touch()
        os._exit(1)
    return number**2, os.getpid()


def eventually(condition):
    for _ in range(6000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def with_its_files(table, progress):
    from tiller.core.runs.mapped import file_of

    return table, {file_of(column.to_numpy()) for _, column in table.items()} - {None}
