"""From a dataset to its bulletin, with what belongs to it: the owner's words and logo, and the earlier issues."""

import io
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from ..data.belongings import Belongings
from ..data.dataset import KEYS, YIELD, Dataset
from ..data.updating import update
from ..errors import DataError
from ..runs.analysis import Analysis, Progress, Settings
from ..runs.saved import SavedRun, open_run
from ..runs.workspace import Workspace
from .bulletin import Bulletin, BulletinSettings, Masthead
from .calendar import usual_year
from .issues import Issued, IssueStore, before
from .outlook import Forecast, ForecastSettings, forecast, resolved
from .settings import ModelSettings
from .skill import forecast_skill, why_no_skill
from .trust import replay_settings

LOGO = "logo.png"
LOGO_BOX_PX = (900, 300)
MOST_LOGO_PIXELS = 25_000_000

Run = Callable[[Analysis[Any], Dataset, Settings], Any]
"""Gives an analysis's result, whether it computes it or finds it saved."""


def looking_back(dataset: Dataset, settings: ForecastSettings, issues: Sequence[Issued]) -> ForecastSettings:
    """The settings with which a forecast tells what the weather has done since the last of `issues` before it."""
    if not issues or why_no_skill(dataset):
        return settings
    earlier = before(issues, settings.as_of or resolved(dataset, settings)[1] or date.today())
    return settings.changed(since=earlier[-1].day) if earlier else settings


def kept_bulletin(dataset: Dataset, result: Forecast, belongings: Belongings) -> Bulletin:
    """A forecast's bulletin with the commentary, title, logo and earlier issues that its dataset keeps."""
    return Bulletin(
        dataset,
        result,
        belongings.settings(BulletinSettings, result.year),
        earlier=before(IssueStore(belongings).every(result.year), result.day),
        masthead=belongings.settings(Masthead),
        logo_png=belongings.read(LOGO) or b"",
    )


def prepared_bulletin(
    dataset: Dataset,
    settings: ForecastSettings,
    own: Mapping[str, Any],
    run: Run,
    issues: Sequence[Issued] | None = None,
) -> Bulletin:
    """`kept_bulletin` of a new forecast, which is compared with `issues` if they are given.

    Otherwise it is compared with the harvest's own issues or, if it has none, with the user's last forecast of it that
    had the same settings. `own` are values of `BulletinSettings` in place of those that the dataset keeps.
    """
    belongings = Belongings(dataset.id)
    year = settings.year or usual_year(dataset, settings.features.crop)
    chosen = belongings.settings(BulletinSettings, year).with_keywords(own)
    if issues is None:
        issues = IssueStore(belongings).every(year) or _last_like_run(dataset, settings, year, chosen)
    result = run(forecast, dataset, looking_back(dataset, settings, issues))
    return replace(kept_bulletin(dataset, result, belongings), settings=chosen, earlier=before(issues, result.day))


def with_replay(bulletin: Bulletin, run: Run) -> Bulletin:
    """The bulletin with earlier seasons replayed on its date, if that has anything to tell and they are enough."""
    if (settings := replay_settings(bulletin.forecast)) is not None:
        with suppress(DataError):  # the verdict then says that its figure is an estimate
            return replace(bulletin, replay=run(forecast_skill, bulletin.dataset, settings))
    return bulletin


def with_new_weather(path: Path, workspace: Workspace, progress: Progress) -> tuple[Path, tuple[str, ...]]:
    """Bring a saved dataset's weather up to date. It gives the folder that now holds it, and the changes in words."""
    updated = update(path, weather=True, workspace=workspace, progress=progress)
    return updated.folder, updated.changes + updated.cautions


def logo_png(content: bytes) -> bytes:
    """A PNG or JPEG picture as a PNG that is no larger than a briefing needs."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]) as picture:
            if picture.width * picture.height > MOST_LOGO_PIXELS:
                raise Image.DecompressionBombError
            logo = ImageOps.exif_transpose(picture).convert("RGBA")
    except Image.DecompressionBombError:
        raise DataError(f"A logo can have {MOST_LOGO_PIXELS:,} pixels at most. Use a smaller copy.") from None
    except (OSError, SyntaxError, ValueError):
        raise DataError("The logo cannot be read as a picture. Save it as PNG or JPEG.") from None
    logo.thumbnail(LOGO_BOX_PX)
    written = io.BytesIO()
    logo.save(written, "PNG")
    return written.getvalue()


def _last_like_run(dataset: Dataset, settings: ForecastSettings, year: int, chosen: BulletinSettings) -> list[Issued]:
    """The latest saved forecast with an earlier as-of date and the same settings, as if issued at today's areas."""
    workspace = Workspace()
    model = settings.model_dump(mode="json", include=set(ModelSettings.model_fields))
    runs: dict[date, SavedRun] = {}
    for folder in [*workspace.recent_runs(), *workspace.kept_runs()]:
        if folder.name.startswith(f"{forecast.__name__}-"):
            with suppress(DataError):  # the Runs page reports a damaged run
                run = open_run(folder)
                facts = run.record.facts
                is_its = (run.record.data_id, facts.get("year")) == (dataset.id, year)
                if is_its and facts.get("as_of") and model.items() <= run.record.settings.items():
                    runs.setdefault(date.fromisoformat(facts["as_of"]), run)
    as_of = resolved(dataset, settings)[1] if runs else None
    for day in sorted(runs, reverse=True):
        if as_of is not None and day < as_of:
            with suppress(DataError):
                earlier = runs[day].result(Forecast)
                if _has_yields_of(earlier, dataset):
                    return [Bulletin(dataset, earlier, chosen).issued]
    return []


def _has_yields_of(earlier: Forecast, dataset: Dataset) -> bool:
    """Whether it learnt mostly from this dataset's yields. A table keeps its id when another is saved over it."""
    same = earlier.history.rename(columns={"observed": YIELD}).merge(dataset.observed, on=[*KEYS, YIELD])
    return len(same) > len(earlier.history) / 2
