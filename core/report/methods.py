"""The methods of a study, as Markdown that is computed from the settings and the results that really ran."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import jinja2

from ..crop.suitability import uses_stored_output
from ..evaluation.moran import ALL_YEARS, permutations_for
from ..features.catalogue import GROUPS
from ..features.front import TOLERANCE
from ..hindcast.settings import SELECTIONS, HindcastSettings
from ..scoring.bootstrap import RESAMPLES
from ..scoring.splits import PROTOCOLS
from ..text import counted, date_in_words, listed, number, year_span
from .record import software_versions
from .references import Citations
from .study import Study

# How a learner is run, as opposed to what it learns.
PLUMBING = {"n_jobs", "verbose", "force_col_wise", "precompute", "random_state"}


@dataclass(frozen=True)
class ModelEntry:
    label: str
    summary: str
    parameters: str


def methods_markdown(study: Study) -> str:
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters.update(
        md=_escaped,
        counted=counted,
        listed=listed,
        number=number,
        in_words=date_in_words,
        percent=_percent,
        pairs=_pairs,
    )
    template = environment.from_string(files(__package__).joinpath("methods.md.jinja").read_text(encoding="utf-8"))
    evaluation, tested, citations = study.evaluation, study.settings.evaluation, Citations()
    names = [name for name in tested.catalogue if name in set(evaluation.metrics["model"])]
    sizes = evaluation.catalogue["group"].value_counts()
    return template.render(
        **vars(study),
        terms=study.dataset.terms,
        tested=tested,
        crop=tested.features.crop,
        pareto=study.settings.pareto,
        neighbours=study.settings.moran,
        label=evaluation.label(*study.model),
        scored=evaluation.of(*study.model),
        protocol=PROTOCOLS[evaluation.protocol],
        groups=[f"{label.lower()} ({sizes[group]})" for group, label in GROUPS.items() if group in sizes],
        uses_apsim=uses_stored_output(study.dataset, tested.features.crop),
        names=names,
        kinds={tested.catalogue[name].kind for name in names},
        models=list(_models(tested, names)),
        always_kept=_always_kept(study),
        permutations=permutations_for(study.moran.period(ALL_YEARS)["n"]) if study.moran else 0,
        selections=SELECTIONS,
        resamples=RESAMPLES,
        tolerance=TOLERANCE,
        versions=software_versions(),
        span=_span,
        years=_years,
        cite=citations.cite,
        references=citations.entries,
    )


def _models(settings: HindcastSettings, names: list[str]) -> Iterator[ModelEntry]:
    own = dict(settings.estimators)
    for name in names:
        model = settings.catalogue[name]
        if name in own:
            yield ModelEntry(name, "A regressor of the author's own.", repr(own[name]))
        elif model.kind == "learner":
            yield ModelEntry(model.label, model.summary, _parameters(model.build(), settings.parameters_of(name)))
        else:
            yield ModelEntry(model.label, model.summary.removeprefix("Recommended. "), "")


def _parameters(estimator: Any, fixed: dict[str, float]) -> str:
    """Those that differ from the library's defaults."""
    defaults = type(estimator)().get_params()
    values = estimator.get_params() | fixed
    changed = [name for name, value in values.items() if repr(value) != repr(defaults.get(name))]
    return _pairs((name, values[name]) for name in changed if name not in PLUMBING)


def _always_kept(study: Study) -> list[str]:
    if study.selection is None:
        return []
    screening = study.selection.screening
    return [f"“{label}”" for label in screening.loc[screening["stage"] == "always kept", "label"]]


def _pairs(values: Iterable[tuple[str, object]]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values)


def _percent(share: float) -> str:
    return f"{100 * share:g}%"


def _span(years: Iterable[int]) -> str:
    return year_span(min(years), max(years))


def _years(years: list[int]) -> str:
    is_unbroken = len(years) == years[-1] - years[0] + 1
    return _span(years) if is_unbroken else listed(map(str, years))


def _escaped(words: object) -> str:
    """Words on one line, which Markdown shows as they are. An underscore inside a word is safe already."""
    line = " ".join(str(words).split())
    return re.sub(r"[\\`*\[\]<>|&#~$]|(?<!\w)_|_(?!\w)", r"\\\g<0>", line)
