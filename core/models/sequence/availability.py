"""Whether the networks can run here. They need JAX, which is not made for every computer."""

from importlib.util import find_spec

from ...errors import DataError

LIBRARIES = ("jax", "equinox", "optax")
WITHOUT_JAX = (
    "The sequence networks are off, because they need JAX, which is not installed. It is not made for Intel Macs or "
    "for Windows on ARM. Every other model works without it."
)


def has_networks() -> bool:
    """Nothing is imported to find out."""
    return all(find_spec(library) is not None for library in LIBRARIES)


def check_networks() -> None:
    if not has_networks():
        raise DataError(WITHOUT_JAX)
