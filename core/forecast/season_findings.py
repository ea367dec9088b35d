"""The season so far in sentences: against the normal, its records, and whether the model has met its like."""

from dataclasses import dataclass

import pandas as pd

from ..data.variables import describe
from ..features.catalogue import titled
from ..features.series import ACRONYMS
from ..text import capitalised, counted, date_in_words, listed, number
from .bulletin import Bulletin
from .ranges import weighted_mean
from .season_record import HEAT, RAIN, is_greenness
from .so_far import ALL_MONTHS, FEWEST_FOR_RECORD

MOST_RECORDS = 4
LEAST_RECORD_SHARE = 0.1
"""Of the regions. Chance alone breaks a record of 20 years in one of 20."""
LEAST_UNSEEN_SHARE = 0.15
"""Of the total."""


@dataclass(frozen=True)
class VariableWords:
    """How one variable is spoken of. Each pair is for a low value and a high one."""

    label: str
    unit: str
    form: str
    more: tuple[str, str]
    most: tuple[str, str]

    def value(self, value: float) -> str:
        return number(value, self.form, self.unit)


def wording(variable: str) -> VariableWords:
    if variable == RAIN:
        return VariableWords("Rain", "mm", ",.0f", ("drier", "wetter"), ("the driest", "the wettest"))
    if variable == HEAT:
        return VariableWords("Temperature", "°C", ".1f", ("colder", "warmer"), ("the coldest", "the warmest"))
    described = describe(variable)
    name = variable.upper() if variable in ACRONYMS else described.label
    if is_greenness(variable):
        most = (f"the least green ({name})", f"the greenest ({name})")
        return VariableWords(f"Greenness ({name})", described.unit, ".3g", ("less green", "greener"), most)
    more = (f"lower in {name}", f"higher in {name}")
    return VariableWords(name, described.unit, ".3g", more, (f"the lowest in {name}", f"the highest in {name}"))


def period_rows(bulletin: Bulletin, variable: str, period: str) -> pd.DataFrame:
    """The forecast's `so_far` for one variable and period, by region."""
    rows = bulletin.forecast.so_far
    return rows[(rows["variable"] == variable) & (rows["period"] == period)].set_index("region")


def months(bulletin: Bulletin, variable: str | None = None) -> list[str]:
    """The names of the months so far, in order: of one variable, or of any."""
    rows = bulletin.forecast.so_far
    rows = rows[rows["period"] != ALL_MONTHS]
    if variable is not None:
        rows = rows[rows["variable"] == variable]
    return rows.sort_values("last_day", kind="stable")["period"].unique().tolist()


def main_variables(bulletin: Bulletin) -> list[str]:
    """Rain, temperature and one series, of greenness if there is such, as far as the season has them."""
    variables = bulletin.forecast.so_far["variable"].unique().tolist()
    series = [variable for variable in variables if variable not in (RAIN, HEAT)]
    green = [variable for variable in series if is_greenness(variable)]
    return [variable for variable in variables if variable in (RAIN, HEAT)] + (green or series)[:1]


def with_curves(bulletin: Bulletin, variables: list[str]) -> list[str]:
    """Those of some variables whose course can be drawn."""
    return [variable for variable in variables if (bulletin.forecast.curves["variable"] == variable).any()]


def season_table(bulletin: Bulletin, period: str = ALL_MONTHS) -> pd.DataFrame:
    """Each region's `name`, and the value and the normal of each variable in one period, under headings for people."""
    columns = {}
    for variable in bulletin.forecast.so_far["variable"].unique():
        rows, words = period_rows(bulletin, variable, period), wording(variable)
        columns[titled(words.label, words.unit)] = rows["value"]
        columns[titled(f"{words.label}, normal", words.unit)] = rows["normal"]
    return bulletin.names.to_frame().join(pd.DataFrame(columns), how="inner").reset_index(drop=True)


