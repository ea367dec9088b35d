"""The `tiller` command. Each command's module imports what it needs when it runs, so that `--help` is instant."""

import importlib
import importlib.util
import sys

import typer

from ..errors import user_message
from .serve import serve

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.callback(invoke_without_command=True)(serve)
for name in (
    "examples", "read", "import_apsim", "evaluate", "select", "explain", "forecast", "simulate", "sensitivity",
    "calibrate", "field", "transfer",
):  # fmt: skip
    if importlib.util.find_spec(f".{name}", __name__):
        app.command()(getattr(importlib.import_module(f".{name}", __name__), name))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app(prog_name="tiller")
    except Exception as error:
        if (message := user_message(error)) is None:
            raise
        print(f"Error: {message}", file=sys.stderr)
        sys.exit(2)
