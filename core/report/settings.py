"""What decides a study, and how it is read from a file."""

import json
from collections.abc import Mapping
from typing import Any, Self

from pydantic import ValidationError

from ..data.files import File
from ..errors import DataError, user_message
from ..evaluation.evaluate import EvaluationSettings
from ..evaluation.moran import MoranSettings
from ..features.selection import SelectionSettings
from ..hindcast.family import Key
from ..runs.analysis import Settings


class ReportSettings(Settings):
    """Everything that decides a study. Its own `seed` is that of the explanation."""

    evaluation: EvaluationSettings = EvaluationSettings()
    pareto: SelectionSettings | None = SelectionSettings()
    """The Pareto search, or None for none. It takes its `features` and `first_test_year` from the evaluation."""
    moran: MoranSettings = MoranSettings()
    model: Key | None = None
    """The family and the model that are mapped and explained; by default the recommended one."""

    def with_keywords(self, keywords: Mapping[str, Any]) -> Self:
        """A `seed` is that of every part. A `model` that is no longer tested gives way to the recommended one."""
        settings = super().with_keywords(keywords)
        family, model = self.model or ("", "")
        is_dropped = family in ("ml", "hybrid") and model not in settings.evaluation.models
        if is_dropped and "model" not in keywords:
            settings = settings.changed(model=None, moran=settings.moran.changed(model=None))
        if "seed" not in keywords:
            return settings
        parts = {"evaluation": settings.evaluation, "pareto": settings.pareto, "moran": settings.moran}
        return settings.changed(**{name: part.changed(seed=settings.seed) for name, part in parts.items() if part})

    def resolved(self, model: Key) -> Self:
        """The settings as they run for one model, with what one part takes from another filled in."""
        tested, pareto = self.evaluation, self.pareto
        if pareto is not None:
            pareto = pareto.changed(features=tested.features.unadopted(), first_test_year=tested.first_test_year)
        return self.changed(model=model, pareto=pareto, moran=self.moran.changed(model=model))


def read_settings(file: File, models: Any = None) -> ReportSettings:
    """The settings in a report's `settings.json`, in an evaluation's `run.json`, or in JSON of an evaluation's own.

    A file can only name a regressor of the user's own, so `models` must then give it again.
    """
    values = _object_in(file)
    if "format_version" in values:
        values = values.get("settings", {})
    if not values.keys() & {"evaluation", "pareto", "moran", "model"}:
        values = {"evaluation": values}
    try:
        return ReportSettings.model_validate(values | {"evaluation": _with_models(values, models, file.name)})
    except ValidationError as error:
        raise DataError(f"{file.name}: {user_message(error)}") from None


def _object_in(file: File) -> dict[str, Any]:
    try:
        values = json.loads(file.text())
    except json.JSONDecodeError as error:
        raise DataError(f"{file.name}, line {error.lineno}: this is not JSON ({error.msg}).") from None
    if not isinstance(values, dict) or not isinstance(values.get("settings", {}), dict):
        raise DataError(f'{file.name} must hold settings by name, such as {{"first_test_year": 2015}}.')
    return values


def _with_models(values: dict[str, Any], models: Any, file_name: str) -> Any:
    evaluation = values.get("evaluation", {})
    if not isinstance(evaluation, dict):
        return evaluation
    if models is not None:
        return evaluation | {"models": models, "estimators": ()}
    if evaluation.get("estimators"):
        raise DataError(
            f"{file_name} has regressors of its author's own, which a file can only name: {evaluation['estimators']}. "
            "Give them again in Python, as in tiller.report(folder, out, models=[...]), or choose other models."
        )
    return evaluation
