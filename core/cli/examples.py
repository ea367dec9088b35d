"""`tiller examples`."""

from typing import Annotated

import typer


def examples(name: Annotated[str | None, typer.Argument(help="The example to download.")] = None) -> None:
    """List the examples, or download one and print its folder."""
    from ..data.examples import EXAMPLES, example_folder, is_ready
    from . import shared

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
