"""What a briefing says and shows, in the order that a director needs it."""

from collections.abc import Iterator

import pandas as pd

from ..data.matching import label_key
from ..forecast import findings, season_findings, trust
from ..forecast.bulletin import CONCERN, Bulletin
from ..forecast.command import command_line
from ..forecast.so_far import ALL_MONTHS
from ..forecast.summary import CropOutlook, summary_finding
from ..text import MISSING, capitalised, date_in_words, signed
from . import forecast as charts
from .briefing_blocks import Block, Bullets, Handout, Heading, KeyFigures, Paragraph, Pictures, Tabular
from .forecast_season import normal_map, season_curve
from .printed_charts import Figure

MOST_ROWS = 25
CHART_HEIGHT, SMALL_CHART_HEIGHT = 330, 230
FEWEST_ISSUES_CHARTED = 2


def briefing_handout(bulletin: Bulletin) -> Handout:
    result = bulletin.forecast
    dated = f", as of {date_in_words(result.as_of)}" if result.as_of else ""
    parts = (_key_figures, _outlook, _season, _drivers, _issues, _tables, _small_print)
    blocks = [block for part in parts for block in part(bulletin)]
    return Handout(
        title=bulletin.title,
        subtitle=f"{capitalised(bulletin.terms.crop)}, harvest of {result.year}{dated}",
        blocks=[block for block in blocks if not isinstance(block, Paragraph) or block.text],
        logo_png=bulletin.logo_png,
    )


def _key_figures(bulletin: Bulletin) -> Iterator[Block]:
    numbers = bulletin.rounded
    yield Paragraph(bulletin.forecast.simulated, "warning", "Simulated data.")
    yield Paragraph(findings.expected(bulletin, numbers), "lead")
    yield KeyFigures(key_figures(bulletin))
    yield Paragraph(season_findings.unseen(bulletin), "warning", "Warning.")
    verdict = trust.verdict(bulletin, numbers) or findings.track_record(bulletin.forecast)
    yield Paragraph(f"{verdict} {findings.warning_for_readers(bulletin.forecast)}".strip(), "box")
    sentences = (findings.doubt, findings.since_last, findings.other_agency)
    yield Paragraph(" ".join(filter(None, (sentence(bulletin, numbers) for sentence in sentences))))
    if bulletin.area_ha.isna().any():
        yield Paragraph(findings.production(bulletin, numbers))
    yield Paragraph(findings.replay(bulletin))
    yield Paragraph(bulletin.settings.commentary.strip(), "box", "Commentary.")


def key_figures(bulletin: Bulletin) -> list[tuple[str, str, str]]:
    """Each a label, a value and a remark."""
    total, numbers, chosen = bulletin.total, bulletin.rounded, bulletin.settings
    label = "Yield" if bulletin.has_areas or len(bulletin.weights) == 1 else "Yield, unweighted mean"
    cards = [(label, numbers.level(total["predicted"]), numbers.span(total["lower"], total["upper"]))]
    if bulletin.has_areas:
        area_ha = total["area_ha"]
        cards.append(("Production", numbers.production(total["production_t"], area_ha), f"on {numbers.area(area_ha)}"))
    if pd.notna(total["average_pct"]):
        cards.append(("Against average", _percent(total["average_pct"]), f"5 years: {numbers.level(total['average'])}"))
    if bulletin.previous is not None:
        change = f"{numbers.change(total['change'])} {numbers.unit}"
        cards.append(("Since last issue", change, date_in_words(bulletin.previous.day)))
    if chosen.other_t_ha is not None:
        cards.append((bulletin.other_agency, numbers.given(chosen.other_t_ha), "for comparison"))
    if (error := trust.past_error(bulletin)) is not None:
        cards.append(("Trust", trust.grade(bulletin), f"error about {numbers.amount(error.t_ha)}"))
    return cards


