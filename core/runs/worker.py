"""A process that runs one job after another, keeps its imports warm, and can be stopped at any moment.

It talks to the process that started it over its standard streams, and ends when they close, so that even a killed
server leaves nothing running.
"""

import os
import pickle
import queue
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from io import BufferedReader, BytesIO
from typing import IO, Any, cast

import numpy as np
import pandas as pd
import psutil

from ..errors import DataError, reported
from .analysis import Progress
from .mapped import file_of, open_mapped
from .parallel import cluster
from .worker_process import new_process

Task = Callable[[Progress], Any]

REPORT_EVERY_SECONDS = 0.1


class Mishap(DataError):
    """A failure that lay with the machine and not with the work, so that another try may succeed."""


class Worker:
    """The starting process's handle on a worker."""

    def __init__(self, scheduler: str | None = None) -> None:
        self._process = new_process(scheduler)
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self._children: list[psutil.Process] = []

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def run(self, task: Task, progress: Progress) -> Any:
        """What the task returns. Whatever goes wrong is raised as a message for the user."""
        request = _packed(task)
        try:
            _send_parts(self._requests, request)
            kind, content = pickle.load(self._replies)
            while kind == "progress":
                self._note_children()
                progress(*content)
                kind, content = pickle.load(self._replies)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self.stop()
            raise Mishap(
                "The job's process was stopped before it finished, perhaps because memory ran out. Run it again."
            ) from error
        if kind == "mishap":
            raise Mishap(content)
        if kind == "failed":
            raise DataError(content)
        return content

    def stop(self) -> None:
        self._note_children()
        self._process.kill()
        _kill(self._children)
        self._process.wait()
        with suppress(OSError):
            self._requests.close()

    def _note_children(self) -> None:
        """Once the worker has died, the programs that it started can no longer be traced to it."""
        if self.alive:
            with suppress(psutil.NoSuchProcess):
                found = psutil.Process(self._process.pid).children(recursive=True)
                self._children = found + [old for old in self._children if old not in found and old.is_running()]


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _send(stream: IO[bytes], message: object) -> None:
    stream.write(pickle.dumps(message, protocol=pickle.HIGHEST_PROTOCOL))
    stream.flush()


def _packed(task: Task) -> list[memoryview]:
    """The task's pickle, and then the memory of its arrays as it lies. A large dataset is not copied to be sent."""
    arrays: list[pickle.PickleBuffer] = []
    pickled = BytesIO()
    _TaskPickler(pickled, protocol=5, buffer_callback=arrays.append).dump(task)
    return [pickled.getbuffer(), *(array.raw() for array in arrays)]


class _TaskPickler(pickle.Pickler):
    """Sends an array that lies in a mapped file as the name of that file."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, np.ndarray) and (path := file_of(value)):
            return open_mapped, (path, value.dtype, value.shape)
        return NotImplemented


def _send_parts(stream: IO[bytes], parts: list[memoryview]) -> None:
    _send(stream, [len(part) for part in parts])
    for part in parts:
        stream.write(part)
    stream.flush()


def _received_parts(stream: BufferedReader) -> list[bytearray]:
    parts = [bytearray(size) for size in pickle.load(stream)]
    for part in parts:
        if stream.readinto(part) < len(part):
            raise EOFError
    return parts


def serve() -> None:
    """The worker's own main loop."""
    # Take the streams for ourselves, so that what libraries and child programs print cannot corrupt a message.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    with suppress(psutil.Error):  # pages come first when the cores are busy
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    inbox: queue.SimpleQueue[list[bytearray]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    reporter = _Reporter(replies)
    with suppress(KeyboardInterrupt):
        for module in sys.argv[2:]:
            import_module(module)
        while True:
            reporter.send(*_outcome(inbox.get(), reporter, scheduler=sys.argv[1]))


def _listen(requests: BufferedReader, inbox: queue.SimpleQueue[list[bytearray]]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(_received_parts(requests))
    _kill([*psutil.Process().children(recursive=True), psutil.Process()])


def _outcome(request: list[bytearray], progress: Progress, scheduler: str) -> tuple[str, Any]:
    try:
        with cluster(scheduler):
            task = pickle.loads(request[0], buffers=request[1:])
            return "done", task(progress)
    except (OSError, MemoryError) as error:
        return "mishap", reported(error)
    except Exception as error:
        return "failed", reported(error)


class _Reporter:
    """Progress that is passed back to the starting process, a few times a second at most."""

    def __init__(self, replies: IO[bytes]) -> None:
        self._replies = replies
        self._lock = threading.Lock()
        self._last = (0.0, "")

    def send(self, kind: str, content: Any) -> None:
        with self._lock:
            _send(self._replies, (kind, content))

    def __call__(self, fraction: float, message: str, preview: pd.DataFrame | None = None) -> None:
        when, said = self._last
        if message != said or preview is not None or time.monotonic() - when > REPORT_EVERY_SECONDS:
            self._last = (time.monotonic(), message)
            self.send("progress", (fraction, message, preview))
