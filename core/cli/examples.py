"""`tiller examples`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import DataError


def examples(
    name: Annotated[str | None, typer.Argument(help="The example to download.")] = None,
    copy: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Write the files that the manual's commands use."),
    ] = None,
) -> None:
    """List the examples, download one and print its folder, or write files to practise on."""
    from ..data.examples import EXAMPLES, example_folder, is_ready
    from . import shared

    if copy is not None:
        if name is not None:
            raise DataError(f"--copy writes the offline examples, and takes no name. Leave out '{name}', or --copy.")
        _write_practice_files(copy)
        return
    if name is None:
        for listed, example in EXAMPLES.items():
            shared.say(f"{listed:<11}{example.title} [{'ready' if is_ready(listed) else 'to download'}]")
            shared.say(f"{'':<11}{example.summary}")
        shared.say("\n'tiller examples NAME' downloads one and prints its folder.")
        return
    with shared.progress_bar() as progress:
        folder = example_folder(name, progress)
    shared.note(f"{EXAMPLES[name].summary} {EXAMPLES[name].credit}")
    shared.say(str(folder))


def _write_practice_files(folder: Path) -> None:
    """Files that are there already stay as they are, as the user may have edited them."""
    from . import shared
    from .practice import READ_ME, practice_files

    missing = {name: content for name, content in practice_files().items() if not (folder / name).exists()}
    shared.say(READ_ME)
    if missing:
        shared.write(folder, missing)
    else:
        shared.say(f"They are all in {folder} already. Delete a file to get a fresh copy.")
