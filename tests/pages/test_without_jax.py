"""On Intel Macs and Windows on ARM, JAX is not installed."""

import sys

import pytest

from tests.panels import panel
from tiller.core.data.store import save_dataset

WHY = "It is not made for Intel Macs or for Windows on ARM."


@pytest.fixture(autouse=True)
def no_jax(monkeypatch):
    monkeypatch.setitem(sys.modules, "equinox", None)


def test_commands_say_why_a_network_is_off_and_run_the_other_models(tiller, tmp_path):
    save_dataset(panel(), tmp_path / "panel")
    evaluated = tiller("evaluate", tmp_path / "panel", "--models", "ridge,lstm", "--out", tmp_path / "out")
    assert evaluated.code == 0
    assert WHY in evaluated.out + evaluated.err
    transferred = tiller("transfer", tmp_path / "panel", "--region", "any", "--out", tmp_path / "out")
    assert transferred.code == 2
    assert WHY in transferred.err


def test_the_transfer_page_says_why_and_offers_no_run(dashboard):
    page = dashboard().open("transfer")
    assert WHY in page.text()
    assert not page.buttons("networks") and not page.errors()
