"""The parameters of the built-in wheat model, and the cultivars that it knows by name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..errors import DataError


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str
    unit: str
    default: float
    bounds: tuple[float, float]
    """The range that a sensitivity analysis or a calibration explores unless told otherwise."""
    limits: tuple[float, float]
    """The range outside which the value makes no sense and is refused."""
    group: str
    code: str = ""
    """Its code in the calibration paper, for the eleven that the paper screens."""

    @property
    def title(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label


# fmt: off
PARAMETERS = {parameter.name: parameter for parameter in (
    Parameter("grains_per_gram_stem", "Grains per gram of stem", "1/g", 25, (12.5, 37.5), (1, 100), "grain", "G1"),
    Parameter("initial_grain_proportion", "Grain weight when filling starts, as a share of a normal grain", "",
              0.1125, (0.056, 0.169), (0, 0.5), "grain", "G2"),
    Parameter("max_grain_size", "Largest grain", "g", 0.041, (0.0205, 0.0615), (0.005, 0.1), "grain", "G3"),
    Parameter("grain_n_min", "Lowest nitrogen in a day's grain growth", "g/g",
              0.0075, (0.0073, 0.0077), (0.001, 0.03), "grain", "G4"),
    Parameter("grain_n_max_daily", "Highest nitrogen in a day's grain growth", "g/g",
              0.03, (0.015, 0.045), (0.005, 0.1), "grain", "G5"),
    Parameter("grain_n_max", "Highest grain nitrogen", "g/g", 0.03, (0.015, 0.045), (0.005, 0.1), "grain", "G6"),
    Parameter("grain_carbon", "Grain carbon", "g/g", 0.4, (0.2, 0.6), (0, 1), "grain", "G7"),
    Parameter("largest_leaf_area", "Area of the largest leaf", "mm²", 5600, (2800, 8400), (300, 20000), "leaf", "L1"),
    Parameter("rue", "Radiation use efficiency", "g/MJ", 1.24, (0.62, 1.86), (0.1, 4), "leaf", "L2"),
    Parameter("extinction_coef", "Light extinction coefficient", "", 0.5, (0.25, 0.75), (0.05, 1.5), "leaf", "L3"),
    Parameter("leaf_carbon", "Leaf carbon", "g/g", 0.4, (0.2, 0.6), (0, 1), "leaf", "L4"),
    Parameter("vernalisation_sensitivity", "Vernalisation sensitivity", "", 1.5, (0, 5), (0, 8), "phenology"),
    Parameter("photoperiod_sensitivity", "Day-length sensitivity", "", 3, (0, 5), (0, 8), "phenology"),
    Parameter("tt_juvenile", "Thermal time from emergence to floral initiation", "°Cd",
              400, (250, 600), (50, 1500), "phenology"),
    Parameter("tt_to_flowering", "Thermal time from floral initiation to flowering", "°Cd",
              555, (380, 750), (100, 1500), "phenology"),
    Parameter("tt_grain_fill", "Thermal time of grain filling", "°Cd", 545, (400, 750), (100, 1500), "phenology"),
    Parameter("phyllochron", "Thermal time between leaves", "°Cd", 95, (70, 130), (40, 250), "phenology"),
    Parameter("grain_fill_rate", "Grain filling rate", "g/day", 0.002, (0.001, 0.003), (0.0002, 0.006), "grain"),
    Parameter("transpiration_efficiency", "Transpiration efficiency coefficient", "kPa",
              0.006, (0.004, 0.008), (0.001, 0.02), "stress"),
    Parameter("frost_damage", "Share of leaves killed by a night at −15 °C", "", 0, (0, 0.3), (0, 1), "stress"),
)}
# fmt: on


def _cultivar(vernalisation: float, photoperiod: float, **others: float) -> dict[str, float]:
    return {"vernalisation_sensitivity": vernalisation, "photoperiod_sensitivity": photoperiod, **others}


# What a cultivar is taken to be when only its growth habit is known.
HABITS = {
    "spring": _cultivar(1.5, 3.0),
    "facultative": _cultivar(2.5, 3.0),
    "winter": _cultivar(4.0, 3.0),
    # The long-season wheat of mild winters and cool summers, from the stages observed in three Belgian trials.
    "late winter": _cultivar(4.0, 4.1, tt_juvenile=470, tt_to_flowering=635),
}

# Cultivars of Zheng et al. (2014), The APSIM-Wheat Module.
_NEW_ZEALAND = {"grains_per_gram_stem": 35.0, "max_grain_size": 0.047}
CULTIVARS = {
    **HABITS,
    "Hartog": _cultivar(1.5, 3.0),
    "Janz": _cultivar(1.5, 3.5),
    "Wedgetail": _cultivar(3.9, 3.9, tt_to_flowering=380),
    "Mackellar": _cultivar(3.9, 4.3, tt_to_flowering=530),
    "Claire": _cultivar(3.0, 5.0, **_NEW_ZEALAND),
    "Einstein": _cultivar(5.0, 4.0, **_NEW_ZEALAND),
}


def check_names(names: Iterable[str], known: Mapping[str, Parameter] = PARAMETERS) -> None:
    for name in names:
        if name not in known:
            raise DataError(f"There is no crop parameter '{name}'. Choose from: {', '.join(known)}.")


def check_value(parameter: Parameter, value: float) -> None:
    low, high = parameter.limits
    if not low <= value <= high:
        raise DataError(f"The crop parameter '{parameter.name}' is {value:g}. It must be from {low:g} to {high:g}.")
