"""Choices stored by format 1, which filed them under a fingerprint of the data that later versions work out anew."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import combinations
from typing import Any

from ..errors import DataError
from ..runs.fingerprint import chunks, digest_of, fingerprint
from ..runs.saved import Record, open_run
from ..runs.workspace import Workspace
from .areas import AREA_NOTE, without_derived_areas
from .contents import PARENT
from .dataset import Dataset

DIGEST = re.compile(r"\b[0-9a-f]{20}\b")
MOST_NEW_NOTES = 2


def earlier_choices(
    choices: Mapping[str, Any], workspace: Workspace, scope: str, name: str, dataset: Dataset | None = None
) -> dict[str, Any]:
    """The choices that were made for an input under its old fingerprint, renamed for its present `scope`.

    The old fingerprint is worked out again for a `dataset`. Failing that, it is the one in the latest run on an input
    of this `name`. Choices already made under the scope are never replaced.
    """
    stored = {digest for choice in choices for digest in DIGEST.findall(choice)} - {scope}
    if not stored:
        return {}
    worked_out = () if dataset is None else _format_1_fingerprints(dataset)
    old = next((digest for digest in worked_out if digest in stored), None)
    old = old or next(_fingerprints_in_runs(choices, workspace, name, stored), None)
    renamed = {choice.replace(old, scope): value for choice, value in choices.items() if old and old in choice}
    return {choice: value for choice, value in renamed.items() if choice not in choices}


def _format_1_fingerprints(dataset: Dataset) -> Iterator[str]:
    """That fingerprint covered the readers' notes, so it is tried without any one or two that may be new.

    Format 1 had no series, and said so of each such file. It derived no areas, and kept no provinces.
    """
    yields = without_derived_areas(dataset.yields, dataset.notes)
    regions = dataset.regions.drop(columns=PARENT, errors="ignore")
    told = [note for note in dataset.notes if note != AREA_NOTE]
    tables = [yields, regions, dataset.weather, dataset.monthly_weather, dataset.filled_days]
    facts = [dataset.name, *tables, dataset.shapes, dataset.apsim, dataset.simulated, dataset.credit]
    start = [b"[12", *(chunk for fact in facts for chunk in chunks(fact))]  # a list of twelve fields
    series = dataset.ledger["file"][dataset.ledger["fate"].str.startswith("used as the series")].unique()
    unread = [f"{file} is not used: it has no wheat yields, weather or features of regions." for file in series]
    for count in range(MOST_NEW_NOTES + 1):
        for new in combinations(told[-10:], count):
            notes = [note for note in told if note not in new]
            yield digest_of([*start, *chunks(notes + unread), *chunks(dataset.left_out)])


def _fingerprints_in_runs(
    choices: Mapping[str, Any], workspace: Workspace, name: str, stored: set[str]
) -> Iterator[str]:
    records = []
    for folder in (*workspace.kept_runs(), *workspace.recent_runs()):
        with suppress(DataError):  # a damaged run tells nothing
            records.append(open_run(folder).record)
    own = [run for run in records if run.data_name == name and "data_id" not in run.model_fields_set]
    own.sort(key=lambda run: run.created, reverse=True)
    as_recorded = {fingerprint(digest.encode()): digest for digest in stored}
    yield from (as_recorded[run.data_fingerprint] for run in own if run.data_fingerprint in as_recorded)
    # A run on a trial records the fingerprint of trial and engine together, so it is known by its settings.
    for choice, value in choices.items():
        if choice.startswith(("CalibrationSettings", "SensitivitySettings")) and any(_ran(run, value) for run in own):
            yield from stored.intersection(DIGEST.findall(choice))


def _ran(run: Record, chosen: dict[str, Any]) -> bool:
    """Whether a run's settings are the chosen ones, which are stored without their defaults."""

    def within(part: Any, whole: Any) -> bool:
        if isinstance(part, dict) and isinstance(whole, dict):
            return all(within(value, whole.get(name)) for name, value in part.items())
        if isinstance(part, list) and isinstance(whole, list):
            return len(part) == len(whole) and all(map(within, part, whole))
        return bool(part == whole)

    return bool(chosen) and run.analysis != "calibrate_regions" and within(chosen, run.settings)