def overview(bulletin: Bulletin) -> str:
    """All regions together: the weather of the months so far, and the series in its latest month."""
    sentences = []
    for variable in main_variables(bulletin):
        if not (names := months(bulletin, variable)):
            continue
        if variable in (RAIN, HEAT) and len(names) > 1:
            rows = period_rows(bulletin, variable, ALL_MONTHS)
            when = f"from {_first_for_most(bulletin, variable)} to {date_in_words(rows['last_day'].max())}"
        else:
            rows = period_rows(bulletin, variable, names[-1])
            when = f"in {names[-1]}"
        value, normal = weighted_mean(rows[["value", "normal"]], bulletin.weights)
        if pd.notna(value):
            words, verb = wording(variable), "totals" if variable == RAIN else "averages"
            compared = f"{words.value(value)}, against a normal {words.value(normal)}"
            sentences.append(f"{words.label} {when} {verb} {compared}.")
    return " ".join(sentences)


def _first_for_most(bulletin: Bulletin, variable: str) -> str:
    """The month by which the season had begun in half of the regions."""
    counts = {name: len(period_rows(bulletin, variable, name)) for name in months(bulletin, variable)}
    return next(name for name, count in counts.items() if count >= max(counts.values()) / 2)


def records(bulletin: Bulletin, most: int = MOST_RECORDS) -> list[str]:
    """A sentence for each of the widest records, the latest first. The latest month's come before wider ones."""
    rows = bulletin.forecast.so_far
    if rows.empty:
        return []
    fewest = LEAST_RECORD_SHARE * rows["region"].nunique()
    broken = [group for _, group in rows[rows["record"] != 0].groupby(["variable", "period", "record"])]
    latest = months(bulletin, RAIN)[-1:] + months(bulletin, HEAT)[-1:]
    broken = [group for group in broken if len(group) >= fewest]
    broken.sort(key=lambda group: (group["period"].iloc[0] in latest, len(group)), reverse=True)
    shown = sorted(broken[:most], key=lambda group: group["last_day"].iloc[0], reverse=True)
    return [_record(bulletin, group) for group in shown]


def no_records(bulletin: Bulletin) -> str:
    """What to say where `records` has nothing."""
    if bulletin.forecast.year - bulletin.forecast.so_far["since"].min() < FEWEST_FOR_RECORD:
        return f"With fewer than {FEWEST_FOR_RECORD} earlier seasons it is too soon to speak of records."
    return f"None has fallen in as many as a tenth of the {bulletin.terms.regions}."


def _record(bulletin: Bulletin, rows: pd.DataFrame) -> str:
    """It names the region that lies furthest from its normal, for how much its years differ."""
    row = rows.loc[((rows["value"] - rows["normal"]).abs() / rows["spread"]).idxmax()]
    words = wording(row["variable"])
    since = row["last_day"].year - (bulletin.forecast.year - row["since"])
    subject = "The season so far is" if row["period"] == ALL_MONTHS else f"{row['period']} was"
    return (
        f"{subject} {words.most[int(row['record'] > 0)]} on record in {counted(len(rows), bulletin.terms.region)} "
        f"({bulletin.names[row['region']]}: {words.value(row['value'])} against a mean of "
        f"{number(row['normal'], words.form)}; records since {since})."
    )


def unseen(bulletin: Bulletin) -> str:
    """A warning if much of the crop has met a month far outside the years that the model learnt from; else ""."""
    rows = bulletin.forecast.so_far
    rows = rows[rows["unseen"] != 0]
    shares = rows["region"].map(bulletin.weights / bulletin.weights.sum()).astype(float)
    events = shares.groupby([rows["variable"], rows["period"], rows["unseen"]]).agg(["sum", "size"])
    events = events[events["sum"] >= LEAST_UNSEEN_SHARE].sort_values("sum", ascending=False, kind="stable")
    events = events.groupby(level="variable").head(1)[:2]
    if events.empty:
        return ""
    clauses = []
    for (variable, period, side), share, count in events.itertuples():
        subject = "the season so far is" if period == ALL_MONTHS else f"{period} was"
        extent = f" ({share:.0%} of the area)" if bulletin.has_areas else ""
        regions = counted(count, bulletin.terms.region)
        clauses.append(f"{subject} far {wording(variable).more[int(side > 0)]} in {regions}{extent}")
    return (
        f"This season lies outside what the model has seen. {capitalised(listed(clauses))} than in any year that it "
        "learnt from. It cannot tell what that does to the crop, so the harvest may fall outside the range."
    )
