"""The one parallel map: this computer's cores, or a Dask cluster inside `with cluster(address)`."""

import sys
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import TypeVar

import joblib
from threadpoolctl import ThreadpoolController

from ..errors import DataError
from .analysis import Progress, quiet

Item = TypeVar("Item")
Answer = TypeVar("Answer")

CONNECT_SECONDS = 10
FOREST_RACE = "`sklearn.utils.parallel.delayed` should be used with"
"""How scikit-learn's warning starts when its forests, which swap the global warning filters, meet in threads."""

_workers: ContextVar[int] = ContextVar("workers", default=0)
_in_pool: ContextVar[bool] = ContextVar("in_pool", default=False)


def cluster_workers() -> int:
    """How many workers the cluster in use had when it was joined; 0 on this computer alone."""
    return _workers.get()


def parallel_map(
    function: Callable[[Item], Answer],
    items: Sequence[Item],
    progress: Progress = quiet,
    message: str = "Working",
    *,
    here: bool = False,
) -> list[Answer]:
    """`function` of each item, in order.

    Here it uses threads, which cost nothing to start and suit code that releases the interpreter lock (numba with
    `nogil`, trees, LightGBM, linear algebra). A map inside another stays in its thread, as the cores are taken.
    For a cluster, `function` must be picklable and must not rely on shared memory or on this computer's files.
    Work that is not worth sending stays `here`.
    """
    if _in_pool.get():
        return [function(item) for item in items]
    spread = _on_cluster if cluster_workers() and len(items) > 1 and not here else _in_threads
    answers: list[Answer] = []
    with closing(spread(function, items)) as coming:
        for answer in coming:
            answers.append(answer)
            progress(len(answers) / len(items), message)
    return answers


def _on_cluster(function: Callable[[Item], Answer], items: Sequence[Item]) -> Generator[Answer, None, None]:
    yield from joblib.Parallel(n_jobs=-1, return_as="generator")(joblib.delayed(function)(item) for item in items)


def _in_threads(function: Callable[[Item], Answer], items: Sequence[Item]) -> Generator[Answer, None, None]:
    with _native_pools(len(sys.modules)).limit(limits=1, user_api="blas"), _warnings_passed_on():
        if len(items) <= 1:
            yield from map(function, items)
            return
        with ThreadPoolExecutor(_cores(), initializer=_in_pool.set, initargs=(True,)) as pool:
            yield from pool.map(function, items)


@cache
def _cores() -> int:
    return joblib.cpu_count()


@lru_cache(maxsize=1)
def _native_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is done again only after an import."""
    return ThreadpoolController()


@contextmanager
def _warnings_passed_on() -> Iterator[None]:
    """Restore the warning filters, which threads may scramble, and then give each distinct warning once."""
    with warnings.catch_warnings(record=True) as heard:
        yield
    distinct = {(warning.category, str(warning.message)): warning for warning in heard}
    for (category, text), warning in distinct.items():
        if not text.startswith(FOREST_RACE):
            warnings.warn_explicit(text, category, warning.filename, warning.lineno)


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
