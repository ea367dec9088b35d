"""Background jobs: identical work runs once, users take turns, and a cancel really stops the work."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable

from ..errors import DataError, reported
from .background import LOCAL, BackgroundJob, State
from .shares import Shares, has_long_place
from .worker import Mishap, Task, Worker

FINISHED_JOBS_KEPT = 200
TEND_EVERY_SECONDS = 1


class JobQueue:
    """Runs jobs in worker processes, which start when first needed. Two let a short job pass a long one.

    `is_present` says whether a visitor still has the dashboard open. It is called from the queue's own thread.
    """

    def __init__(
        self,
        workers: int = 2,
        scheduler: str | None = None,
        shares: Shares = Shares(),
        is_present: Callable[[str], bool] = lambda owner: True,
    ) -> None:
        self._most_running = workers
        self._scheduler = scheduler
        self._shares = shares
        self._is_present = is_present
        self._lock = threading.RLock()
        self._jobs: dict[str, BackgroundJob] = {}
        self._running: dict[BackgroundJob, Worker] = {}
        self._idle: list[Worker] = []
        self._turns: Counter[str] = Counter()
        self._absent_since: dict[str, float] = {}
        self._closed = threading.Event()
        threading.Thread(target=self._keep_tending, daemon=True).start()

    def find(self, key: str) -> BackgroundJob | None:
        return self._jobs.get(key)

    def forget(self, job: BackgroundJob) -> None:
        """Let go of a finished job whose value has been collected."""
        with self._lock:
            if self._jobs.get(job.key) is job:
                del self._jobs[job.key]

    def submit(
        self, key: str, owner: str, task: Task, title: str = "", is_wanted: Callable[[], bool] | None = None
    ) -> BackgroundJob:
        """Queue the task, or join the job that is already doing it. A visitor with too many jobs gets a DataError."""
        with self._lock:
            job = self._jobs.get(key)
            if job is None or job.ended.is_set():
                self._check_share(owner)
                self._jobs.pop(key, None)
                job = self._jobs[key] = BackgroundJob(key, title, task, [])
            if owner not in job.owners:
                job.owners.append(owner)
            if is_wanted is not None:
                job.is_wanted[owner] = is_wanted
            for finished in [old for old in self._jobs.values() if old.ended.is_set()][:-FINISHED_JOBS_KEPT]:
                del self._jobs[finished.key]
            self._dispatch()
            return job

    def under_way(self, owner: str) -> list[BackgroundJob]:
        """The running and waiting jobs that someone waits for, oldest first."""
        with self._lock:
            return [job for job in self._jobs.values() if owner in job.owners and not job.ended.is_set()]

    def cancel_unwanted(self, owner: str) -> None:
        """Stop waiting for the jobs whose settings their owner has changed since."""
        for job in self.under_way(owner):
            if owner in job.is_wanted and not job.is_wanted[owner]():
                self.cancel(job, owner)

    def place(self, job: BackgroundJob) -> int:
        """1 for the job that starts next; 0 once it has left the queue."""
        with self._lock:
            line = self._line()
            return line.index(job) + 1 if job in line else 0

    def cancel(self, job: BackgroundJob, owner: str) -> None:
        """Stop waiting for a job. When nobody else is waiting for it, its work stops and its value is let go."""
        with self._lock:
            if job.owners == [owner]:
                self._end(job, "cancelled")
                self.forget(job)
                self._dispatch()
            elif owner in job.owners:
                job.owners.remove(owner)

    def tend(self) -> None:
        """Apply the shares: drop those who have left, stop what has run too long, and make a job give way."""
        with self._lock:
            self._drop_absent()
            for job in list(self._running):
                if self._shares.is_overdue(job):
                    job.error = (
                        f"This was stopped after {self._shares.job_seconds / 60:g} minutes, the most that a job may "
                        "take on this shared server. Ask for less at a time, or run Tiller on your own computer."
                    )
                    self._end(job, "failed")
                elif self._shares.has_had_turn(job) and has_long_place(job, self._running, self._most_running):
                    job.is_long = True
            self._dispatch()
            self._make_way()

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            for job in self._jobs.values():
                self._end(job, "cancelled")
            while self._idle:
                self._idle.pop().stop()

    def _keep_tending(self) -> None:
        while not self._closed.wait(TEND_EVERY_SECONDS):
            try:
                self.tend()
            except OSError as error:  # no new worker could be started, which may pass
                logging.error("The queue of jobs could not go on: %s", error)

    def _check_share(self, owner: str) -> None:
        if owner != LOCAL and len(self.under_way(owner)) >= self._shares.jobs_each:
            raise DataError(
                f"You have {self._shares.jobs_each} jobs under way, the most for one visitor. Wait for one of them, or "
                "cancel one under the menu."
            )

    def _drop_absent(self) -> None:
        now = time.monotonic()
        visitors = {owner for job in self._jobs.values() for owner in job.owners} - {LOCAL}
        absent = [owner for owner in visitors if not self._is_present(owner)]
        self._absent_since = {owner: self._absent_since.get(owner, now) for owner in absent}
        for owner, since in self._absent_since.items():
            if now - since >= self._shares.absence_seconds:
                # The latest first, so that a waiting job does not start only to be stopped.
                for job in reversed(list(self._jobs.values())):
                    self.cancel(job, owner)

    def _make_way(self) -> None:
        """Give the next waiting job the worker of one that has had its turn, if there is such a one."""
        waiting = self._next()
        if waiting is None:
            return
        job = self._shares.giving_way(list(self._running), waiting)
        if job is None:
            return
        job.is_long = self._shares.has_had_turn(job)
        self._running.pop(job).stop()
        job.state, job.fraction, job.message, job.preview = "waiting", 0.0, "Starting again", None
        self._start(waiting)

    def _end(self, job: BackgroundJob, state: State) -> None:
        """End a job that has not ended yet, and stop its worker if it still has one."""
        if job.ended.is_set():
            return
        job.state, job.task, job.preview = state, None, None
        if job in self._running:
            self._running.pop(job).stop()
        job.ended.set()

    def _line(self) -> list[BackgroundJob]:
        """Waiting jobs in the order that they will start: nobody has a second turn before others have had one."""
        turns = self._turns.copy()
        ranked = []
        for job in self._jobs.values():
            if job.state == "waiting":
                ranked.append((not self._may_start(job), turns[job.owners[0]], job))
                turns[job.owners[0]] += 1
        return [job for *_, job in sorted(ranked, key=lambda entry: entry[:2])]

    def _may_start(self, job: BackgroundJob) -> bool:
        return not job.is_long or has_long_place(job, self._running, self._most_running)

    def _next(self) -> BackgroundJob | None:
        return next(filter(self._may_start, self._line()), None)

    def _dispatch(self) -> None:
        while len(self._running) < self._most_running and (job := self._next()):
            self._start(job)
        busy = {job.owners[0] for job in self._jobs.values() if not job.ended.is_set()}
        self._turns = Counter({owner: turns for owner, turns in self._turns.items() if owner in busy})

    def _start(self, job: BackgroundJob) -> None:
        self._idle = [worker for worker in self._idle if worker.alive]
        worker = self._idle.pop() if self._idle else Worker(self._scheduler)
        self._running[job] = worker
        self._turns[job.owners[0]] += 1
        job.state, job.started = "running", time.monotonic()
        threading.Thread(target=self._run, args=(job, worker, job.task), daemon=True).start()

    def _run(self, job: BackgroundJob, worker: Worker, task: Task) -> None:
        value, failure = None, None
        try:
            value = worker.run(task, job.report)
        except Exception as error:
            failure = error
        with self._lock:
            if self._running.get(job) is not worker:  # it was stopped
                return
            self._idle.append(self._running.pop(job))
            if failure is None:
                job.value = value
                self._end(job, "done")
            else:
                job.error, job.may_pass = reported(failure), isinstance(failure, Mishap)
                self._end(job, "failed")
            self._dispatch()
