"""The files of a report, by their names in its folder."""

from collections.abc import Mapping, Sequence

from ..data.dataset import Dataset
from ..data.store import dataset_files
from ..figures.browser import NoBrowserError
from ..figures.maps import DataMap
from ..figures.paper import SIMULATED_NOTE
from ..figures.printed_maps import map_svg
from ..figures.printing import Printed, print_figures
from ..runs.analysis import Progress
from ..runs.export import to_csv
from .methods import methods_markdown
from .page import report_html
from .record import DATA, FIGURES, METHODS, PAGE, RECORD, SETTINGS, StudyRecord
from .sections import Exhibit, sections_of
from .study import Study


def result_files(study: Study, progress: Progress) -> tuple[dict[str, bytes], tuple[str, ...]]:
    """All but the data and the record; and what the user must be told, which is that there was no browser."""
    progress(0, "Drawing the figures")
    sections, methods = sections_of(study), methods_markdown(study)
    exhibits = [exhibit for section in sections for exhibit in section.exhibits]
    listings = [listing for section in sections for listing in section.listings]
    printed, notes = _printed(exhibits, SIMULATED_NOTE if study.dataset.simulated else "")
    progress(0.9, "Writing the report")
    files = {
        PAGE: report_html(study, sections, printed, methods, notes).encode(),
        METHODS: methods.encode(),
        SETTINGS: study.settings.model_dump_json(indent=2).encode(),
    }
    for listing in listings:
        rows = listing.rows.assign(simulated_yields=True) if study.dataset.simulated else listing.rows
        files[f"{listing.name}.csv"] = to_csv(rows)
    for name, formats in printed.items():
        files |= {f"{FIGURES}{name}.{kind}": content for kind, content in formats.items()}
    return files, notes


def _printed(exhibits: Sequence[Exhibit], note: str) -> tuple[dict[str, Printed], tuple[str, ...]]:
    """With no browser there are only the maps, as SVG."""
    figures = {exhibit.name: exhibit.figure for exhibit in exhibits}
    widths_mm = {exhibit.name: exhibit.width_mm for exhibit in exhibits}
    try:
        return print_figures(figures, width_mm=widths_mm, note=note), ()
    except NoBrowserError as error:
        maps = {name: figure for name, figure in figures.items() if isinstance(figure, DataMap)}
        printed: dict[str, Printed] = {
            name: {"svg": map_svg(chart, widths_mm[name], note).encode()} for name, chart in maps.items()
        }
        return printed, (f"{error} The charts have no files of their own, but {PAGE} shows them all.",)


def with_data(files: Mapping[str, bytes], dataset: Dataset) -> dict[str, bytes]:
    """The whole folder: the `result_files`, the dataset, and the record of them all."""
    whole = {**files, **{f"{DATA}{name}": content for name, content in dataset_files(dataset).items()}}
    return whole | {RECORD: StudyRecord.of(whole).model_dump_json(indent=2).encode()}
