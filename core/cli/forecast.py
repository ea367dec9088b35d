"""`tiller forecast`: one harvest as of one day, with its bulletin and briefing."""

import ast
import json
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import DataError
from .engines import CalibratedOption
from .options import DatasetPath, Out, Scheduler
from .tables import OF_ANY_TABLE, OF_YIELDS

if TYPE_CHECKING:
    from ..data.dataset import Dataset
    from ..forecast.bulletin import Bulletin

SUMMARY = ["name", "predicted", "lower", "upper", "average_pct", "last_year_pct"]
MOST_ROWS_SHOWN = 41


def forecast(
    context: typer.Context,
    dataset: DatasetPath,
    out: Out,
    year: Annotated[
        int | None, typer.Option(metavar="Y", help="The year of the harvest. By default the season under way.")
    ] = None,
    as_of: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="As 2025-05-01. By default the last day on record, or the harvest."),
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="First bring NASA POWER weather up to date. Implies --replay and --docx.")
    ] = False,
    issue: Annotated[bool, typer.Option("--issue", help="Keep this forecast as the issue of its date.")] = False,
    docx: Annotated[bool, typer.Option("--docx", help="Also write the briefing for Word.")] = False,
    replay: Annotated[
        bool,
        typer.Option("--replay", help="Measure the total's past error at this date, which is otherwise estimated."),
    ] = False,
    all_crops: Annotated[
        bool, typer.Option("--all-crops", help="Forecast each crop that was imported with this one, with a summary.")
    ] = False,
    threshold: Annotated[
        float | None, typer.Option(metavar="T_HA", help="A poor yield. By default 90% of the five-year average.")
    ] = None,
    area: Annotated[
        list[str] | None, typer.Option(metavar="REGION=HA", help="An area in place of the latest known; repeat it.")
    ] = None,
    commentary: Annotated[str | None, typer.Option(metavar="TEXT", help="Your own words for the briefing.")] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="Your own title for the briefing.")] = None,
    logo: Annotated[Path | None, typer.Option(metavar="FILE", help="A PNG or JPEG for the briefing's head.")] = None,
    other: Annotated[str | None, typer.Option(metavar="AGENCY=T_HA", help="Another agency's figure.")] = None,
    earlier: Annotated[
        list[str] | None,
        typer.Option(metavar="DATE=T_HA,FROM,TO", help="An issue in place of those kept here; repeat it, or say none."),
    ] = None,
    calibrated: CalibratedOption = None,
    settings: Annotated[str, typer.Option(metavar="JSON", help="Other settings, as a briefing prints them.")] = "{}",
    skill: Annotated[bool, typer.Option("--skill", help="Also replay past seasons month by month.")] = False,
    first_test_year: Annotated[int | None, typer.Option(metavar="Y", help="The first season of --skill.")] = None,
    issued: Annotated[
        list[str] | None, typer.Option(metavar="MM-DD", help="A date for --skill in place of each month; repeat it.")
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Forecast a harvest from the weather so far, and write a briefing."""
    from ..data.siblings import sibling_folders
    from ..figures.briefing_api import Briefing, CropSummary
    from ..forecast.bulletin import BulletinSettings, Masthead
    from ..forecast.calendar import usual_year
    from ..forecast.command import NO_ISSUES, read_entry
    from ..forecast.outlook import ForecastSettings
    from ..forecast.preparing import logo_png, prepared_bulletin, with_replay
    from ..forecast.settings import ModelSettings
    from ..forecast.skill import SkillSettings, forecast_skill, skill_finding, why_no_skill
    from ..forecast.summary import crop_outlooks
    from . import regional, shared

    regional.check_out(dataset, out)
    model = dict(ModelSettings.model_validate(_settings(settings)))
    model["features"] = regional.with_cultivar(model["features"], calibrated)
    chosen = ForecastSettings(year=year, as_of=None if as_of is None else _day(as_of), **model)
    if not skill and (issued or first_test_year):
        raise DataError("--first-test-year and --issued choose what --skill replays. Add --skill, or leave them out.")
    if all_crops and (threshold or area or other or earlier or skill):
        raise DataError("--threshold, --area, --other, --earlier and --skill are for one crop. Leave out --all-crops.")
    replays = SkillSettings(first_test_year=first_test_year, days=tuple(issued or ()), **model)
    own = _given({"threshold_t_ha": threshold, "commentary": commentary, **_other(other)})
    BulletinSettings(**own)
    head = _given(
        {
            "reading": _reading(context),
            "masthead": None if title is None else Masthead(title=title),
            "logo_png": None if logo is None else logo_png(logo.read_bytes()),
        }
    )
    run = partial(shared.run, scheduler=scheduler)

    def bulletin_of(data: "Dataset") -> "Bulletin":
        if skill and (reason := why_no_skill(data)):
            raise DataError(f"{reason} Leave out --skill.")
        areas = {"areas_ha": _areas(area, data)} if area else {}
        issues = None
        if earlier:
            harvest = year or usual_year(data, chosen.features.crop)
            issues = [read_entry(entry, harvest) for entry in earlier if entry != NO_ISSUES]
        bulletin = replace(prepared_bulletin(data, chosen, own | areas, run, issues), **head)
        return with_replay(bulletin, run) if replay or update else bulletin

    if update:
        dataset = _updated(dataset)
    would_be_stale = (out / "briefing.docx").is_file() or (out / "summary.docx").is_file()
    docx = docx or update or would_be_stale
    if all_crops:
        summary = CropSummary(crop_outlooks([regional.load(path) for path in sibling_folders(dataset)], bulletin_of))
        by_crop = {one.crop: Briefing(one.bulletin) for one in summary.outlooks if one.bulletin is not None}
        briefings = list(by_crop.values())
        files: dict[str, Any] = summary.files(docx)
        for crop, briefing in by_crop.items():
            files |= {f"{crop}/{name}": content for name, content in briefing.files(docx).items()}
        shared.say(summary.finding())
        shared.show(summary.table.replace("", None).dropna(axis=1, how="all"), decimals=2)
    else:
        briefings = [Briefing(bulletin_of(regional.load(dataset)))]
        files = briefings[0].files(docx)
        _report(briefings[0].bulletin)
    if skill:
        replayed = run(forecast_skill, briefings[0].bulletin.dataset, replays)
        shared.say(skill_finding(replayed))
        files["skill.csv"] = replayed.scores
    if docx:
        _note_missing_browser()
    shared.write(out, files)
    for briefing in briefings if issue else ():
        briefing.issue()
        shared.say(f"Issued the {briefing.bulletin.terms.crop} forecast of {briefing.bulletin.forecast.day}.")


def _reading(context: typer.Context) -> tuple[str, ...]:
    """The options of this command line that say how to read the dataset."""
    names = (OF_YIELDS | OF_ANY_TABLE).keys() - {"year"}  # here --year is the harvest
    words: list[str] = []
    for option in context.command.params:
        if option.name not in names or not (value := context.params[option.name]):
            continue
        for one in value if isinstance(value, list | tuple) else [value]:
            words += [option.opts[0]] if one is True else [option.opts[0], str(one)]
    return tuple(words)


def _updated(path: Path) -> Path:
    from ..forecast.preparing import with_new_weather
    from ..runs.workspace import Workspace
    from . import shared

    with shared.progress_bar() as progress:
        folder, changes = with_new_weather(path, Workspace(), progress)
    for change in changes:
        shared.note(change)
    return folder


def _report(bulletin: "Bulletin") -> None:
    from ..forecast import findings, season_findings, trust
    from . import shared

    result = bulletin.forecast
    for note in result.notes:
        shared.note(note)
    opening = [
        result.simulated and f"Simulated: {result.simulated}",
        findings.headline(bulletin),
        season_findings.unseen(bulletin),
        trust.verdict(bulletin, bulletin.exact),
        findings.basis(result),
        findings.replay(bulletin),
    ]
    shared.say("\n".join(filter(None, opening)))
    shared.show(bulletin.rows[SUMMARY].head(MOST_ROWS_SHOWN).rename(columns=bulletin.labels), decimals=2)
    closing = [
        f"Areas of concern. {findings.concerns(bulletin)}",
        season_findings.overview(bulletin),
        *season_findings.records(bulletin),
        findings.drivers(bulletin, bulletin.exact),
        findings.coverage(bulletin),
    ]
    shared.say("\n".join(filter(None, closing)))


def _note_missing_browser() -> None:
    from ..figures.briefing_word import NO_FIGURES
    from ..figures.browser import find_browser
    from . import shared

    if find_browser() is None:
        shared.note(f"The Word document is written. {NO_FIGURES}")


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _settings(text: str) -> object:
    """JSON or, as a briefing prints them, the same with Python's single quotes."""
    try:
        return ast.literal_eval(text) if text.startswith("{'") else json.loads(text)
    except (ValueError, SyntaxError, TypeError) as error:
        raise DataError(f"--settings is not JSON ({error}). Copy it from a briefing, with its quotes.") from None


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise DataError(f"--as-of '{text}' is not a date. Write 1 May 2025 as 2025-05-01.") from None


def _other(entry: str | None) -> dict[str, Any]:
    if entry is None:
        return {}
    agency, _, figure = entry.rpartition("=")
    try:
        return {"other_agency": agency, "other_t_ha": float(figure)}
    except ValueError:
        raise DataError(f"--other '{entry}' is not a name, an equals sign and a yield in t/ha, as USDA=5.2.") from None


def _areas(entries: list[str], dataset: "Dataset") -> tuple[tuple[str, float], ...]:
    from ..data.matching import RegionIndex

    index, areas = RegionIndex(dataset.regions), {}
    for entry in entries:
        label, _, hectares = entry.rpartition("=")
        if (region := index.find(label.strip())) is None or not hectares.strip().replace(".", "", 1).isdecimal():
            word = dataset.terms.region
            raise DataError(
                f"--area '{entry}' is not a {word}'s code or name, an equals sign and a number of hectares."
            )
        areas[region] = float(hectares)
    return tuple(areas.items())