def _outlook(bulletin: Bulletin) -> Iterator[Block]:
    figures: dict[str, Figure] = {}
    if bulletin.dataset.has_places:
        figures[f"Forecast for each {bulletin.terms.region}"] = charts.outlook_map(bulletin)
    total = charts.outlook(bulletin, bulletin.rounded).update_layout(height=CHART_HEIGHT)
    figures[f"All {bulletin.terms.regions} together"] = total
    yield Pictures(figures, len(figures))
    yield Paragraph(findings.concerns(bulletin), opening="Areas of concern.")


def _season(bulletin: Bulletin) -> Iterator[Block]:
    if not (variables := season_findings.main_variables(bulletin)):
        return
    yield Heading("The season so far")
    yield Paragraph(season_findings.overview(bulletin))
    if records := season_findings.records(bulletin):
        yield Bullets(records)
    across = max(len(variables), 2)
    if bulletin.dataset.has_places:
        yield Pictures(dict(_normal_map(bulletin, variable) for variable in variables), across)
    curves: dict[str, Figure] = {}
    for variable in season_findings.with_curves(bulletin, variables):
        title = f"{season_findings.wording(variable).label} so far"
        curves[title] = season_curve(bulletin, variable).update_layout(height=SMALL_CHART_HEIGHT)
    if curves:
        yield Pictures(curves, across)


def _normal_map(bulletin: Bulletin, variable: str) -> tuple[str, Figure]:
    """With its title. It shows the latest month or, once the harvest is in, the whole season."""
    months = season_findings.months(bulletin, variable)
    period = months[-1] if months and not bulletin.forecast.harvested else ALL_MONTHS
    title = f"{season_findings.wording(variable).label}, {period.replace(ALL_MONTHS, ALL_MONTHS.lower())}"
    return title, normal_map(bulletin, variable, period)


def _drivers(bulletin: Bulletin) -> Iterator[Block]:
    numbers = bulletin.rounded
    yield Heading("What drives the forecast")
    yield Paragraph(findings.drivers(bulletin, numbers))
    effects = bulletin.main_drivers
    rows = [[str(name), numbers.change(effect)] for name, effect in effects.items() if not numbers.is_nothing(effect)]
    if rows:
        yield Tabular(["Driver", f"Effect ({numbers.unit})"], rows)


def _issues(bulletin: Bulletin) -> Iterator[Block]:
    if len(bulletin.earlier) >= FEWEST_ISSUES_CHARTED:
        chart = charts.issues([*bulletin.earlier, bulletin.issued], bulletin.rounded)
        yield Pictures({"The forecast from issue to issue": chart.update_layout(height=SMALL_CHART_HEIGHT)}, 1)


def _tables(bulletin: Bulletin) -> Iterator[Block]:
    """The provinces if there are such, and the regions unless the provinces must stand for them."""
    counties, subtotals = bulletin.counties, bulletin.subtotals
    if len(subtotals):
        yield Heading("Subtotals")
        yield from _table(bulletin, subtotals, "", "subtotals")
    if subtotals.empty or len(counties) <= MOST_ROWS:
        yield Heading(f"By {bulletin.terms.region}")
        yield from _table(bulletin, counties, capitalised(bulletin.terms.region), bulletin.terms.regions)
    else:
        yield Paragraph(f"The workbook has each of the {len(counties):,} {bulletin.terms.regions}.", "small")


def _table(bulletin: Bulletin, rows: pd.DataFrame, heading: str, plural: str) -> Iterator[Block]:
    shown = rows.nlargest(MOST_ROWS, "area_ha") if bulletin.has_areas else rows.head(MOST_ROWS)
    shown = shown.sort_values("name", key=lambda names: names.map(label_key))
    records = [bulletin.total.to_dict(), *shown.to_dict("records")]
    numbers = bulletin.rounded
    level = f"{bulletin.forecast.settings.level:.0%}"
    headings = [heading, f"Forecast ({numbers.unit})", f"{level} range", "Against average"]
    headings.append(f"Against {bulletin.past.columns[-1]}")
    if bulletin.has_areas:
        headings.append(f"Production ({numbers.table_unit(bulletin.total['production_t'])})")
    low_rows = frozenset(number for number, row in enumerate(records) if row["outlook"] in CONCERN)
    yield Tabular(headings, [_cells(bulletin, row) for row in records], has_total=True, low_rows=low_rows)
    if len(shown) < len(rows):
        which = ", the largest by area" if bulletin.has_areas else ""
        yield Paragraph(f"Shown: {len(shown)} of {len(rows):,} {plural}{which}. The workbook has them all.", "small")


