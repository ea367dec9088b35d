import os
import subprocess
import sys

import pytest

from tiller.core.models.sequence.availability import has_networks

COMPILE = """
from tiller.core.runs.compiled_networks import keep_compiled_networks
keep_compiled_networks()
import jax
jax.jit(lambda x: x + 1)(1)
"""


@pytest.mark.skipif(not has_networks(), reason="needs JAX")
def test_jax_keeps_what_it_compiles_in_the_home_even_after_a_write_was_cut_short(tmp_path):
    (tmp_path / "compiled").mkdir()
    (tmp_path / "compiled" / "half_written-cache").touch()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("JAX_")}
    subprocess.run([sys.executable, "-c", COMPILE], env=environment | {"TILLER_HOME": str(tmp_path)}, check=True)
    assert list((tmp_path / "compiled").glob("jit_*-cache"))
