"""Set Tiller up in `.venv` beside this file, then run it. Needs only Python 3.11 or newer.

python start.py [ARGUMENTS]        the dashboard, or any `tiller` command
python start.py test [ARGUMENTS]   the tests; arguments go to pytest
"""

from __future__ import annotations  # so that an old Python gets as far as being told that it is too old

import ast
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SETUP = ROOT / ".venv-setup"
"""Holds the installer while it is needed."""
PROGRAMS = "Scripts" if os.name == "nt" else "bin"
PYTHON = VENV / PROGRAMS / ("python.exe" if os.name == "nt" else "python")
UV = "uv==0.14.0"
NEWEST_PYTHON, NEWEST_ON_INTEL_MACS = (3, 14), (3, 13)

# uv does not read pip's configuration, in which an institution names its mirror, proxy and certificates.
PIP_SETTINGS = {"index-url": "UV_DEFAULT_INDEX", "proxy": "HTTPS_PROXY", "cert": "SSL_CERT_FILE"}
NO_WHEELS = r"no usable wheels|no wheels with a matching|wheel for the current platform"
# What pip, uv and Python print, and what it means. The first that matches is the cause.
CAUSES = {
    r"no space left|not enough space|disk quota|os error (28|112)\b": "The disk is full. Tiller needs 3 GB of it.",
    r"certificate|\bssl\b|\btls\b": (
        "The download server's certificate was not accepted, which usually means that a firewall inspects your "
        "connection. Ask who runs your network for its certificate file, and name that in PIP_CERT."
    ),
    r"used by another process|os error 32\b": (
        "Another program has one of Tiller's files open. Close any other Tiller, or wait for your virus scanner."
    ),
    r"permission denied|access is denied|read-only file system": (
        "You may not write to the place named above, or a program is using it. Close any other Tiller, or move "
        "Tiller's folder to one of your own, such as Documents."
    ),
    r"too long|os error 206\b": "A path is too long for this system. Move Tiller's folder nearer the top of the disk.",
    r"dns error|name resolution|getaddrinfo|connection (refused|reset|broken)|connect error|timed out|unreachable"
    r"|proxyerror|tunnel error|network was disabled": (
        "The download server could not be reached. Check the connection, and HTTPS_PROXY if your network has a proxy."
    ),
    NO_WHEELS: "A package that Tiller needs is not made for this system and this Python. It is named above.",
    r"ensurepip": "This Python lacks its installer. On Debian or Ubuntu, run: sudo apt install python3-venv",
    r"libomp": "LightGBM needs OpenMP, which macOS lacks. Install Homebrew, then run: brew install libomp",
    r"libgomp": "LightGBM needs OpenMP. On Debian or Ubuntu, run: sudo apt install libgomp1",
    r"dll load failed|could not find module": (
        "Windows lacks a library. Install Microsoft's Visual C++ Redistributable for x64."
    ),
}


class SetupError(Exception):
    """A step failed. Its text is all that the step printed."""


def say(words: str) -> None:
    """On standard error, so that a command's own output can be sent to a file."""
    print(words, file=sys.stderr, flush=True)


def cause_of(printed: str) -> str:
    for pattern, cause in CAUSES.items():
        if re.search(pattern, printed, re.IGNORECASE):
            return cause
    return "The lines above give the reason."


def other_python(system: str, version: tuple[int, int], is_intel_mac: bool) -> str | None:
    """The Python for uv to find or fetch, where Tiller's libraries are not made for the one that runs this script.

    `system` is as `sysconfig.get_platform` gives it. Windows on ARM runs the x64 build by emulation.
    """
    newest = NEWEST_ON_INTEL_MACS if is_intel_mac else NEWEST_PYTHON
    major, minor = min(version, newest)
    if system in ("win-arm64", "win32"):
        return f"cpython-{major}.{minor}-windows-x86_64-none"
    return f"{major}.{minor}" if version > newest else None


def wanted_python() -> str | None:
    is_intel_mac = sys.platform == "darwin" and os.uname().machine == "x86_64"
    return other_python(sysconfig.get_platform(), sys.version_info[:2], is_intel_mac)


