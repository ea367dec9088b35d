"""A bulletin to hand over: one self-contained HTML page that prints on A4, the same for Word, and a workbook."""

import base64

import pandas as pd

from ..forecast import findings, season_findings, trust
from ..forecast.bulletin import Bulletin
from ..forecast.command import command_line
from ..forecast.issues import IssueStore, issue_table
from ..forecast.summary import CropOutlook
from ..runs.analysis import Progress, quiet
from ..runs.export import to_xlsx
from ..runs.fingerprint import code_fingerprint
from . import briefing_blocks
from .briefing_blocks import Handout
from .briefing_charts import chart_svg
from .briefing_content import briefing_handout, summary_handout
from .maps import DataMap
from .printed_charts import Figure
from .printed_maps import map_svg
from .templates import html_template


def _html(handout: Handout) -> bytes:
    template = html_template(__package__, "briefing.html")
    logo = base64.b64encode(handout.logo_png).decode()
    return template.render(handout=handout, look=briefing_blocks, svg=_svg, logo=logo).encode()


def _svg(figure: Figure, width_mm: float) -> str:
    return map_svg(figure, width_mm) if isinstance(figure, DataMap) else chart_svg(figure, width_mm)


def _docx(handout: Handout, progress: Progress) -> bytes:
    from .briefing_word import handout_docx

    progress(0.2, "Drawing the figures")
    return handout_docx(handout)


def briefing_html(bulletin: Bulletin) -> bytes:
    return _html(briefing_handout(bulletin))


def summary_html(outlooks: list[CropOutlook]) -> bytes:
    return _html(summary_handout(outlooks))


def summary_docx(outlooks: list[CropOutlook], progress: Progress = quiet) -> bytes:
    return _docx(summary_handout(outlooks), progress)


def briefing_docx(bulletin: Bulletin, progress: Progress = quiet) -> bytes:
    return _docx(briefing_handout(bulletin), progress)


def briefing_xlsx(bulletin: Bulletin) -> bytes:
    result = bulletin.forecast
    texts = {
        "Title": bulletin.title,
        "Simulated": result.simulated,
        "Headline": findings.headline(bulletin),
        "Trust": trust.verdict(bulletin, bulletin.exact),
        "Warning": season_findings.unseen(bulletin),
        "Records": " ".join(season_findings.records(bulletin)),
        "Basis": findings.basis(result),
        "Replay": findings.replay(bulletin),
        "Another agency": findings.other_agency(bulletin, bulletin.exact),
        "Commentary": bulletin.settings.commentary,
        "Similar years": findings.similar(bulletin),
        "Track record": findings.track_record(result),
        "Limits": " ".join(findings.limits(bulletin)),
        "Data": bulletin.dataset.credit,
        "Command": command_line(bulletin),
        "Fingerprints": f"data {bulletin.dataset.fingerprint}, code {code_fingerprint()}",
    }
    sheets = {
        "Bulletin": bulletin.rows,
        "Subtotals": bulletin.subtotals.rename(columns={"name": "Name"}),
        "Season so far": season_findings.season_table(bulletin),
        "Drivers": bulletin.drivers.rename("Effect (t/ha)").rename_axis("Driver").reset_index(),
        "Issues": issue_table([*bulletin.earlier, bulletin.issued] if bulletin.earlier else []),
        "Similar years": bulletin.similar,
        "Track record": result.record.drop(columns=["family", "model"], errors="ignore"),
        "Past totals": bulletin.history,
        "About": pd.DataFrame([(name, words) for name, words in texts.items() if words], columns=["Item", "Text"]),
    }
    filled = {name: table for name, table in sheets.items() if len(table)}
    return to_xlsx({name: table.round(3).rename(columns=bulletin.labels) for name, table in filled.items()})


def issue(bulletin: Bulletin, store: IssueStore) -> None:
    """Keep a bulletin's figures and its briefing as the issue of its day."""
    store.add(bulletin.issued, {"html": briefing_html(bulletin), "xlsx": briefing_xlsx(bulletin)})
