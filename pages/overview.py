"""The headline result for the current dataset, and the ways in."""

from tiller.core.data.dataset import YIELD
from tiller.core.text import capitalised, counted
from tiller.pages.parts.common import datasets, evaluation, show
from tiller.pages.parts.overview import ways_in

dataset = datasets.current()
terms, rows = dataset.terms, dataset.observed
show.heading(
    show.plain(f"{capitalised(terms.crop)} yield: {dataset.name.removesuffix(' (simulated yields)')}"),
    show.plain(
        f"{counted(len(rows), 'harvest')} from {counted(len(dataset.regions), terms.region)}, {rows['year'].min()} to "
        f"{rows['year'].max()}, averaging {terms.in_both_units(rows[YIELD].mean())}. "
    )
    + "**APSIM** is a crop model, which grows the crop day by day. **ML** is machine learning from past harvests. "
    "**APSIM-ML** is ML that also learns from the crop model's output.",
    dataset.simulated,
)

ways_in.draw(dataset)
result = evaluation.result(dataset)

# The job starts before the libraries of charts and maps are loaded.
from tiller.pages.parts.overview import views  # noqa: E402

if result is None:
    views.meanwhile(dataset)
else:
    views.headline(dataset, result)
