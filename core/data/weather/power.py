"""Daily weather from NASA POWER (https://power.larc.nasa.gov/docs/services/api/).

The service asks for at most five requests at once, and not to be asked again and again for one place. So requests go
one at a time, one for each cell, and every reply is kept. It has two grids, one for temperature and rain and
one for radiation, so a cell here is where a cell of each overlap.
"""

import math
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import requests

from ...errors import DataError
from ...runs.analysis import Progress, quiet
from ...runs.folders import home, write_atomically
from ..contents import RADIATION, WEATHER
from ..files import File
from ..network import failure, never_connected, new_session
from .blocks import stacked
from .checks import repair_notes
from .header import POWER
from .read import read_weather
from .record import Weather

ADDRESS = "https://power.larc.nasa.gov/api/temporal/daily/point"
PARAMETERS = "T2M_MAX,T2M_MIN,PRECTOTCORR,ALLSKY_SFC_SW_DWN"
WEATHER_CELL_DEG = (0.5, 0.625)  # north and east; the centres are at multiples of these
REVISED_FOR_DAYS = 150  # provisional values are replaced within about four months
PAUSE_SECONDS = 0.5
RETRY_SECONDS = (2, 10, 30, 60)
LONGEST_WAIT_SECONDS = 300
TIMEOUT_SECONDS = (10, 120)
KEPT = "What has arrived is kept, so trying again goes on from there."

Cell = tuple[float, float]
Order = tuple[Cell, date]
"""A cell, and the first day that is wanted of it."""


class _TryAgain(Exception):
    def __init__(self, cause: str, seconds: float = 0) -> None:
        super().__init__(cause)
        self.seconds = seconds


def fetch_power(
    regions: pd.DataFrame, first: date | Mapping[str, date], last: date, progress: Progress = quiet
) -> Weather:
    """The weather at each region's `lat` and `lon`, from `first` to `last` or as far as the service has it.

    `first` is one day for all regions, or a day for each. A long table comes compact.
    """
    orders = {}
    for region, lat, lon in regions[["region", "lat", "lon"]].sort_values("region").itertuples(index=False):
        orders[region] = (_cell(lat, lon), first if isinstance(first, date) else first[region])
    repairs = []

    def tables() -> Iterator[pd.DataFrame]:
        for region, weather in _each_region(orders, last, progress):
            repairs.append(weather.repairs.assign(region=region))
            yield weather.table.assign(region=region).reindex(columns=["region", "date", *WEATHER, RADIATION])

    table = stacked(tables())
    if table[RADIATION].isna().all():
        table = table.drop(columns=RADIATION)
    weather = Weather(name=POWER, table=table, source=POWER, repairs=pd.concat(repairs, ignore_index=True))
    return replace(weather, notes=tuple(repair_notes(POWER, weather.repairs)))


def _each_region(orders: Mapping[str, Order], last: date, progress: Progress) -> Iterator[tuple[str, Weather]]:
    """Each region with its cell's weather, which is read once and held until the last region that shares it."""
    last_to_need = {order: region for region, order in orders.items()}
    held: dict[Order, Weather] = {}
    done, places = 0, len(last_to_need)

    def say(message: str) -> None:
        progress(done / places, f"Place {done + 1} of {places}: {message}")

    with new_session() as session:
        for region, order in orders.items():
            if order not in held:
                held[order] = _weather_of(session, order, last, say)
                done += 1
            yield region, held[order]
            if region == last_to_need[order]:
                del held[order]


def _weather_of(session: requests.Session, order: Order, last: date, say: Callable[[str], None]) -> Weather:
    cell, start = order
    say("asking NASA POWER")
    replies = [_reply(session, cell, span, say) for span in _spans(start, last)]
    weather = read_weather(_joined(replies)).complete()
    days = weather.table[weather.table["date"].between(pd.Timestamp(start), pd.Timestamp(last))]
    faults = weather.repairs[weather.repairs["first"].between(days["date"].min(), days["date"].max())]
    return replace(weather, table=days, repairs=faults)


def _cell(lat: float, lon: float) -> Cell:
    """The one point that stands for all those with the same weather cell and the same radiation cell."""
    north, east = WEATHER_CELL_DEG
    return _middle(min(lat, 89.9), north), _middle((lon + 180) % 360 - 180, east)


def _middle(degrees: float, weather_step: float) -> float:
    """The middle of the stretch that a weather cell shares with a radiation cell, whose edges are whole degrees."""
    centre = math.floor(degrees / weather_step + 0.5) * weather_step
    low = max(centre - weather_step / 2, math.floor(degrees))
    high = min(centre + weather_step / 2, math.floor(degrees) + 1)
    return round((low + high) / 2, 4)


def _first_unsettled_day() -> date:
    return date((date.today() - timedelta(REVISED_FOR_DAYS)).year, 1, 1)


