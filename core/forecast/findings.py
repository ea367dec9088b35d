"""What a bulletin means, in sentences computed from it. The page, the command and the briefing share them."""

from collections.abc import Iterator

import pandas as pd

from ..scoring.intervals import recent
from ..scoring.no_skill import BASELINE_NAMES, no_skill
from ..text import capitalised, counted, date_in_words, signed, some, year_span
from .bulletin import CONCERN, USUAL_THRESHOLD, Bulletin
from .numbers import Numbers
from .outlook import Forecast
from .ranges import TOTAL
from .season_record import HEAT, RAIN

SMALL_T_HA = 0.005


def against(percent: float, reference: str) -> str:
    if abs(percent) < 0.5:
        return f"level with {reference}"
    return f"{abs(percent):.0f}% {'above' if percent > 0 else 'below'} {reference}"


def chance(percent: float) -> str:
    if percent < 1:
        return "under 1%"
    return "over 99%" if percent > 99 else f"{percent:.0f}%"


def headline(bulletin: Bulletin, numbers: Numbers | None = None) -> str:
    """By default with the analyst's exact figures."""
    numbers = numbers or bulletin.exact
    sentences = [
        expected(bulletin, numbers),
        doubt(bulletin, numbers),
        production(bulletin, numbers),
        since_last(bulletin, numbers),
        warning(bulletin.forecast),
    ]
    return " ".join(filter(None, sentences))


def expected(bulletin: Bulletin, numbers: Numbers) -> str:
    total, result = bulletin.total, bulletin.forecast
    references = {"the five-year average": total["average_pct"], str(bulletin.past.columns[-1]): total["last_year_pct"]}
    compared = " and ".join(against(percent, name) for name, percent in references.items() if pd.notna(percent))
    words = f"The {result.year} {result.terms.crop} harvest is forecast at {numbers.level(total['predicted'])}"
    if not bulletin.has_areas and len(bulletin.weights) > 1:
        words += f" as the unweighted mean of {counted(len(bulletin.weights), result.terms.region)}"
    return f"{words}, {compared}." if compared else f"{words}."


def doubt(bulletin: Bulletin, numbers: Numbers) -> str:
    total = bulletin.total
    words = f"The {bulletin.forecast.settings.level:.0%} range is {numbers.span(total['lower'], total['upper'])}"
    if pd.isna(total["threshold"]):
        return f"{words}."
    if bulletin.settings.threshold_t_ha:
        poor = numbers.given(total["threshold"])
    else:
        poor = numbers.level(total["threshold"], remark=f"{USUAL_THRESHOLD:.0%} of the average")
    return f"{words}, and the chance of less than {poor} is {chance(total['chance_pct'])}."


def production(bulletin: Bulletin, numbers: Numbers) -> str:
    if not bulletin.has_areas:
        return ""
    area_ha = bulletin.total["area_ha"]
    words = f"That makes {numbers.production(bulletin.total['production_t'], area_ha)} on {numbers.area(area_ha)}"
    if lacking := int(bulletin.area_ha.isna().sum()):
        return f"{words}, without {counted(lacking, bulletin.terms.region)} of unknown area."
    return f"{words}."


def since_last(bulletin: Bulletin, numbers: Numbers) -> str:
    """The change since the last issue, and how much of it the weather made."""
    if bulletin.previous is None:
        return ""
    total = bulletin.total
    moved = f"{'up' if total['change'] > 0 else 'down'} {numbers.amount(total['change'])}"
    moved = "unchanged" if numbers.is_nothing(total["change"]) else moved
    words = f"The forecast is {moved} since that of {date_in_words(bulletin.previous.day)}"
    if "weather_change" not in total:
        return f"{words}."
    news = "new weather" if set(bulletin.forecast.so_far["variable"]) <= {RAIN, HEAT} else "new weather and series"
    if numbers.is_nothing(total["other_change"]):
        return f"{words}." if numbers.is_nothing(total["change"]) else f"{words}, all of it from {news}."
    return (
        f"{words}: {numbers.change(total['weather_change'])} from {news}, and {numbers.change(total['other_change'])} "
        "from everything else (revised data, areas, settings or software)."
    )


def other_agency(bulletin: Bulletin, numbers: Numbers) -> str:
    figure, total = bulletin.settings.other_t_ha, bulletin.total
    if figure is None:
        return ""
    side = "inside" if total["lower"] <= figure <= total["upper"] else "outside"
    return f"{bulletin.other_agency} gives {numbers.given(figure)}, which is {side} the range."


def basis(result: Forecast) -> str:
    observed = f"Nothing after {date_in_words(result.as_of)} is used. " if result.as_of else ""
    return f"{observed}The forecast comes from {result.basis}."


def replay(bulletin: Bulletin) -> str:
    """How a harvest that is already in turned out. Nothing for one still to come."""
    if "observed" not in bulletin.rows:
        return ""
    rows = bulletin.rows.dropna(subset="observed").set_index("region")
    inside = rows["observed"].between(rows["lower"], rows["upper"])
    words = f"This is a replay: the yields of {bulletin.forecast.year} are known, and were hidden from the forecast."
    if TOTAL not in inside:
        return words
    harvested = bulletin.terms.in_both_units(bulletin.total["observed"])
    of_regions = inside.drop(TOTAL)
    if not bulletin.has_areas and len(of_regions) > 1:
        harvested += " as an unweighted mean"
    return (
        f"{words} The harvest came in at {harvested}, {'inside' if inside[TOTAL] else 'outside'} "
        f"the range; {of_regions.sum():,} of {counted(len(of_regions), bulletin.terms.region)} were inside theirs."
    )


