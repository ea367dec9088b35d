"""`tiller` with no command: the dashboard."""

import os
import runpy
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..runs import worker_process
from ..runs.locality import LOOPBACK, declare_local
from .options import Scheduler

APP = Path(__file__).parents[2] / "app.py"
FIRST_NEEDED = ("tiller.core.evaluation.evaluate", "tiller.core.models.learners", "tiller.core.models.auto")
"""What the first page's job imports."""


def serve(
    context: typer.Context,
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", exists=True, file_okay=False, help="Offer each dataset under this folder."),
    ] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default the first free one from 8501.")] = None,
    host: Annotated[
        str, typer.Option(help="Listen here, such as 0.0.0.0 for a classroom, and not on this machine alone.")
    ] = LOOPBACK[0],
    shared: Annotated[bool, typer.Option("--shared", help="Keep visitors apart. Give it behind a proxy.")] = False,
    browser: Annotated[bool, typer.Option(help="Open the dashboard in a browser.")] = True,
    scheduler: Scheduler = None,
) -> None:
    """Tiller predicts and explains crop yield. With no command, it serves the dashboard."""
    if context.invoked_subcommand is not None:
        return
    variables = {"TILLER_DATA": data and data.resolve(), "TILLER_SCHEDULER": scheduler}
    os.environ.update({name: str(value) for name, value in variables.items() if value})
    worker_process.start_early(scheduler, FIRST_NEEDED)
    flags = [f"--server.address={host}"]
    if host in LOOPBACK and not shared:
        declare_local()
        # Otherwise another site could point its own name at this server.
        flags += [f"--server.allowedHosts={name}" for name in LOOPBACK]
    if port is not None:
        flags.append(f"--server.port={port}")
    if not browser:
        flags.append("--server.headless=true")
    sys.argv = ["streamlit", "run", str(APP), *flags]
    # Streamlit is started as a program, in this process, so that a signal to `tiller` reaches the server.
    runpy.run_module("streamlit", run_name="__main__")
