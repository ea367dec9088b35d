"""The server's queue of background jobs, and the list of the user's own that stands on every page."""

import atexit
import math
import os

import streamlit as st

from tiller.core.runs.background import BackgroundJob
from tiller.core.runs.jobs import JobQueue
from tiller.core.runs.room import number_from
from tiller.core.runs.shares import Shares

from . import presence, show, visitor

LIST_POLL_SECONDS = 2


@st.cache_resource(show_spinner=False)
def queue() -> JobQueue:
    workers = math.ceil(number_from("TILLER_JOBS", 2))
    shares = Shares(job_seconds=60 * number_from("TILLER_JOB_MINUTES", Shares.job_seconds / 60))
    jobs = JobQueue(workers, os.environ.get("TILLER_SCHEDULER"), shares, presence.is_present)
    atexit.register(jobs.close)
    return jobs


def cancelled() -> set[str]:
    """The keys of the jobs that the user cancelled, which do not start again unasked."""
    return st.session_state.setdefault("cancelled", set())


def cancel(job: BackgroundJob) -> None:
    cancelled().add(job.key)
    queue().cancel(job, visitor.identity())


def supersede(purpose: str, key: str) -> None:
    """Note which job now serves a purpose, and stop waiting for the one that served it under other settings."""
    latest = st.session_state.setdefault("job-purposes", {})
    earlier = queue().find(latest.get(purpose, key))
    if earlier is not None and earlier.key != key:
        queue().cancel(earlier, visitor.identity())
    latest[purpose] = key


def status(job: BackgroundJob) -> str:
    """What a job is doing, as Markdown."""
    place = queue().place(job)
    if not place:
        return show.plain(job.message)
    if job.is_long:
        return f"Waiting for another long job to end: number {place} in the queue"
    return f"Waiting: number {place} in the queue"


def is_listed(job: BackgroundJob) -> bool:
    return job.key in st.session_state.get("listed-jobs", ())


def draw_list() -> None:
    """Cancel the user's jobs whose settings have changed, and list the others."""
    queue().cancel_unwanted(visitor.identity())
    under_way = queue().under_way(visitor.identity())
    st.session_state["listed-jobs"] = {job.key for job in under_way}
    if under_way:
        st.fragment(_list, run_every=LIST_POLL_SECONDS)()


def _list() -> None:
    for job in queue().under_way(visitor.identity()):
        with st.container(gap=None, key=f"job-{job.key}"):
            with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
                st.markdown(f":small[{show.plain(job.title)}]", width="stretch")
                if st.button("Cancel", type="tertiary", key=f"cancel-listed-{job.key}", on_click=cancel, args=(job,)):
                    st.rerun()
            st.progress(job.fraction, f":small[{status(job)}]")
