import pandas as pd
import pytest

from core.calibration.cultivars import load_cultivar


def test_sensitivity_announces_its_size_and_writes_indices(tiller, tmp_path):
    done = tiller("sensitivity", "example", "--out", tmp_path)
    assert done.code == 0 and "120 runs of 2 seasons: about" in done.err
    assert len(pd.read_csv(tmp_path / "indices.csv")) == 22


def test_calibrate_writes_the_contracts_tables_and_saves_the_cultivar(tiller, tmp_path):
    done = tiller("calibrate", "example", "--out", tmp_path, "--parameter", "rue=1:1.8", "--folds", 0, "--save", "Mine")
    parameters = pd.read_csv(tmp_path / "parameters.csv")
    assert done.code == 0 and "not been checked on other seasons" in done.out
    assert list(parameters)[:6] == ["parameter", "default", "calibrated", "lower", "upper", "r_hat"]
    assert pd.read_csv(tmp_path / "chains.csv")["rue"].between(1, 1.8).all()
    assert dict(load_cultivar("Mine").values)["rue"] == pytest.approx(parameters["calibrated"][0])
    assert set(pd.read_csv(tmp_path / "scores.csv")["variable"]) >= {"yield_kg_ha", "lai"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["sensitivity", "--method", "efast", "--samples", 40], "at least 65 samples"),
        (["sensitivity", "--parameter", "rue=2:1"], "'rue' are reversed"),
        (["calibrate", "--parameter", "rue=high"], "rue=1.1:1.6"),
        (["calibrate", "--parameter", "height"], "no crop parameter 'height'"),
        (["calibrate", "--cultivar", "Hartog"], "grew 'Hartog'"),
        (["calibrate", "--engine", "apsim"], "--template"),
    ],
)
def test_bad_options_give_one_message(tiller, tmp_path, arguments, cause):
    done = tiller(arguments[0], "example", "--out", tmp_path, *arguments[1:])
    assert done.code == 2 and cause in done.err and not list(tmp_path.iterdir())
