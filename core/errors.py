"""Errors whose message is written for the user."""

import logging
from pathlib import Path

from pydantic import ValidationError


class DataError(ValueError):
    """Input that cannot be used. The message says where, what was found and what to do."""


def user_message(error: BaseException) -> str | None:
    """What to tell the user about an error that they can fix, or None when the fault is Tiller's."""
    if isinstance(error, DataError):
        return str(error)
    if isinstance(error, ValidationError):
        problem = error.errors()[0]
        setting = " ".join(str(part) for part in problem["loc"]).replace("_", " ")
        reason = problem["msg"].removeprefix("Value error, ")
        return f"The setting '{setting}' cannot be used: {reason}" if setting else reason
    if isinstance(error, OSError) and error.strerror:
        return _file_message(error.strerror, error.filename)
    if isinstance(error, MemoryError):
        return "This computer ran out of memory. Try fewer models, or a smaller dataset."
    return None


def _file_message(cause: str, file: object) -> str:
    place = f" ({file})" if file else ""
    return f"A file could not be read or written: {cause}{place}."


def reported(error: BaseException) -> str:
    """What a page says about any error. The server's paths and Tiller's faults go to the log, not to the visitor."""
    if isinstance(error, OSError) and error.strerror and error.filename:
        logging.warning(user_message(error))
        return _file_message(error.strerror, Path(str(error.filename)).name)
    if (message := user_message(error)) is not None:
        return message
    logging.error("Unexpected fault", exc_info=error)
    return (
        f"Tiller met a fault of its own ({type(error).__name__}). Your data and saved runs are unharmed. "
        "The details are in the terminal that runs Tiller."
    )