def concerns(bulletin: Bulletin) -> str:
    counties = bulletin.counties.sort_values("average_pct")
    low = counties[counties["outlook"].isin(CONCERN)]
    if low.empty:
        return f"None: no {bulletin.terms.region} is forecast more than 4% below its five-year average."
    names = some(f"{row.name} ({signed(row.average_pct, '.0f')}%)" for row in low.itertuples())
    verb = "is" if len(low) == 1 else "are"
    everywhere = counted(len(counties), bulletin.terms.region)
    return f"{len(low):,} of {everywhere} {verb} more than 4% below the five-year average: {names}."


def drivers(bulletin: Bulletin, numbers: Numbers) -> str:
    effects = bulletin.drivers
    if effects.empty:
        return "The data say nothing of this season, so the forecast follows the trend."
    if effects.abs().max() < SMALL_T_HA:
        return "Nothing in this season so far moves the forecast away from that for an average one."
    total = effects.sum()
    overall = f"{'adds' if total > 0 else 'costs'} {numbers.amount(total)}"
    if numbers.is_nothing(total):
        overall = "neither adds nor costs"
    ends = {"Most in its favour": effects[effects > 0].head(1), "Most against it": effects[effects < 0].head(1)}
    named = [
        f"{side}: {_in_a_sentence(str(driver))}, {numbers.change(effect)} {numbers.unit}."
        for side, largest in ends.items()
        for driver, effect in largest.items()
        if not numbers.is_nothing(effect)
    ]
    return " ".join([f"Against an average season, this one {overall}.", *named])


def _in_a_sentence(name: str) -> str:
    """An acronym, such as NDVI, keeps its capital."""
    return name if name[1:2].isupper() else name[0].lower() + name[1:]


def similar(bulletin: Bulletin) -> str:
    years = []
    for row in bulletin.similar[:-1].itertuples():
        outcome = f" ({against(row.trend_pct, 'trend')})" if pd.notna(row.trend_pct) else ""
        years.append(f"{row.year}{outcome}")
    return f"The seasons most like this one were {', '.join(years)}." if years else ""


def _best_baseline(result: Forecast) -> pd.Series:
    """Its row of the record. A run of format 1 has only the trend's."""
    row = result.record.iloc[0]
    return row if "model" in row else pd.concat([row, pd.Series({"model": "trend"})])


def track_record(result: Forecast) -> str:
    baseline, used = _best_baseline(result), result.record.iloc[-1]
    percent = 100 * (used["rmse"] / baseline["rmse"] - 1) if baseline["rmse"] else 0
    years = year_span(used["first_year"], used["last_tested"])
    compared = against(percent, f"that of the best baseline, {BASELINE_NAMES[baseline['model']]}")
    return (
        f"In {years}, with each year predicted at harvest from earlier years only, this "
        f"model's typical error for one {result.terms.region} was {used['rmse']:.2f} t/ha, {compared}."
    )


def warning(result: Forecast) -> str:
    """That the model has done no better than the best baseline, if it has not."""
    baseline, used = _best_baseline(result), result.record.iloc[-1]
    subject = f"Since {used['first_year']} this model"
    advice = "give the range more weight than the forecast itself"
    return no_skill(subject, used["rmse"], baseline["model"], baseline["rmse"], advice)


def warning_for_readers(result: Forecast) -> str:
    """`warning` without its scores."""
    if not warning(result):
        return ""
    baseline = BASELINE_NAMES[_best_baseline(result)["model"]]
    return (
        f"For a single {result.terms.region} this model has done no better than {baseline}, so give the ranges more "
        "weight than the forecasts."
    )


def coverage(bulletin: Bulletin) -> str:
    everywhere = counted(len(bulletin.dataset.regions), bulletin.terms.region)
    included = f"{(bulletin.weights > 0).sum():,} of the dataset's {everywhere}"
    if not bulletin.has_areas:
        return f"No areas are known, so the total is the unweighted mean of {included}."
    source = "entered or latest known" if bulletin.settings.areas_ha else "latest known"
    return (
        f"The total weights {included} by their {source} area, and covers "
        f"{bulletin.area_share:.0%} of the area still in use. Production ranges leave out doubt about the area."
    )


def limits(bulletin: Bulletin) -> Iterator[str]:
    result = bulletin.forecast
    regions = bulletin.terms.regions
    to_come = "the weather still to come and " if result.awaits_weather else ""
    years = recent(result.errors, result.settings.level)["year"].nunique()
    yield (
        f"Ranges include {to_come}the model's errors in {counted(years, 'earlier year')}. That of the total "
        f"allows for {regions} erring together. A season unlike any on record can fall outside them."
    )
    yield coverage(bulletin)
    if (lacking := int(bulletin.counties["last_year"].isna().sum())) and pd.notna(bulletin.total["last_year"]):
        yield (
            f"{capitalised(regions)} with no yield in {bulletin.past.columns[-1]}: {lacking:,}. The total's past "
            "figures assume that they changed as the others did."
        )
    if result.engine:
        calibration = result.settings.features.crop.calibration
        state = f"was calibrated (“{calibration}”)" if calibration else "was not calibrated"
        yield f"The built-in crop model {state}. It knows nothing of pests, disease, hail or lodging."
    yield from result.notes
