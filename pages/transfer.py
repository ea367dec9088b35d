"""Five sequence networks on one region, and what it gains by borrowing from regions like it."""

import streamlit as st

from tiller.core.errors import DataError
from tiller.core.evaluation.transfer.analysis import transfer
from tiller.core.evaluation.transfer.settings import TransferSettings
from tiller.core.figures.transfer import swarm_progress
from tiller.core.models.sequence.availability import WITHOUT_JAX, has_networks
from tiller.core.transfer.sources import choose_sources
from tiller.pages.parts.common import datasets, kept, running, show
from tiller.pages.parts.common.choices import ChosenSettings
from tiller.pages.parts.transfer import controls, views

purpose = "A short record can borrow from places like it. See whether that helps yours."
show.heading("Transfer", purpose, kept.caveat(transfer))
kept.stand_in_with_places(transfer, lambda opened: views.draw(opened.dataset, opened.result))

if not has_networks():
    show.needs(WITHOUT_JAX, "models", "Go to Models")

dataset = datasets.current()
chosen = ChosenSettings(TransferSettings, dataset.id)
try:
    target, compared = controls.draw(dataset, chosen)
    sources = choose_sources(dataset, target, compared, chosen.settings)
except DataError as error:
    show.needs(str(error))

with st.container():
    result = running.result(
        transfer,
        dataset,
        controls.settings(dataset, chosen),
        "Tune and compare the networks" if chosen.settings.tune else "Compare the networks",
        start=False,
        preview=lambda trials: show.chart(swarm_progress(trials), "swarm-so-far", downloads=False),
        follows=lambda: controls.settings(dataset, chosen),
    )
if result is None:
    views.sources(dataset, target, compared, sources)
else:
    views.draw(dataset, result, compared)

show.how_to_read(
    """
- Each network reads a **window** of three years (weather, last year's farm figures and earlier yields) and predicts
  how far the next yield departs from its **local trend**. "Local trend alone" shows what is left with no network.
- **RNN**, **LSTM**, **LSTM with attention** and **PCLA** learn from the target alone. **TPCLA** is PCLA trained on the
  **source** regions first, then fine-tuned on the target, so the gap between the two is what transfer is worth.
- No network learns from a test year, of the target or of a source. Each is trained from several **seeds** (random
  starts), and their mean is the prediction. A gap smaller than the spread of the seeds means little.
- **Direct** factors are the weather; **indirect** ones are machinery, area, output value and the like. Anything that
  grows over the years follows a growing yield, so trust the **detrended** correlations.
"""
)