def _spans(first: date, last: date) -> list[tuple[date, date]]:
    """Whole years that will not change, which are kept for good, and the time since, which is kept for a day."""
    recent = _first_unsettled_day()
    settled = [(date(first.year, 1, 1), date(min(last.year, recent.year - 1), 12, 31))] if first < recent else []
    return settled + ([(max(first, recent), date.today())] if last >= recent else [])


def _joined(replies: list[bytes]) -> File:
    """Replies that follow one another as one file, so that a gap across their border is filled like any other."""
    later = [reply.partition(b"-END HEADER-")[2].strip().partition(b"\n")[2] for reply in replies[1:]]
    return File(POWER, b"\n".join([replies[0].rstrip(), *later]))


def _reply(session: requests.Session, cell: Cell, span: tuple[date, date], say: Callable[[str], None]) -> bytes:
    start, end = (f"{day:%Y%m%d}" for day in span)
    folder = home() / "weather" / f"power_{cell[0]:.4f}_{cell[1]:.4f}"
    recent = span[0] >= _first_unsettled_day()
    kind = "recent" if recent else "settled"
    for path in folder.glob(f"{kind}-*.csv"):
        _, has_from, has_to = path.stem.split("-")
        if has_from <= start and has_to >= end and (content := _between(path, span)):
            return content
    query = {"parameters": PARAMETERS, "community": "AG", "format": "CSV", "time-standard": "LST"}
    content = _ask_patiently(
        session, query | {"latitude": str(cell[0]), "longitude": str(cell[1]), "start": start, "end": end}, say
    )
    with suppress(OSError):  # a full disk should not cost the reply
        for stale in folder.glob("recent-*.csv") if recent else ():
            stale.unlink(missing_ok=True)
        write_atomically(folder / f"{kind}-{start}-{end}.csv", content)
    return content


def _between(path: Path, span: tuple[date, date]) -> bytes:
    """A kept reply without the years outside the span, or nothing if it has been damaged."""
    content = path.read_bytes()
    years = {str(year).encode() for year in range(span[0].year, span[1].year + 1)}
    lines = [line for line in content.splitlines() if not line[:4].isdigit() or line[:4] in years]
    return b"\n".join(lines) if _is_whole(content) else b""


def _ask_patiently(session: requests.Session, query: dict[str, str], say: Callable[[str], None]) -> bytes:
    for pause in (*RETRY_SECONDS, None):
        try:
            content = _ask(session, query)
            break
        except _TryAgain as trouble:
            if pause is None or trouble.seconds > LONGEST_WAIT_SECONDS:
                raise DataError(f"NASA POWER {trouble}. {KEPT}") from trouble
            say(f"NASA POWER {trouble}; trying again in {max(pause, trouble.seconds):.0f} s")
            time.sleep(max(pause, trouble.seconds))
    time.sleep(PAUSE_SECONDS)
    return content


def _ask(session: requests.Session, query: dict[str, str]) -> bytes:
    try:
        reply = session.get(os.environ.get("TILLER_POWER_URL") or ADDRESS, params=query, timeout=TIMEOUT_SECONDS)
    except requests.RequestException as error:
        if never_connected(error):
            raise DataError(f"{failure(POWER, error)} {KEPT}") from error
        raise _TryAgain("broke off its reply") from error
    if reply.status_code == 429 or reply.status_code >= 500:
        wait = reply.headers.get("Retry-After", "")
        cause = "is limiting requests" if reply.status_code == 429 else f"has a fault (error {reply.status_code})"
        raise _TryAgain(cause, int(wait) if wait.isdecimal() else 0)
    if reply.status_code != 200:
        place = f"latitude {query['latitude']}, longitude {query['longitude']}"
        raise DataError(
            f"NASA POWER refused the request for {place} (error {reply.status_code}). {_reason(reply)}{KEPT}"
        )
    if not _is_whole(reply.content):
        raise _TryAgain("sent something other than a whole weather table")
    return reply.content


def _reason(reply: requests.Response) -> str:
    """The service explains a refusal in a JSON list of `messages`."""
    try:
        return f"It says: {' '.join(reply.json()['messages'])[:300]} "
    except (ValueError, LookupError, TypeError):
        return ""


def _is_whole(content: bytes) -> bool:
    """Whether there is a full row for each of the days that the reply's header promises."""
    header, _, table = content.partition(b"-END HEADER-")
    dates = [
        date(int(year), int(month), int(day)) for month, day, year in re.findall(rb"(\d\d)/(\d\d)/(\d{4})", header)
    ]
    rows = table.split()
    if len(dates) < 2 or len(rows) != (dates[1] - dates[0]).days + 2:
        return False
    return rows[-1].count(b",") == rows[0].count(b",") and not rows[-1].endswith(b",")
