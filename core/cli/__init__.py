"""The `tiller` command. Each command's module imports what it needs when it runs, so that `--help` is instant."""

import sys

import typer

from ..errors import user_message
from ..quoting import restored
from ..runs.compiled_networks import keep_compiled_networks
from ..runs.garbage import collect_less
from .calibrate import calibrate
from .check_apsim import check_apsim
from .evaluate import evaluate
from .examples import examples
from .explain import explain
from .field import field
from .forecast import forecast
from .import_apsim import import_apsim
from .lesson import lesson
from .places import places
from .read import read
from .report import report
from .select import select
from .sensitivity import sensitivity
from .serve import serve
from .simulate import simulate
from .tables import with_table_options
from .transfer import transfer
from .update import update

COMMANDS = (
    examples,
    read,
    update,
    places,
    import_apsim,
    check_apsim,
    evaluate,
    select,
    explain,
    report,
    forecast,
    simulate,
    sensitivity,
    calibrate,
    field,
    transfer,
    lesson,
)

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.callback(invoke_without_command=True)(serve)
for command in COMMANDS:
    app.command()(with_table_options(command))


def main() -> None:
    collect_less()
    keep_compiled_networks()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    sys.argv = [restored(word) for word in sys.argv]
    try:
        app(prog_name="tiller")
    except Exception as error:
        if (message := user_message(error)) is None:
            raise
        print(f"Error: {message}", file=sys.stderr)
        sys.exit(2)
