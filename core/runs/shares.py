"""How the visitors of a shared server share its workers.

A job that ends within one turn is short. Long jobs may keep all the workers but one, and each visitor's only one.
Any other job that outlasts its turn gives way as soon as another waits, and starts again when a place is free.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from .background import LOCAL, BackgroundJob


@dataclass(frozen=True)
class Shares:
    job_seconds: float = 30 * 60
    """A job is stopped when it has run for this long."""
    turn_seconds: float = 60
    second_turn_seconds: float = 5
    """The turn of a visitor's second job, while another visitor has none running."""
    absence_seconds: float = 30
    """How long a visitor may be away, as in a reload, and still be waiting for their jobs."""
    jobs_each: int = 6
    """How many jobs a visitor may have running or waiting."""

    def is_overdue(self, job: BackgroundJob) -> bool:
        return LOCAL not in job.owners and job.run_seconds > self.job_seconds

    def has_had_turn(self, job: BackgroundJob) -> bool:
        return LOCAL not in job.owners and job.run_seconds > self.turn_seconds

    def giving_way(self, running: Sequence[BackgroundJob], waiting: BackgroundJob) -> BackgroundJob | None:
        """Which of the running jobs, given oldest first, goes back to the queue so that the waiting one can start."""
        served = {owner for job in running for owner in job.owners}
        is_unserved = not served.issuperset(waiting.owners)
        for number, job in reversed(list(enumerate(running))):
            if job.is_long or LOCAL in job.owners:
                continue
            is_second = len(job.owners) == 1 and any(other.owners == job.owners for other in running[:number])
            if self.has_had_turn(job) or (is_second and is_unserved and job.run_seconds > self.second_turn_seconds):
                return job
        return None


def has_long_place(job: BackgroundJob, running: Collection[BackgroundJob], workers: int) -> bool:
    """Whether a job may run as a long one beside these."""
    long_jobs = [other for other in running if other.is_long]
    return len(long_jobs) < max(workers - 1, 1) and all(other.owners != job.owners for other in long_jobs)
