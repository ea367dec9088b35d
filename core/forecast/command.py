"""The command that writes a briefing again, on any computer that has the data."""

from datetime import date

from ..errors import DataError
from ..quoting import quoted
from .bulletin import Bulletin
from .issues import Issued
from .settings import ModelSettings

NO_ISSUES = "none"


def command_line(bulletin: Bulletin) -> str:
    """DATASET, LOGO and DIR stand for paths."""
    result, chosen = bulletin.forecast, bulletin.settings
    options: list[tuple[str, object]] = [("--year", result.year)]
    is_dated_by_harvest = result.harvested and result.settings.year and not result.settings.as_of
    if not is_dated_by_harvest:
        options.append(("--as-of", result.as_of or result.settings.as_of))
    model = result.settings.model_dump(mode="json", include=set(ModelSettings.model_fields), exclude_defaults=True)
    options += [
        ("--threshold", chosen.threshold_t_ha),
        *(("--area", f"{region}={area:.10g}") for region, area in chosen.areas_ha),
        ("--settings", model),  # as Python writes it, because JSON's double quotes would not pass every shell
        *(("--earlier", entry) for entry in map(_entry, bulletin.earlier)),
        ("--earlier", "" if bulletin.earlier else NO_ISSUES),
        ("--title", bulletin.masthead.title),
        ("--logo", "LOGO" if bulletin.logo_png else ""),
        ("--other", f"{chosen.other_agency}={chosen.other_t_ha}" if chosen.other_t_ha else ""),
        ("--commentary", chosen.commentary.strip()),
    ]
    words = [word for option, value in options if value for word in (option, str(value))]
    if bulletin.replay is not None:
        words.append("--replay")
    arguments = " ".join(map(quoted, [*bulletin.reading, *words]))
    return f"tiller forecast DATASET {arguments} --out DIR"


def _entry(issued: Issued) -> str:
    return f"{issued.day}={issued.predicted:g},{issued.lower:g},{issued.upper:g}"


def read_entry(entry: str, year: int) -> Issued:
    """An issue as `command_line` gives it to --earlier."""
    day, _, figures = entry.partition("=")
    try:
        predicted, lower, upper = map(float, figures.split(","))
        return Issued(year=year, day=date.fromisoformat(day.strip()), predicted=predicted, lower=lower, upper=upper)
    except ValueError:
        raise DataError(
            f"--earlier '{entry}' is not a date, with the forecast of the total and the ends of its range in t/ha. "
            f"Write it like 2025-04-01=5.4,4.6,6.2, or say {NO_ISSUES}."
        ) from None