def _cells(bulletin: Bulletin, row: dict) -> list[str]:
    numbers = bulletin.rounded
    span = f"{numbers.bare(row['lower'])}–{numbers.bare(row['upper'])}"
    cells = [row["name"], numbers.bare(row["predicted"]), span]
    cells += [_percent(row["average_pct"]), _percent(row["last_year_pct"])]
    if bulletin.has_areas:
        cells.append(numbers.in_table(row["production_t"], row["area_ha"], bulletin.total["production_t"]))
    return cells


def _percent(value: float) -> str:
    return MISSING if pd.isna(value) else f"{signed(value, '.0f')}%"


def _small_print(bulletin: Bulletin) -> Iterator[Block]:
    result = bulletin.forecast
    yield Heading("Basis and limits")
    yield Bullets([findings.basis(result), *findings.limits(bulletin)], is_small=True)
    source = bulletin.dataset.credit or f"The dataset “{result.data_name}”, which names no source."
    yield Paragraph(source, "small", "Data.")
    yield Paragraph(command_line(bulletin), "code", "To reproduce this with Tiller:")


def summary_handout(outlooks: list[CropOutlook]) -> Handout:
    """One page for the crops of one table."""
    bulletins = [outlook.bulletin for outlook in outlooks if outlook.bulletin is not None]
    blocks: list[Block] = [Paragraph(summary_finding(outlooks), "lead")]
    headings = ["Crop", "As of", "Forecast", "Range", "Against average", "Production", "Trust"]
    rows = [_summary_row(outlook.crop, outlook.bulletin) for outlook in outlooks if outlook.bulletin is not None]
    blocks.append(Tabular(headings, rows))
    for outlook in outlooks:
        blocks.append(Heading(capitalised(outlook.crop)))
        blocks += [Paragraph(outlook.problem)] if outlook.bulletin is None else _in_brief(outlook.bulletin)
    first = bulletins[0]
    return Handout(
        title=first.masthead.title.strip() or "Crop outlook",
        subtitle=", ".join(dict.fromkeys(bulletin.forecast.data_name for bulletin in bulletins)),
        blocks=[block for block in blocks if not isinstance(block, Paragraph) or block.text],
        logo_png=first.logo_png,
    )


def _summary_row(crop: str, bulletin: Bulletin) -> list[str]:
    total, numbers, result = bulletin.total, bulletin.rounded, bulletin.forecast
    return [
        f"{capitalised(crop)}, {result.year}",
        date_in_words(result.as_of) if result.as_of else MISSING,
        numbers.level(total["predicted"]),
        numbers.span(total["lower"], total["upper"]),
        _percent(total["average_pct"]),
        numbers.production(total["production_t"], total["area_ha"]) if bulletin.has_areas else MISSING,
        trust.grade(bulletin) or MISSING,
    ]


def _in_brief(bulletin: Bulletin) -> list[Block]:
    numbers = bulletin.rounded
    sentences = (findings.expected, findings.since_last, findings.drivers, trust.verdict)
    return [
        Paragraph(bulletin.forecast.simulated, "warning", "Simulated data."),
        Paragraph(" ".join(filter(None, (sentence(bulletin, numbers) for sentence in sentences)))),
        Paragraph(findings.warning_for_readers(bulletin.forecast)),
        Paragraph(season_findings.unseen(bulletin), "warning", "Warning."),
        Paragraph(bulletin.settings.commentary.strip(), "box", "Commentary."),
    ]
