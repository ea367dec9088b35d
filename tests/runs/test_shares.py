"""The rules of a shared server, on workers that do nothing until they are told to finish, and a clock that is set."""

import threading
from types import SimpleNamespace

import pytest

from tiller.core.errors import DataError
from tiller.core.runs.jobs import JobQueue


class IdleWorker:
    def __init__(self, scheduler):
        self.alive = True

    def run(self, may_finish, progress):
        while self.alive and not may_finish.wait(0.005):
            pass
        return "the value"

    def stop(self):
        self.alive = False


class Server:
    def __init__(self):
        self.now, self.gone = 0.0, set()
        self.queue = JobQueue(workers=2, is_present=lambda owner: owner not in self.gone)

    def ask(self, owner, key):
        return self.queue.submit(key, owner, threading.Event())

    def finish(self, job):
        job.task.set()
        assert job.ended.wait(10)
        self.queue.tend()

    def pass_seconds(self, seconds):
        self.queue.tend()
        self.now += seconds
        self.queue.tend()


@pytest.fixture
def server(monkeypatch):
    made = SimpleNamespace(now=0.0)
    clock = SimpleNamespace(monotonic=lambda: made.now)
    monkeypatch.setattr("tiller.core.runs.jobs.time", clock)
    monkeypatch.setattr("tiller.core.runs.background.time", clock)
    monkeypatch.setattr("tiller.core.runs.jobs.Worker", IdleWorker)
    made = Server()
    yield made
    made.queue.close()


def states(*jobs):
    return [job.state for job in jobs]


def test_one_visitor_cannot_keep_both_workers_from_another(server):
    first, second = server.ask("ann", "a"), server.ask("ann", "b")
    server.pass_seconds(6)
    assert states(first, second) == ["running", "running"]
    bobs = server.ask("bob", "c")
    server.pass_seconds(1)
    assert states(first, second, bobs) == ["running", "waiting", "running"]
    server.finish(bobs)
    server.finish(second)
    assert (second.state, second.value) == ("done", "the value")


def test_short_jobs_pass_however_many_long_ones_there_are(server):
    long_jobs = [server.ask(owner, owner) for owner in ("ann", "bob", "cy")]
    short = server.ask("dee", "short")
    server.pass_seconds(59)
    assert states(*long_jobs, short) == ["running", "running", "waiting", "waiting"]
    server.pass_seconds(2)
    server.pass_seconds(61)
    assert states(*long_jobs, short) == ["running", "waiting", "waiting", "running"]
    server.finish(short)
    assert server.ask("eve", "next").state == "running"
    server.finish(long_jobs[0])
    server.pass_seconds(600)
    assert states(*long_jobs)[1] == "running"


def test_jobs_stop_when_the_last_who_waited_has_left(server):
    own, joint, waiting = server.ask("ann", "own"), server.ask("ann", "joint"), server.ask("ann", "waiting")
    server.ask("bob", "joint")
    server.gone = {"ann"}
    server.pass_seconds(20)
    server.gone = set()  # it was only a slow reload
    server.pass_seconds(20)
    assert states(own, joint, waiting) == ["running", "running", "waiting"]
    server.gone = {"ann"}
    server.pass_seconds(31)
    assert states(own, joint, waiting) == ["cancelled", "running", "cancelled"]


def test_a_value_that_nobody_will_collect_is_let_go(server):
    server.finish(server.ask("ann", "read"))
    server.gone = {"ann"}
    server.pass_seconds(31)
    assert server.queue.find("read") is None


def test_a_job_is_stopped_at_the_time_limit(server):
    job = server.ask("ann", "endless")
    server.pass_seconds(30 * 60 + 1)
    assert job.state == "failed"
    assert "stopped after 30 minutes" in job.error


def test_a_visitor_has_six_jobs_at_most_but_may_join_others(server):
    for number in range(6):
        server.ask("ann", number)
    with pytest.raises(DataError, match="6 jobs under way"):
        server.ask("ann", "seventh")
    assert server.ask("bob", "seventh") is server.ask("ann", "seventh")


def test_the_computers_owner_has_no_limits(server):
    jobs = [server.ask("local", number) for number in range(8)]
    server.gone = {"local"}
    server.pass_seconds(24 * 3600)
    assert states(*jobs) == ["running"] * 2 + ["waiting"] * 6
