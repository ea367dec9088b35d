"""The bulletin: the forecast of the total and of each region, and what drives it."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from tiller.core.figures import forecast as figures
from tiller.core.figures.maps import DataMap
from tiller.core.forecast import findings, season_findings, trust
from tiller.core.forecast.bulletin import Bulletin
from tiller.core.text import signed
from tiller.pages.parts.common import maps, show

from . import inputs, own_unit

# Short headings, in which {} is the last year with yields, and the formats of all but yields.
YIELDS = {
    "predicted": "Forecast", "lower": "From", "upper": "To", "average": "5-year average", "last_year": "{}",
    "change": "Since last", "observed": "Harvested",
}  # fmt: skip
OTHER_FIGURES = {
    "average_pct": ("vs average", "%+.0f%%"), "last_year_pct": ("vs {}", "%+.0f%%"),
    "chance_pct": ("Chance under", "%.0f%%"), "production_t": ("Production (t)", "%,.0f"), "year": ("Year", "%d"),
    "tmean_c": ("Mean (°C)", "%.1f"), "rain_mm": ("Rain (mm)", "%.0f"), "trend_pct": ("vs trend", "%+.0f%%"),
}  # fmt: skip


def draw_map(report: Bulletin, make: Callable[[bool], DataMap], name: str, height: int = figures.MAP_HEIGHT) -> None:
    if report.dataset.has_places:
        maps.draw(make, name, height)
    else:
        show.no_map(report.terms)


def warn_of_unseen(report: Bulletin) -> None:
    if warning := season_findings.unseen(report):
        st.warning(show.plain(warning), icon=":material/warning:")


def _table(report: Bulletin, rows: pd.DataFrame, name: str, /, **labels: str) -> None:
    """Under short headings, with the full ones as tooltips, and with yields in the owner's unit.

    The download has every column. Its yields are in t/ha unless their heading names another unit.
    """
    numbers, last, full = report.in_own_unit, report.past.columns[-1], report.labels
    if threshold_t_ha := report.settings.threshold_t_ha:
        full["chance_pct"] = f"Chance under {numbers.given(threshold_t_ha)} (%)"
    config, converted = {}, {}
    for column in rows.columns:
        if column in YIELDS:
            own = own_unit.column_name(column, numbers.unit)
            converted[own] = rows[column] / numbers.size_t_ha
            form = f"%{'+' if column == 'change' else ''}.{numbers.decimals}f"
            hint = show.plain(full[column].replace("t/ha", numbers.unit))
            config[own] = st.column_config.NumberColumn(YIELDS[column].format(last), format=form, help=hint)
        elif column in OTHER_FIGURES:
            heading, form = OTHER_FIGURES[column]
            config[column] = st.column_config.NumberColumn(heading.format(last), format=form, help=full[column])
    show.table(rows.assign(**converted), name, full | labels, column_order=["name", *config], column_config=config)


def _opening(report: Bulletin) -> None:
    result, total, numbers = report.forecast, report.total, report.in_own_unit
    show.finding(findings.headline(report))
    warn_of_unseen(report)
    if replay := findings.replay(report):
        st.info(show.plain(replay), icon=":material/history:")
    for note in result.notes:
        st.warning(show.plain(note), icon=":material/info:")
    span = f"range: {numbers.bare(total['lower'])} to {numbers.bare(total['upper'])}"
    cards = [("Forecast", numbers.level(total["predicted"]), span)]
    for name, title in {"average": "5-year average", "last_year": report.past.columns[-1]}.items():
        if pd.notna(percent := total[f"{name}_pct"]):
            cards.append((f"vs {title}", f"{signed(percent, '.1f')}%", numbers.level(total[name])))
    if report.has_areas:
        production = numbers.production(total["production_t"], total["area_ha"])
        cards.append(("Production", production, f"{report.area_share:.0%} of known area"))
    show.cards(*cards)
    show.notes(f"{trust.verdict(report, numbers)} {findings.basis(result)}")


def draw(report: Bulletin, is_saved: bool = False) -> None:
    """The settings of a saved forecast cannot be changed."""
    numbers = report.in_own_unit
    _opening(report)
    left, right = st.columns(2, gap="medium")
    with left:
        show.section(f"Each {report.terms.region} against its average")
        draw_map(report, partial(figures.outlook_map, report), "against-average")
        st.markdown(f"**Areas of concern.** {show.plain(findings.concerns(report))}")
    with right:
        show.section(f"All {report.terms.regions} together")
        show.chart(figures.outlook(report, numbers), "forecast-total")
        show.notes(findings.coverage(report))

    show.section(f"Bulletin (yields in {numbers.unit})")
    if not is_saved:
        chosen = inputs.bulletin_settings(report.dataset, report.forecast.year)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            inputs.threshold(report, chosen)
            inputs.areas(report, chosen)
    _table(report, report.rows, "bulletin")
    if len(report.subtotals):
        show.section(f"Subtotals (yields in {numbers.unit})")
        _table(report, report.subtotals, "subtotals", name="Name")

    left, right = st.columns(2, gap="medium")
    with left:
        show.section("What drives it")
        show.sentence(findings.drivers(report, numbers))
        if report.drivers.abs().max() >= findings.SMALL_T_HA:
            show.chart(figures.drivers(report, numbers), "forecast-drivers")
    if similar := findings.similar(report):
        with right:
            show.section("The most similar years")
            show.sentence(similar)
            _table(report, report.similar, "similar-years")
    show.how_to_read(
        """
- Nobody knows the rest of the season's weather, so Tiller tries **each earlier year's** in its place. The forecast is
  the mean of those endings.
- The **range** joins the spread of the endings to the model's own past errors. It narrows as the harvest nears.
- {Regions} share their weather, so their errors do not cancel. The total's range comes from the total's own errors.
- A **replay** hides a year's yields and all weather after the as-of date, to show how the forecast would have done.
- The **change since the last forecast** appears once you have issued one for an earlier date of the same season.
""",
        report.terms,
    )
