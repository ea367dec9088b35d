"""The wheel, unpacked as an installer would, and used from another folder."""

import json
import os
import re
import subprocess
import sys
import zipfile

import pytest

from tiller.core.cli.practice import practice_files
from tiller.core.cli.shared import write
from tiller.core.runs.folders import ROOT

pytestmark = pytest.mark.xdist_group("installed")

HEAVY = {"sklearn", "scipy", "lightgbm", "xgboost", "shap", "numba", "jax", "geopandas", "pymoo", "optuna", "SALib"}
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


@pytest.fixture(scope="module")
def environment(site):
    return {**os.environ, "PYTHONPATH": str(site), "PYTHONUTF8": "1"}


@pytest.fixture
def python(environment, tmp_path):
    """Runs code in a new process."""

    def run(code):
        done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    return run


@pytest.fixture(scope="module")
def lasting_python(environment):
    """Runs code in a folder. One process serves every call, as a new one would spend seconds on imports."""
    line = [sys.executable, "-P", ROOT / "tests" / "script_runner.py"]
    with subprocess.Popen(line, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def run(code, folder):
            print(json.dumps([str(folder), code]), file=process.stdin, flush=True)
            printed, failure = json.loads(process.stdout.readline())
            assert not failure, failure
            return printed

        yield run


def test_the_wheel_claims_one_import_name_and_holds_the_dashboard(site):
    assert [path.name for path in site.iterdir() if path.suffix != ".dist-info"] == ["tiller"]
    for needed in ("app.py", ".streamlit/config.toml", "pages/overview.py", "assets/loess/NOTICE"):
        assert (site / "tiller" / needed).is_file()


def test_help_lists_every_command_and_imports_nothing_heavy(python):
    printed = python(
        "import sys; from importlib.metadata import entry_points; sys.argv = ['tiller', '--help']\n"
        "try: entry_points(group='console_scripts')['tiller'].load()()\n"
        "except SystemExit: print('MODULES', *sys.modules)"
    )
    text, modules = printed.split("MODULES")
    commands = set(re.findall(r"^  ([a-z][a-z-]+)  ", text, re.MULTILINE))
    documented = set(re.findall(r"`tiller ([a-z][a-z-]+)", (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")))
    assert commands == documented and "evaluate" in commands
    assert not (HEAVY | {"pandas", "streamlit"}) & set(modules.split())


def test_pages_import_nothing_heavy_and_nothing_under_a_second_name(python, site):
    imports = {
        line
        for page in [site / "tiller" / "app.py", *(site / "tiller" / "pages").glob("*.py")]
        for line in re.findall(r"^(?:from \S+ import \([^)]*\)|(?:from|import) .*)", page.read_text("utf-8"), re.M)
    }
    code = "\n".join([f"import sys; sys.path.insert(0, {str(site / 'tiller')!r})", *imports, "print(*sys.modules)"])
    assert not (HEAVY | {"core", "pages"}) & set(python(code).split())


@pytest.mark.parametrize("page", [page for page in MANUAL if blocks(page, "python")], ids=lambda page: page.name)
def test_the_manuals_python_runs(lasting_python, page, tmp_path):
    code = "\n".join(blocks(page, "python"))
    if '"examples/' in code:
        write(tmp_path / "examples", practice_files())
    assert lasting_python(code, tmp_path).strip()
