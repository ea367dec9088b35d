"""start.py's decisions. Its installer is a stand-in, so nothing is downloaded."""

import sys
import tomllib
import venv
from contextlib import nullcontext
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import start

REAL_ROOT = Path(start.__file__).parent


class Installer:
    def __init__(self):
        self.steps, self.failure = [], None

    def uv(self, *arguments):
        self.steps.append("venv")
        self.arguments = arguments
        venv.create(start.VENV, symlinks=sys.platform != "win32")

    def install_libraries(self):
        self.steps.append("libraries")
        if self.failure:
            raise start.SetupError(self.failure)

    def install(self, *arguments):
        self.steps.append("Tiller")
        (next(start.VENV.glob("**/site-packages")) / "_tiller.pth").write_bytes(bytes(start.ROOT))


@pytest.fixture
def installer(tmp_path, monkeypatch):
    stand_in = Installer()
    root = tmp_path / "Győr wheat"
    root.mkdir()
    for name in ("requirements.txt", "pyproject.toml"):
        (root / name).write_text("first")
    monkeypatch.setattr(start, "PYTHON", root / start.PYTHON.relative_to(REAL_ROOT))
    monkeypatch.setattr(start, "VENV", root / ".venv")
    monkeypatch.setattr(start, "ROOT", root)
    monkeypatch.setattr(start, "installer", lambda: nullcontext(stand_in))
    monkeypatch.setattr(start, "check_libraries", lambda: None)
    monkeypatch.setattr("subprocess.call", lambda line: 0)
    return stand_in


def test_only_what_has_changed_is_installed_again_and_nothing_goes_to_standard_output(installer, capsys):
    assert [start.main([]), start.main([])] == [0, 0]
    (start.ROOT / "requirements.txt").write_text("second")
    assert start.main([]) == 0
    assert installer.steps == ["venv", "libraries", "Tiller", "libraries"]
    assert capsys.readouterr().out == ""


def test_the_link_to_tillers_folder_reads_the_same_in_any_code_page(installer):
    start.main([])
    link = next(start.VENV.glob("**/_tiller.pth"))
    assert (link.parent / link.read_text(encoding="cp1252")).resolve() == start.ROOT.resolve()


@pytest.mark.parametrize("fault", ["unfinished", "moved", "lost its Python", "another Python"])
def test_a_stale_venv_is_replaced(installer, monkeypatch, fault):
    start.main([])
    (start.VENV / "left over").touch()
    if fault == "unfinished":
        start.stamp("requirements.txt").unlink()
    elif fault == "moved":
        start.stamp("requirements.txt").write_bytes(b"elsewhere" + b"first")
    elif fault == "lost its Python":
        start.PYTHON.unlink()
    else:
        monkeypatch.setattr(start, "wanted_python", lambda: "3.99")
    assert start.main([]) == 0
    assert installer.steps == ["venv", "libraries", "Tiller"] * 2
    assert not (start.VENV / "left over").exists()


def test_a_stale_venv_is_not_made_anew_from_its_own_python(installer, monkeypatch, capsys):
    start.main([])
    start.stamp("requirements.txt").unlink()
    monkeypatch.setattr(sys, "prefix", str(start.VENV))
    monkeypatch.setattr(sys, "executable", str(start.PYTHON))
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        windows.setattr(start, "alone", nullcontext)
        assert start.main([]) == 1
    assert start.PYTHON.exists() and "deactivate" in capsys.readouterr().err
    if sys.platform != "win32":
        assert start.main([]) == 0
        assert not Path(installer.arguments[-2]).is_relative_to(start.VENV)


def test_a_failed_first_install_leaves_no_venv_and_a_failed_update_is_tried_again(installer, capsys):
    installer.failure = "No space left on device (os error 28)"
    assert start.main([]) == 1
    assert not start.VENV.exists()
    assert "The disk is full" in capsys.readouterr().err
    installer.failure = None
    start.main([])
    (start.ROOT / "requirements.txt").write_text("second")
    installer.failure = "Connection refused"
    assert start.main([]) == 1
    assert start.outdated(["requirements.txt", "pyproject.toml"]) == ["requirements.txt"]


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("client error (Connect)\ninvalid peer certificate: UnknownIssuer", "certificate was not accepted"),
        ("tcp connect error\nConnection refused (os error 111)", "could not be reached"),
        ("Because lightgbm>=4.6.0 has no usable wheels and you require", "not made for this system"),
        ("[WinError 5] Access is denied: '.venv\\\\Scripts\\\\python.exe'", "Close any other Tiller"),
        ("Library not loaded: @rpath/libomp.dylib", "brew install libomp"),
        ("something new", "The lines above"),
    ],
)
def test_a_failure_is_given_its_own_cause(printed, cause):
    assert cause in start.cause_of(printed)


@pytest.mark.parametrize(
    ("system", "version", "is_intel_mac", "other"),
    [
        ("win-amd64", (3, 14), False, None),
        ("win-arm64", (3, 13), False, "cpython-3.13-windows-x86_64-none"),
        ("win32", (3, 15), False, "cpython-3.14-windows-x86_64-none"),
        ("macosx-10.15-universal2", (3, 14), False, None),
        ("macosx-10.15-universal2", (3, 14), True, "3.13"),
        ("linux-x86_64", (3, 15), False, "3.14"),
    ],
)
def test_another_python_is_used_only_where_the_libraries_are_not_made_for_this(system, version, is_intel_mac, other):
    assert start.other_python(system, version, is_intel_mac) == other


@pytest.mark.parametrize(
    ("system", "machine", "has_jax"),
    [("darwin", "x86_64", False), ("win32", "ARM64", False), ("darwin", "arm64", True), ("win32", "AMD64", True)],
)
def test_jax_is_asked_for_only_where_it_is_made(system, machine, has_jax):
    declared = tomllib.loads((REAL_ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    computer = {"sys_platform": system, "platform_machine": machine}
    for lines in (declared, (REAL_ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()):
        wanted = {each.name for each in map(Requirement, lines) if not each.marker or each.marker.evaluate(computer)}
        assert {name in wanted for name in ("jax", "equinox", "optax")} == {has_jax}
