import os
from pathlib import Path

import pytest

from tiller.core.crop.apsim.check import check_driver
from tiller.core.crop.apsim.engine import apsim_engine
from tiller.core.crop.apsim.program import find_program
from tiller.core.crop.apsim.settings import PATHS
from tiller.core.crop.apsim.variables import COUNTERPARTS
from tiller.core.data.files import File


@pytest.fixture
def check(tiller, template_path):
    return lambda program: tiller("check-apsim", "--template", template_path, "--apsim-program", program)


def test_there_is_a_line_for_the_season_each_variable_and_each_path(check, models):
    done = check(models())
    named = [line.split()[2] for line in done.out.splitlines() if line.startswith("ok")]
    assert done.code == 0 and named == ["season", "fertiliser", "cultivar", *COUNTERPARTS, *PATHS]
    assert "3,000 kg/ha" in done.out and "MaximumNConc.FixedValue is 0.0463" in done.out


def test_what_a_release_has_moved_fails_alone(check, models):
    done = check(models(lacks="[Wheat].Leaf.Fn", ignores=PATHS["rue"].path))
    failed = [line.split()[2] for line in done.out.splitlines() if line.startswith("FAILED")]
    assert done.code == 1 and failed == ["nitrogen_factor", "rue"]
    assert "Invalid report variable" in done.out


@pytest.mark.integration
@pytest.mark.skipif("APSIM_MODELS" not in os.environ, reason="needs a licensed APSIM, named by APSIM_MODELS")
def test_the_driver_works_on_real_apsim():
    """The template is APSIM_TEMPLATE, or else the wheat example of that installation."""
    example = find_program().parents[1] / "Examples" / "Wheat.apsimx"
    lines = check_driver(apsim_engine(File.at(Path(os.environ.get("APSIM_TEMPLATE", example)))))
    assert [line for line in lines if not line.passed] == []
