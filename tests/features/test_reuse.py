"""Features are made once for the same inputs, and never outlive a change to them."""

from dataclasses import replace

import pytest
from pandas.testing import assert_frame_equal

from benchmarks import made_up
from tiller.core.features import simulated
from tiller.core.features.table import build_features
from tiller.core.runs import made_once


@pytest.fixture
def grown(monkeypatch):
    """One entry for each time that the crop is grown."""
    made_once.forget()
    calls, run_seasons = [], simulated.run_seasons
    monkeypatch.setattr(simulated, "run_seasons", lambda *given: calls.append(given) or run_seasons(*given))
    return calls


def test_other_yields_or_features_reuse_the_crop_runs_and_other_weather_does_not(grown):
    dataset = made_up.dataset(2, first_year=2016)
    first = build_features(dataset).rows
    build_features(dataset.with_yields(2018, 9.0), exclude=["lat"])
    assert len(grown) == 1
    dataset.weather["rain_mm"] *= 0.5
    drier = build_features(dataset).rows
    assert drier["season_rain_mm"].tolist() == pytest.approx((first["season_rain_mm"] / 2).tolist())
    build_features(replace(dataset, regions=dataset.regions.assign(clay_pct=5.0)))
    build_features(dataset, moisture=0.2)
    assert len(grown) == 4


def test_another_process_finds_them_on_disk_and_a_damaged_file_is_made_again(grown, tmp_path, monkeypatch):
    monkeypatch.setattr(made_once, "FEWEST_ROWS_ON_DISK", 1)
    dataset = made_up.dataset(2, first_year=2016)
    with made_once.kept_in(tmp_path):
        first = build_features(dataset).rows
        made_once.forget()
        assert_frame_equal(build_features(dataset).rows, first)
        assert len(grown) == 1
        for file in tmp_path.glob("*.parquet"):
            file.write_bytes(file.read_bytes()[:100] + b"spoilt" + file.read_bytes()[106:])
        made_once.forget()
        assert_frame_equal(build_features(dataset).rows, first)
