"""`tiller` with no command: the dashboard."""

import os
import runpy
import sys
from pathlib import Path
from typing import Annotated

import typer

from .options import Scheduler

APP = Path(__file__).parents[2] / "app.py"


def serve(
    context: typer.Context,
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", exists=True, file_okay=False, help="Offer each dataset under this folder."),
    ] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default the first free one from 8501.")] = None,
    host: Annotated[
        str | None, typer.Option(help="Listen here, such as 0.0.0.0 for a classroom, and not on this machine alone.")
    ] = None,
    shared: Annotated[bool, typer.Option("--shared", help="Keep visitors apart even behind a local proxy.")] = False,
    browser: Annotated[bool, typer.Option(help="Open the dashboard in a browser.")] = True,
    scheduler: Scheduler = None,
) -> None:
    """Tiller predicts and explains wheat yield. With no command, it serves the dashboard."""
    if context.invoked_subcommand is not None:
        return
    variables = {"TILLER_DATA": data and data.resolve(), "TILLER_SCHEDULER": scheduler, "TILLER_SHARED": shared}
    os.environ.update({name: str(value) for name, value in variables.items() if value})
    flags = {
        "server.port": port,
        "server.address": host,
        "server.allowedHosts": "*" if host or shared else None,
        "server.headless": None if browser else "true",
    }
    sys.argv = ["streamlit", "run", str(APP), *(f"--{name}={value}" for name, value in flags.items() if value)]
    # Streamlit is started as a program, in this process, so that a signal to `tiller` reaches the server.
    runpy.run_module("streamlit", run_name="__main__")
