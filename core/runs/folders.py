"""Where Tiller keeps things, and how it writes them whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
import psutil

ROOT = Path(__file__).parents[2]
ASSETS = ROOT / "assets"
DRAFT = ".draft-"


def home() -> Path:
    """The folder of saved runs and datasets: `TILLER_HOME`, or the user's data folder."""
    return Path(os.environ.get("TILLER_HOME") or platformdirs.user_data_dir("tiller", appauthor=False))


@contextmanager
def _draft_beside(target: Path) -> Iterator[Path]:
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f"{DRAFT}{os.getpid()}-", dir=target.parent) as folder:
        yield Path(folder)


@contextmanager
def atomic_folder(target: Path) -> Iterator[Path]:
    """An empty folder to fill, which takes the place of `target` only if the block finishes."""
    with _draft_beside(target) as draft:
        new, old = draft / "new", draft / "old"
        new.mkdir()
        yield new
        if target.exists():
            target.rename(old)
        try:
            new.rename(target)
        except OSError:
            if old.exists() and not target.exists():
                old.rename(target)
            raise


def write_atomically(target: Path, content: bytes) -> None:
    with _draft_beside(target) as draft:
        (draft / "new").write_bytes(content)
        (draft / "new").replace(target)


def sweep_drafts(folder: Path) -> None:
    """Remove what killed processes left half-written in a folder."""
    for draft in folder.glob(f"{DRAFT}*"):
        if not psutil.pid_exists(int(draft.name.split("-")[1])):
            shutil.rmtree(draft, ignore_errors=True)


def storage_limit_bytes() -> int:
    """The room for recent runs, and again for each user's own saved work: `TILLER_STORAGE_MB`, or 2,000 MB."""
    return int(float(os.environ.get("TILLER_STORAGE_MB") or 2000) * 1e6)


def folder_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
