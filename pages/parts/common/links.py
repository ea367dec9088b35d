"""Links that reproduce a dataset and its evaluation settings, for others to follow."""

from urllib.parse import urlencode

import streamlit as st

from tiller.core.errors import DataError
from tiller.core.evaluation.evaluate import EvaluationSettings

from . import datasets, evaluation


def link_to(settings: EvaluationSettings) -> str | None:
    """None for the user's own data, which nobody else can see."""
    key = datasets.current_key()
    if key.startswith("saved:"):
        return None
    return (
        f"{st.context.url}?{urlencode({'dataset': key, 'settings': settings.model_dump_json(exclude_defaults=True)})}"
    )


def follow() -> None:
    """Adopt what the address asks for, once.

    A link that cannot be followed changes nothing and stays in the address, so that its error outlasts this run.
    """
    if "dataset" not in st.query_params:
        return
    key, settings = st.query_params["dataset"], st.query_params.get("settings")
    if key not in datasets.sources():
        raise DataError(f"The link asks for the dataset '{key}', which is not here. Download it on the Data page.")
    wanted = None if settings is None else EvaluationSettings.model_validate_json(settings)
    datasets.choose(key)
    del st.query_params["dataset"]
    if wanted is not None:
        del st.query_params["settings"]
        dataset = datasets.current()
        evaluation.settings_for(dataset).replace(wanted)
        if evaluation.is_quick(wanted, wanted.models):
            evaluation.begin(dataset)
