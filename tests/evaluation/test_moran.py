import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely
from pytest import approx

from tiller.core.data.dataset import Dataset
from tiller.core.diagnostics import neighbours
from tiller.core.diagnostics.autocorrelation import morans_i
from tiller.core.errors import DataError
from tiller.core.evaluation.moran import ALL_YEARS, NO_CLUSTER, MoranSettings, moran, moran_finding
from tiller.core.evaluation.result import Evaluation


@pytest.fixture(scope="module")
def columbus(shared):
    folder = shared / "reference" / "columbus"
    pairs = pd.read_csv(folder / "neighbours.csv")
    weights = pd.crosstab(pairs["POLYID"], pairs["neighbour"]).to_numpy(dtype=float)
    return pd.read_csv(folder / "columbus.csv"), weights, json.loads((folder / "expected.json").read_text())


def test_columbus_crime_matches_anselin(columbus):
    table, weights, expected = columbus
    found, crime = morans_i(table["CRIME"].to_numpy(), weights), expected["CRIME"]
    assert (found.statistic, found.expected) == approx((crime["I"], crime["expectation"]))
    assert found.variance == approx(crime["variance_randomisation"])
    assert found.z == approx(crime["z_randomisation"], abs=1e-4)
    assert found.local.mean() == approx(crime["I"])


def test_columbus_residuals_match_anselin(columbus):
    table, weights, expected = columbus
    design = np.column_stack([np.ones(len(table)), table[["INC", "HOVAL"]]])
    residuals = table["CRIME"].to_numpy() - design @ np.linalg.lstsq(design, table["CRIME"])[0]
    assert morans_i(residuals, weights).statistic == approx(expected["ols_CRIME_on_INC_HOVAL"]["residual_I"])


def test_local_p_values_match_exact_enumeration():
    """With one neighbour, the lag is one of the other n − 1 values with equal chance."""
    values = np.array([0.0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10])
    weights = np.roll(np.eye(11), 1, axis=1)
    found = morans_i(values, weights, permutations=20_000)
    others = [np.delete(values, i) for i in range(11)]
    exact = [
        2 * min((rest >= lag).mean(), (rest <= lag).mean()) for rest, lag in zip(others, weights @ values, strict=True)
    ]
    assert found.local_p == approx(np.minimum(exact, 1), abs=0.025)


def test_checkerboard_is_fully_dispersed():
    row, column = np.divmod(np.arange(16), 4)
    rook = (abs(row - row[:, None]) + abs(column - column[:, None]) == 1).astype(float)
    assert morans_i((row + column) % 2 * 1.0, rook).statistic == approx(-1)


def test_a_missing_value_is_refused():
    with pytest.raises(DataError, match="all present"):
        morans_i(np.array([1, 2, np.nan, 4, 5]), 1 - np.eye(5))


def test_distance_from_paris_to_berlin():
    distances = neighbours.distances_km(np.array([48.8566, 52.52]), np.array([2.3522, 13.405]))
    assert distances[0, 1] == approx(878, abs=2)


class Errors(Evaluation):
    """The part of an Evaluation that Moran's I reads."""

    recommended = ("ml", "auto")

    def __init__(self, residuals):
        vars(self)["rows"] = residuals.assign(observed=residuals["residual"], predicted=0.0)
        vars(self)["metrics"] = pd.DataFrame([self.recommended], columns=["family", "model"])

    def of(self, family, model):
        return self.rows


def grid(residual, side=8):
    """Square counties, and one far out at sea."""
    x, y = (np.append(axis, 40) for axis in np.divmod(np.arange(side**2), side))
    codes = [f"r{n}" for n in range(len(x))]
    rows = pd.DataFrame({"region": codes, "year": 2020, "residual": residual(x, y)})
    regions = pd.DataFrame({"region": codes, "name": codes, "lat": y + 0.5, "lon": x + 0.5})
    polygons = pd.Series(shapely.box(x, y, x + 1, y + 1), index=codes)
    return Dataset(name="Grid", yields=rows.assign(yield_t_ha=4.0), regions=regions, shapes=polygons), Errors(rows)


@pytest.mark.parametrize("weights", ["distance", "contiguity", "nearest"])
def test_a_gradient_is_found_with_every_kind_of_neighbour(weights):
    result = moran(grid(lambda x, y: np.minimum(x, 7.0)), MoranSettings(weights=weights, cutoff_km=250))
    assert result.period("2020")["p"] < 0.001
    assert "err alike" in moran_finding(result)
    clusters = result.of(ALL_YEARS).set_index("region")["cluster"]
    assert (clusters["r3"], clusters["r60"]) == ("Over-predicted cluster", "Under-predicted cluster")


def test_islands_and_regions_with_no_place_are_left_out_and_reported():
    dataset, errors = grid(lambda x, y: x * 1.0)
    result = moran((replace(dataset, shapes=dataset.shapes.drop("r0")), errors), MoranSettings(weights="contiguity"))
    assert result.period("2020")[["n", "left_out"]].tolist() == [63, 2]
    clusters = result.of("2020").set_index("region")["cluster"]
    assert (clusters["r64"], clusters["r0"]) == ("Island: no neighbour", "No place given")


def test_noise_gives_no_clusters_once_corrected():
    result = moran(grid(lambda x, y: np.random.default_rng(1).normal(size=len(x))), MoranSettings(weights="nearest"))
    local = result.of("2020")
    assert (local["p"] < 0.05).any()
    assert set(local["cluster"]) == {NO_CLUSTER}


def test_a_dataset_with_no_places_gets_a_note():
    dataset, errors = grid(lambda x, y: x * 1.0)
    nowhere = replace(dataset, shapes=None, regions=dataset.regions.assign(lat=np.nan, lon=np.nan))
    assert "needs boundaries" in moran_finding(moran((nowhere, errors)))
