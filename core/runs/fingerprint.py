"""Short digests that say whether data, settings or code are the same as before."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

# The libraries whose version can change a result.
LIBRARIES = (
    "numpy", "pandas", "scipy", "scikit-learn", "lightgbm", "xgboost", "xgboost-cpu", "numba",
    "pymoo", "optuna", "shap", "salib", "jax", "equinox", "optax",
)  # fmt: skip
SOURCE_SUFFIXES = (".py", ".html", ".jinja", ".js")
LONG_TABLE_ROWS = 1_000_000


@dataclass(frozen=True, eq=False)
class Fingerprinted:
    """A frozen bundle of tables that works out its digest once. Its tables must not be changed in place."""

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the fields, apart from those declared with `compare=False`."""
        return fingerprint([getattr(self, field.name) for field in fields(self) if field.compare])


def fingerprint(value: object) -> str:
    """A digest of tables, arrays, settings and plain values, the same in every process."""
    return digest_of(chunks(value))


def digest_of(pieces: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in pieces:
        digest.update(len(chunk).to_bytes(8, "little"))
        digest.update(chunk)
    return digest.hexdigest()[:20]


def chunks(value: object) -> Iterator[bytes]:
    if isinstance(value, Fingerprinted):
        yield value.fingerprint.encode()
    elif isinstance(value, BaseModel):
        yield value.model_dump_json().encode()
    elif isinstance(value, pd.DataFrame) and len(value) > LONG_TABLE_ROWS:
        yield from _long_table_chunks(value)
    elif isinstance(value, pd.DataFrame | pd.Series):
        yield repr(list(value.columns) if isinstance(value, pd.DataFrame) else value.name).encode()
        yield pd.util.hash_pandas_object(value).to_numpy().tobytes()
    elif isinstance(value, np.ndarray):
        yield f"{value.shape}{value.dtype}".encode()
        yield pd.util.hash_array(value.ravel()).tobytes()
    elif isinstance(value, bytes):
        yield value
    elif hasattr(value, "wkb"):
        yield value.wkb
    elif is_dataclass(value):
        yield from chunks([getattr(value, field.name) for field in fields(value)])
    elif isinstance(value, Mapping):
        yield from chunks(sorted(value.items()))
    elif isinstance(value, list | tuple):
        yield f"[{len(value)}".encode()
        for item in value:
            yield from chunks(item)
    else:
        yield repr(value).encode()


def _long_table_chunks(table: pd.DataFrame) -> Iterator[bytes]:
    """Its columns' own bytes, a slice at a time, which is quicker than pandas' hash and needs no copy of the table."""
    for name, column in table.items():
        yield f"{name}{column.dtype}".encode()
        if isinstance(column.dtype, np.dtype) and column.dtype != object:
            values = column.to_numpy()
        else:
            labels = column.astype("category")
            yield from chunks(labels.cat.categories.to_series())
            values = labels.cat.codes.to_numpy()
        for first in range(0, len(values), LONG_TABLE_ROWS):
            yield values[first : first + LONG_TABLE_ROWS].tobytes()


@cache
def library_versions() -> dict[str, str]:
    return {name: found.version for name in LIBRARIES for found in metadata.distributions(name=name)}


@cache
def code_fingerprint() -> str:
    """Changes when the source of `core`, or a library that results depend on, changes."""
    sources = sorted(path for path in Path(__file__).parents[1].rglob("*") if path.suffix in SOURCE_SUFFIXES)
    return fingerprint([[path.read_bytes() for path in sources], library_versions()])
