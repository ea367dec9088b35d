"""Getting a result for a page: the saved one, or a background job with progress and a cancel."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from tiller.core.crop.engine import APSIM_LABEL
from tiller.core.runs.analysis import Analysis, R, Settings
from tiller.core.runs.background import BackgroundJob
from tiller.core.runs.recent import RunRequest, UnsavedRun, compute_and_save
from tiller.core.runs.saved import DamagedRun
from tiller.core.runs.worker import Task

from . import jobs, show, visitor
from .titles import title_of

# A job that ends this soon is waited for, so that its progress bar does not flash.
PATIENCE_SECONDS = 0.3
# Those who only wait in the queue ask less often, which leaves the server to those who read.
POLL_SECONDS, QUEUED_POLL_SECONDS = 0.5, 2
# From this share of a job on, most of the time between two polls is spent waiting for its end.
NEARLY_DONE, LAST_WAIT_SECONDS = 0.9, 0.4
UNSAVED_RESULTS_HELD = 8

Preview = Callable[[pd.DataFrame], None]
Follows = Callable[[], object]


@dataclass(frozen=True)
class _Order:
    """A piece of work that a page wants done."""

    key: str
    title: str
    purpose: str
    """What it has in common with the same work under other settings."""
    work: Task
    is_wanted: Callable[[], bool] | None = None
    is_listed_run: bool = False
    reaches_outside: bool = False
    """Whether it depends on a service or another program, so that any failure may pass."""
    icon: str | None = None
    """With one, its button is one among others, and not the page's main one."""

    def submit(self) -> BackgroundJob:
        jobs.cancelled().discard(self.key)
        if self.is_listed_run:
            _note(self.key)
        return jobs.queue().submit(self.key, visitor.identity(), self.work, self.title, self.is_wanted)


def _purpose(request: RunRequest[R], title: str) -> str:
    return f"{title or request.analysis.__name__} {request.data_id or request.data_name}"


def _order(request: RunRequest[R], title: str, follows: Follows | None) -> _Order:
    followed = None if follows is None else follows()
    return _Order(
        key=request.key,
        title=": ".join(filter(None, [title or title_of(request.analysis.__name__), request.data_name])),
        purpose=_purpose(request, title),
        work=partial(compute_and_save, request),
        is_wanted=None if follows is None else lambda: follows() == followed,
        is_listed_run=request.is_listed,
        reaches_outside=any(getattr(part, "label", None) == APSIM_LABEL for part in request.parts),
    )


def _note(key: str) -> None:
    with suppress(OSError):  # a full disk should not hide a finished result
        visitor.workspace().note_run(key)


@st.cache_resource(max_entries=32, show_spinner=False)
def _load(key: str, _request: RunRequest[R]) -> R | None:
    return _request.saved()


def saved(analysis: Analysis[R], data: Any, settings: Settings, *, listed: bool = True) -> R | None:
    """The result if it has been computed already. Nothing is started or drawn. `listed` is as for `result`."""
    return _saved(RunRequest(analysis, data, settings, listed))


def begin(analysis: Analysis[R], data: Any, settings: Settings, follows: Follows | None = None) -> None:
    """Start a job whose progress a later `result` will show."""
    request = RunRequest(analysis, data, settings)
    if not request.is_saved and request.key not in _unsaved():
        _order(request, "", follows).submit()


def _unsaved() -> dict[str, Any]:
    """By key, the latest results that a full or read-only disk refused. They last until the page is reloaded."""
    return st.session_state.setdefault("unsaved-results", {})


def _hold(key: str, unsaved: UnsavedRun) -> None:
    _unsaved()[key] = unsaved.result
    for old in list(_unsaved())[:-UNSAVED_RESULTS_HELD]:
        del _unsaved()[old]
    st.toast(show.plain(f"{unsaved.reason} It lasts until you reload."), duration="long")


def _saved(request: RunRequest[R]) -> R | None:
    if not request.is_saved:
        return _unsaved().get(request.key)
    try:
        result = _load(request.key, request)
    except DamagedRun:
        st.toast("A saved result was damaged and has been removed. It can be computed again.", duration="long")
        return None
    if request.is_listed:
        _note(request.key)
    return result


