"""What a user may set about the crop in a dataset's regions."""

from datetime import date, datetime, timedelta
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field

from ..runs.analysis import Options
from .parameters import CULTIVARS, PARAMETERS, check_names, check_value
from .soils import MONTHS

MONTH_DAYS = [f"{date(2001, 1, 1) + timedelta(day):%m-%d}" for day in range(365)]
CALENDAR = {"cultivar", "sowing", "harvest", "latitude", "sowing_shift_days"}
"""The settings that place the season of the weather features, whichever crop model runs."""


def _known_cultivar(name: str) -> str:
    spelling = {known.lower(): known for known in CULTIVARS}
    if name.lower() not in spelling:
        raise ValueError(f"there is no cultivar '{name}'. Choose from: {', '.join(CULTIVARS)}.")
    return spelling[name.lower()]


def _month_and_day(text: str) -> str:
    try:
        return f"{datetime.strptime(f'2001-{text.strip()}', '%Y-%m-%d'):%m-%d}"
    except ValueError:
        raise ValueError(f"'{text}' is not a month and day. Write 15 October as 10-15.") from None


def _usable_parameters(pairs: tuple[tuple[str, float], ...]) -> tuple[tuple[str, float], ...]:
    check_names(dict(pairs))
    for name, value in pairs:
        check_value(PARAMETERS[name], value)
    return pairs


CultivarName = Annotated[str, AfterValidator(_known_cultivar)]
MonthDay = Annotated[str, AfterValidator(_month_and_day)]
ParameterValues = Annotated[tuple[tuple[str, float], ...], AfterValidator(_usable_parameters)]


def day_and_month(month_and_day: str) -> str:
    """Words for a `MonthDay`: 10-15 is 15 Oct."""
    month, day = month_and_day.split("-")
    return f"{int(day)} {MONTHS[int(month) - 1]}"


class Assumptions(Options):
    """How the crop is grown in a region. Whatever is left as None comes from the dataset or is derived from it."""

    cultivar: CultivarName | None = None
    sowing: MonthDay | None = None
    harvest: MonthDay | None = None
    """It bounds the season of the weather features. A simulated crop ripens in its own time."""
    sowing_rain_mm: float | None = Field(default=None, ge=0, le=200)
    """Above zero, sowing waits up to a month for this much rain in a week."""
    plants_m2: float | None = Field(default=None, ge=5, le=1000)
    nitrogen_kg_ha: float | None = Field(default=None, ge=0, le=1000)
    irrigated_share: float | None = Field(default=None, ge=0, le=1)
    awc_mm_m: float | None = Field(default=None, ge=10, le=450)
    soil_depth_mm: float | None = Field(default=None, ge=200, le=3000)
    clay_pct: float | None = Field(default=None, ge=0, le=100)
    organic_carbon_g_kg: float | None = Field(default=None, ge=0, le=600)
    ph: float | None = Field(default=None, ge=2, le=11)
    initial_water_share: float | None = Field(default=None, ge=0, le=1)
    co2_ppm: float | None = Field(default=None, ge=200, le=1500)
    """Left as None, it is each year's own."""
    latitude: float | None = Field(default=None, ge=-90, le=90)

    @classmethod
    def limits(cls, name: str) -> tuple[float, float]:
        lowest, highest = cls.model_fields[name].metadata
        return float(lowest.ge), float(highest.le)

    def given(self) -> dict[str, float | str]:
        return self.model_dump(exclude_none=True)


class CropSettings(Options):
    """Which crop engine a dataset's analyses use, and what the built-in model assumes."""

    engine: Literal["auto", "apsim", "builtin"] = "auto"
    """`apsim` is the dataset's stored output. `auto` takes it where there is some, unless something below is set."""
    assumptions: Assumptions = Assumptions()
    """For all regions."""
    regions: tuple[tuple[str, Assumptions], ...] = ()
    """For single regions. These win over `assumptions`."""
    parameters: ParameterValues = ()
    """Crop parameters that replace the cultivar's in every region."""
    calibration: str = ""
    """The name of the calibrated cultivar that `parameters` came from, if they did."""
    calibration_years: tuple[int, ...] = ()
    """The harvest years whose regional yields that calibration saw."""
    sowing_shift_days: int = Field(default=0, ge=-90, le=90)
    nitrogen_factor: float = Field(default=1, ge=0, le=5)

    def assuming(self, region: str | None = None, **values: float | str | None) -> Self:
        """A copy with some assumptions set for one region, or for all."""
        if region is None:
            return self.changed(assumptions=self.assumptions.changed(**values))
        regions = dict(self.regions)
        regions[region] = regions.get(region, Assumptions()).changed(**values)
        return self.changed(regions=tuple((code, own) for code, own in sorted(regions.items()) if own.given()))

    def without_dates(self) -> Self:
        """A copy with no sowing or harvest date set anywhere."""
        plain = self
        for region in (None, *dict(self.regions)):
            plain = plain.assuming(region, sowing=None, harvest=None)
        return plain

    def calendar_only(self) -> Self:
        """A copy without what only a crop model that is run can follow: soil, management, CO₂ and parameters."""
        unset = dict.fromkeys(Assumptions.model_fields.keys() - CALENDAR)
        plain = self.changed(parameters=(), nitrogen_factor=1)
        for region in (None, *dict(self.regions)):
            plain = plain.assuming(region, **unset)
        return plain

    def names_set(self) -> set[str]:
        """The assumptions that are set for any region, and the adjustments that are not at their defaults."""
        adjustments = {"parameters", "sowing_shift_days", "nitrogen_factor"}
        names = set(self.model_dump(include=adjustments, exclude_defaults=True))
        for own in (self.assumptions, *dict(self.regions).values()):
            names.update(own.given())
        return names

    def chosen_for(self, region: str) -> dict[str, float | str]:
        """The assumptions that are set for a region, itself or with all the others."""
        return self.assumptions.given() | dict(self.regions).get(region, Assumptions()).given()

    @property
    def is_customised(self) -> bool:
        """Whether anything is set that only the built-in model can follow."""
        if self.changed(assumptions=Assumptions(), regions=()) != CropSettings(engine=self.engine):
            return True
        chosen = [self.assumptions, *dict(self.regions).values()]
        return any(own.given().keys() - {"harvest"} for own in chosen)