def is_in_venv() -> bool:
    """Whether this script is run by the Python of `.venv`, as it is while that is activated."""
    return Path(sys.prefix).resolve() == VENV.resolve()


def lasting_python() -> str:
    """The Python that runs this script or, since `.venv` may be replaced, the one that `.venv` was made from."""
    if is_in_venv():
        return os.path.realpath(getattr(sys, "_base_executable", sys.executable))
    return sys.executable


def run(*line: str | Path, environment: dict[str, str] | None = None) -> None:
    """Run a step, and pass on what it prints apart from its list of packages."""
    printed = []
    with subprocess.Popen(
        line, cwd=ROOT, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as step:
        for raw in step.stdout or ():
            words = raw.decode(errors="replace").rstrip()
            if words and not words.startswith((" + ", " - ", " ~ ")):
                printed.append(words)
                say(f"  {words}")
    if step.returncode:
        raise SetupError("\n".join(printed))


class Installer:
    """uv, which installs in seconds what takes pip minutes."""

    def __init__(self, python_with_pip: str | Path) -> None:
        self._pip = [python_with_pip, "-m", "pip", "--disable-pip-version-check"]
        self._environment = {"UV_SYSTEM_CERTS": "1", "UV_HTTP_TIMEOUT": "180", **self._pips_settings(), **os.environ}

    def _pips_settings(self) -> dict[str, str]:
        listed = subprocess.run([*self._pip, "config", "list"], capture_output=True, text=True, errors="replace").stdout
        settings = {}
        for section in ("global", "install", ":env:"):  # each outranks those before it
            for name, value in re.findall(rf"^{section}\.([\w-]+)=(.+)$", listed, re.MULTILINE):
                if name in PIP_SETTINGS:
                    settings[PIP_SETTINGS[name]] = ast.literal_eval(value)
        return settings

    def fetch(self) -> None:
        run(*self._pip, "install", "--quiet", "--no-user", "--only-binary", ":all:", "--target", SETUP / "uv", UV)

    def uv(self, *arguments: str | Path) -> None:
        run(SETUP / "uv" / "bin" / "uv", *arguments, environment=self._environment)

    def install(self, *arguments: str | Path) -> None:
        """Python compiles a module at its first use. Only where it may not keep the result is all compiled now."""
        compiling = ["--compile-bytecode"] if sys.flags.dont_write_bytecode else []
        self.uv("pip", "install", "--python", PYTHON, *compiling, *arguments)

    def install_libraries(self) -> None:
        """The pinned versions or, where one is not made for a system as old as this, the nearest that are."""
        try:
            self.install("--only-binary", ":all:", "-r", "requirements.txt")
        except SetupError as error:
            if not re.search(NO_WHEELS, str(error)):
                raise
            say("Looking for versions that are made for this system.")
            fitted = Path(shutil.copy(ROOT / "requirements.txt", SETUP)).relative_to(ROOT)
            options = ("--quiet", "--python", PYTHON, "--only-binary", ":all:")
            self.uv("pip", "compile", "pyproject.toml", *options, "--output-file", fitted)
            self.install("--only-binary", ":all:", "-r", fitted)


@contextmanager
def installer() -> Iterator[Installer]:
    say("Fetching the installer.")
    shutil.rmtree(SETUP, ignore_errors=True)
    try:
        python: str | Path = sys.executable
        if find_spec("pip") is None:
            run(sys.executable, "-m", "venv", SETUP)
            python = SETUP / PROGRAMS / PYTHON.name
        tool = Installer(python)
        tool.fetch()
        yield tool
    finally:
        shutil.rmtree(SETUP, ignore_errors=True)


@contextmanager
def alone() -> Iterator[None]:
    """A second double click waits for the first. The system frees the lock when its holder ends, however it does."""
    with (ROOT / ".venv-lock").open("a") as lock:
        if not _locked(lock.fileno()):
            say("Waiting for another window, which is setting Tiller up.")
            while not _locked(lock.fileno()):
                time.sleep(1)
        yield


def _locked(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def stamp(listing: str) -> Path:
    """Once what a file lists is installed, this holds Tiller's folder and that file's content."""
    return VENV / f"installed-{listing}"


def stamped(listing: str) -> bytes:
    return bytes(ROOT) + (ROOT / listing).read_bytes()


def is_usable() -> bool:
    """Whether `.venv` was once finished in this folder, and its Python still runs and is the one wanted."""
    finished = stamp("requirements.txt")
    if not finished.is_file() or not finished.read_bytes().startswith(bytes(ROOT)):
        return False
    try:
        asked = subprocess.run([PYTHON, "-I", "-S", "-V"], capture_output=True, text=True, errors="replace")
    except OSError:
        return False
    version = wanted_python() or "{}.{}".format(*sys.version_info)
    found = re.match(r"Python (3\.\d+)", asked.stdout)
    return found is not None and found[1] in version.split("-")


def outdated(listings: list[str]) -> list[str]:
    if not is_usable():
        return listings
    return [name for name in listings if not stamp(name).is_file() or stamp(name).read_bytes() != stamped(name)]


def set_up(listings: list[str]) -> None:
    """Install what these files list. A new `.venv` that is not finished is removed."""
    is_new = not is_usable()
    if is_new and is_in_venv() and sys.platform == "win32":
        say("The active .venv must be replaced, and Windows cannot delete a running Python. Run: deactivate")
        raise SetupError
    try:
        with installer() as tool:
            if is_new:
                make_venv(tool)
            if "requirements.txt" in listings:
                say("Installing the libraries. The first time, this downloads about 400 MB.")
                tool.install_libraries()
            if "pyproject.toml" in listings:
                say("Installing Tiller.")
                tool.install("--quiet", "--no-deps", "--editable", ".")
                link_relatively()
            if "requirements-test.txt" in listings:
                say("Installing the test tools.")
                tool.install("-r", "requirements-test.txt")
        say("Checking that the libraries load.")
        check_libraries()
    except BaseException:
        if is_new:
            shutil.rmtree(VENV, ignore_errors=True)
        raise
    for name in listings:
        stamp(name).write_bytes(stamped(name))


def make_venv(tool: Installer) -> None:
    python = wanted_python() or lasting_python()
    if VENV.exists():
        say("Replacing .venv, which is unfinished, has been moved, or belongs to another Python.")
        stamp("requirements.txt").unlink(missing_ok=True)
        shutil.rmtree(VENV)
    if wanted_python():
        say(f"Some libraries are not made for this Python on this computer. Using Python {wanted_python()} instead.")
    tool.uv("venv", "--quiet", "--seed", "--no-project", "--python", python, VENV)


def link_relatively() -> None:
    """Python before 3.13 reads its link to this folder in Windows' code page, which garbles a name such as Győr."""
    site = "Lib/site-packages" if os.name == "nt" else "lib/python*/site-packages"
    for link in VENV.glob(f"{site}/*tiller.pth"):
        relative = os.path.relpath(ROOT, link.parent)
        link.unlink()  # it may be a hard link into uv's cache
        link.write_text(relative, encoding="ascii")


def check_libraries() -> None:
    """Those that need a library of the system's fail here, with its name, and not in the middle of someone's work."""
    run(PYTHON, "-P", "-c", "import lightgbm, numba, tiller.core")


def main(arguments: list[str]) -> int:
    is_test = arguments[:1] == ["test"]
    listings = ["requirements.txt", "pyproject.toml"]
    if is_test:
        listings.append("requirements-test.txt")
    try:
        if outdated(listings):
            with alone():
                if still_outdated := outdated(listings):
                    set_up(still_outdated)
    except (SetupError, OSError) as error:
        if isinstance(error, OSError):
            say(f"  {error}")
        say(f"\nTiller could not be set up. {cause_of(str(error))}\nThen run this again.")
        return 1
    if is_test:
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", "--dist", "loadgroup", *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-P", "-m", "tiller.core.cli", *arguments])


if __name__ == "__main__":
    try:
        if sys.version_info < (3, 11):  # noqa: UP036
            say("Tiller needs Python 3.11 or newer.")
            code = 1
        else:
            code = main(sys.argv[1:])
        if code and os.name == "nt" and len(sys.argv) == 1 and sys.stdin.isatty():
            input("Press Enter to close.")  # after a double click, the window would vanish with its message
        sys.exit(code)
    except KeyboardInterrupt:
        sys.exit(130)