def result(
    analysis: Analysis[R],
    data: Any,
    settings: Settings,
    button: str = "Run",
    *,
    start: bool | None = None,
    preview: Preview | None = None,
    follows: Follows | None = None,
    title: str = "",
    listed: bool = True,
) -> R | None:
    """The result, or None while a button, the job's progress or its error stands in its place.

    Asking for the same analysis of the same data under other settings cancels the earlier job.

    Parameters:
        start: whether the job begins unasked; by default it does when the settings are the default ones.
        preview: draws the result so far.
        follows: reads the stored settings that another page can change. The job is cancelled when they change.
        title: tells apart two uses of one analysis on a page.
        listed: whether the run joins the user's on the Runs page, where all its tables download.
    """
    request = RunRequest(analysis, data, settings, listed)
    jobs.supersede(_purpose(request, title), request.key)
    if (found := _saved(request)) is not None:
        return found
    order = _order(request, title, follows)
    unasked = settings == type(settings)() if start is None else start
    while (job := _follow(order, button, unasked, preview)) is not None:
        if job.value is not None:
            _hold(request.key, job.value)
        if (found := _saved(request)) is not None:  # otherwise the job was an old one, whose run has since gone
            return found
    return None


def why_stopped(analysis: Analysis[R], data: Any, settings: Settings) -> str:
    """Why `result` has none and none is coming: its job's error, or that it was cancelled. Otherwise ""."""
    key = RunRequest(analysis, data, settings).key
    job = jobs.queue().find(key)
    if job is not None and job.state == "failed" and visitor.identity() in job.owners:
        return job.error
    return "It was cancelled." if key in jobs.cancelled() else ""


def task(name: str, work: Task, button: str, *, start: bool = False, title: str = "", icon: str | None = None) -> Any:
    """For slow work that is not an analysis, such as a download: what `work(progress)` returns, once, or None.

    `work` is pickled, so it is a function of `core` or a `partial` of one. `name` tells it from the user's other tasks.
    It is listed under `title`, or else `button`, and takes the place of an earlier task of the same `title`.
    """
    order = _Order(_task_key(name), title or button, title or name, work, reaches_outside=True, icon=icon)
    jobs.supersede(order.purpose, order.key)
    job = _follow(order, button, start, None)
    return None if job is None else job.value


def is_pending(name: str) -> bool:
    """Whether a `task` has been started, and has neither failed nor returned yet."""
    job = jobs.queue().find(_task_key(name))
    return job is not None and job.state != "failed" and job.key not in jobs.cancelled()


def _task_key(name: str) -> str:
    return f"{visitor.identity()}-{name}"


def _follow(order: _Order, button: str, start: bool, preview: Preview | None) -> BackgroundJob | None:
    """The job, once, when it has just succeeded."""
    if st.session_state.get("asked-for") == order.purpose:
        del st.session_state["asked-for"]
        order.submit()
    job = jobs.queue().find(order.key)
    if job is not None and job.state == "done":
        jobs.queue().forget(job)
        return job
    if job is not None and job.state == "failed" and visitor.identity() in job.owners:
        st.error(show.plain(job.error), icon=":material/error:")
        if job.may_pass or order.reaches_outside:
            _offer(order, "Try again")
        return None
    if order.key in jobs.cancelled():
        st.caption("Cancelled. Nothing was saved.")
        _offer(order, button)
        return None
    is_under_way = job is not None and not job.ended.is_set()
    if not is_under_way and not start:
        _offer(order, button)
        return None
    job = order.submit()
    if job.ended.wait(PATIENCE_SECONDS if job.age_seconds < PATIENCE_SECONDS else 0):
        return _follow(order, button, False, preview)
    queued = jobs.queue().place(job) > 0
    st.fragment(_watch, run_every=QUEUED_POLL_SECONDS if queued else POLL_SECONDS)(job, queued, preview)
    return None


def _offer(order: _Order, label: str) -> None:
    """The job is made after the click, so that it has a value typed just before it too."""
    asked = {"asked-for": order.purpose}
    look: dict[str, Any] = {"type": "secondary", "icon": order.icon} if order.icon else {"type": "primary"}
    st.button(label, key=f"run-{order.purpose}", on_click=lambda: st.session_state.update(asked), **look)


def _watch(job: BackgroundJob, was_queued: bool, preview: Preview | None) -> None:
    has_left_queue = was_queued and not jobs.queue().place(job)
    is_given_up = visitor.identity() not in job.owners
    if job.ended.is_set() or has_left_queue or is_given_up or not jobs.is_listed(job):
        st.rerun()
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.progress(job.fraction, jobs.status(job))
        if st.button("Cancel", key=f"cancel-{job.key}", on_click=jobs.cancel, args=(job,)):
            st.rerun()
    if preview is not None and (so_far := job.preview) is not None:
        preview(so_far)
    if job.fraction >= NEARLY_DONE and job.ended.wait(LAST_WAIT_SECONDS):
        st.rerun()
