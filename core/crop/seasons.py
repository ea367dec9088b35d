"""What a crop engine simulates: seasons, each with a site, a soil, a cultivar and its management."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import pandas as pd

from ..data.contents import no_ledger
from ..errors import DataError
from ..runs.fingerprint import Fingerprinted
from .parameters import CULTIVARS, HABITS, PARAMETERS

TABLES = ("seasons", "sites", "weather", "soils", "soil_layers", "events", "cultivars", "observed")
# The column by which each table is joined to `seasons`.
LINKS = {
    "sites": "site",
    "weather": "site",
    "soils": "soil",
    "soil_layers": "soil",
    "events": "season",
    "observed": "season",
}
EVENTS = ("irrigation", "nitrate", "ammonium", "urea")


def _empty(**dtypes: str) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in dtypes.items()})


def no_events() -> pd.DataFrame:
    return _empty(season="str", date="datetime64[s]", event="str", amount="float", depth_mm="float")


def no_cultivars() -> pd.DataFrame:
    return _empty(cultivar="str", habit="str")


def no_observations() -> pd.DataFrame:
    return _empty(season="str", date="datetime64[s]", variable="str", value="float")


@dataclass(frozen=True, eq=False, kw_only=True)
class Seasons(Fingerprinted):
    """Checked tables under the public contract's column names. Keys are text and dates are datetimes."""

    name: str
    seasons: pd.DataFrame
    """`season`, `site`, `soil`, `start`, `end`, `sowing_date`, `plants_m2`, `sowing_depth_mm`, `row_spacing_mm`.
    Optional: `cultivar`, any crop parameter, `co2_ppm`, `irrigated_share`, `seed_life_days`, a rain rule
    (`sowing_rain_mm`, `sowing_rain_days`, `sowing_window_days`, `must_sow`), and labels such as `experiment`.
    After `usual_maturity`, a crop that is unripe when its season ends is reaped as it stands."""
    sites: pd.DataFrame
    """`site`, `latitude`, `tav`, `amp`, `co2_ppm`."""
    weather: pd.DataFrame
    """`site`, `date`, `tmin_c`, `tmax_c`, `rain_mm`, `radiation_mj_m2`. A season stops at the first missing day."""
    soils: pd.DataFrame
    soil_layers: pd.DataFrame
    """Each soil's layers from the top down."""
    events: pd.DataFrame = field(default_factory=no_events)
    """`season`, `date`, `event` (one of `EVENTS`), `amount` (mm or kg N/ha), `depth_mm`."""
    cultivars: pd.DataFrame = field(default_factory=no_cultivars)
    """`cultivar`, `habit` and any crop parameter."""
    observed: pd.DataFrame = field(default_factory=no_observations)
    """`season`, `date` (missing for a final value), `variable`, `value`."""
    calibrated: bool = False
    """Whether the crop parameters come from a calibration."""
    caveat: str = ""
    """What the label of any result must add, such as that wheat stands in for barley."""
    notes: tuple[str, ...] = ()
    """What was assumed, converted or filled."""
    ledger: pd.DataFrame = field(default_factory=no_ledger, compare=False)
    """What became of each column and row of the files."""

    def __len__(self) -> int:
        return len(self.seasons)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in TABLES}

    def select(self, names: Iterable[str]) -> Self:
        """The named seasons in the order given, with only the rows of other tables that they use."""
        wanted = list(dict.fromkeys(names))
        positions = pd.Index(self.seasons["season"]).get_indexer(pd.Index(wanted))
        if (positions < 0).any():
            raise DataError(f"{self.name} has no season '{wanted[positions.argmin()]}'.")
        chosen = self.seasons.iloc[positions].reset_index(drop=True)
        used = {}
        for name, key in LINKS.items():
            table = getattr(self, name)
            used[name] = table[table[key].isin(chosen[key].unique())].reset_index(drop=True)
        return replace(self, seasons=chosen, **used)

    def with_columns(self, **values: object) -> Self:
        """A copy with columns of the `seasons` table set, such as a crop parameter or `co2_ppm`."""
        return replace(self, seasons=self.seasons.assign(**values))

    def lengthened(self, days: int) -> Self:
        """A copy whose seasons end later, so that a slower crop can still ripen if the weather goes on."""
        return self.with_columns(end=self.seasons["end"] + pd.Timedelta(days=days))

    def with_climate(self, warming_c: float = 0.0, rain_factor: float = 1.0) -> Self:
        """A copy in which every day is warmer by `warming_c` and its rain is multiplied by `rain_factor`."""
        weather = self.weather.assign(
            tmin_c=self.weather["tmin_c"] + warming_c,
            tmax_c=self.weather["tmax_c"] + warming_c,
            rain_mm=self.weather["rain_mm"] * rain_factor,
        )
        return replace(self, weather=weather, sites=self.sites.assign(tav=self.sites["tav"] + warming_c))

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """Each season's own crop parameters, or else its cultivar's. NaN leaves the engine's default."""
        own = self.seasons.reindex(columns=list(PARAMETERS)).astype(float)
        if "cultivar" not in self.seasons:
            return own
        known = pd.DataFrame.from_dict(self._cultivar_parameters(), orient="index", dtype=float)
        return own.fillna(known.reindex(index=self.seasons["cultivar"], columns=own.columns).set_axis(own.index))

    def _cultivar_parameters(self) -> dict[str, Mapping[str, float]]:
        """A listed cultivar takes its own columns first, then its habit, then what is known under its name."""
        known: dict[str, Mapping[str, float]] = dict(CULTIVARS)
        for row in self.cultivars.to_dict("records"):
            given = {name: row[name] for name in PARAMETERS if pd.notna(row.get(name))}
            usual = HABITS.get(row.get("habit")) or CULTIVARS.get(row["cultivar"], {})
            known[row["cultivar"]] = usual | given
        return known
