"""The one parallel map: this computer's cores, or a Dask cluster inside `with cluster(address)`."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import joblib
from threadpoolctl import threadpool_limits

from ..errors import DataError
from .analysis import Progress, quiet

Item = TypeVar("Item")
Answer = TypeVar("Answer")

CONNECT_SECONDS = 10

_workers: ContextVar[int] = ContextVar("workers", default=0)


def cluster_workers() -> int:
    """How many workers the cluster in use had when it was joined; 0 on this computer alone."""
    return _workers.get()


def parallel_map(
    function: Callable[[Item], Answer],
    items: Sequence[Item],
    progress: Progress = quiet,
    message: str = "Working",
) -> list[Answer]:
    """`function` of each item, in order.

    Here it uses threads, which cost nothing to start and suit code that releases the interpreter lock (numba with
    `nogil`, trees, LightGBM, linear algebra).
    For a cluster, `function` must be picklable and must not rely on shared memory or on this computer's files.
    """
    if not items:
        return []
    pool = joblib.Parallel(n_jobs=-1 if len(items) > 1 else 1, prefer="threads", return_as="generator")
    answers: list[Answer] = []
    # scikit-learn's forests swap the global warning filters, so in threads they lose them and warn of their own race.
    with threadpool_limits(limits=1, user_api="blas"), warnings.catch_warnings(record=True):
        for answer in pool(joblib.delayed(function)(item) for item in items):
            answers.append(answer)
            progress(len(answers) / len(items), message)
    return answers


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Send every `parallel_map` inside the block to the Dask scheduler at `address`. None stays on this computer."""
    if not address:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise DataError("A cluster needs Dask. Install Tiller with its 'cluster' extra.") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise DataError(f"No Dask scheduler answers at {address}. Check the address, or start one.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError as error:
            raise DataError(f"The scheduler at {address} has no workers. Start one with 'dask worker'.") from error
        joined = _workers.set(len(client.nthreads()))
        try:
            with joblib.parallel_config(backend="dask"):
                yield
        finally:
            _workers.reset(joined)
