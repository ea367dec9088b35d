"""`tiller transfer`: the five sequence networks on one region."""

from typing import Annotated

import typer

from .options import DatasetPath, FirstTestYear, Out, Scheduler, Seed


def transfer(
    dataset: DatasetPath,
    region: Annotated[str, typer.Option("--region", metavar="R", help="The target region's code or name.")],
    out: Out,
    source: Annotated[
        list[str] | None, typer.Option(metavar="R", help="A source region; repeat it. By default, the most similar.")
    ] = None,
    first_test_year: FirstTestYear = None,
    tune: Annotated[bool, typer.Option("--tune", help="Tune each network with a particle swarm.")] = False,
    published: Annotated[bool, typer.Option("--published", help="Use the paper's networks and split.")] = False,
    seeds: Annotated[int, typer.Option(help="How many times each network is trained.")] = 5,
    seed: Seed = 0,
    scheduler: Scheduler = None,
) -> None:
    """Predict one region with five sequence networks, with and without transfer from similar regions."""
    from ..evaluation.transfer import analysis, findings
    from ..evaluation.transfer.settings import TransferSettings, as_published
    from . import regional, shared

    regional.check_out(dataset, out)
    settings = TransferSettings(
        region=region,
        sources=tuple(source) if source else None,
        first_test_year=first_test_year,
        tune=tune,
        seeds=seeds,
        seed=seed,
    )
    data = regional.load(dataset)
    result = shared.run(analysis.transfer, data, as_published(data, settings) if published else settings, scheduler)
    for note in result.notes:
        shared.note(note)
    if result.simulated:
        shared.say(f"Simulated: {result.simulated}")
    shared.say(findings.finding(result))
    shared.say(findings.baseline_finding(result))
    shared.show(result.metrics[list(findings.SUMMARY)].rename(columns=findings.SUMMARY))
    shared.say(findings.misses_finding(result))
    shared.write(out, {f"{name}.csv": table for name, table in result.tables().items() if len(table)})
