"""What is said beside a scenario: how the crop is grown now, and where its response comes from."""

import pandas as pd

from ..crop.derive import regional_assumptions, yearly_assumptions
from ..crop.lookup import read_off
from ..crop.regional import CO2_PPM
from ..data.dataset import Dataset
from ..text import signed, some
from .calendar import before_harvest, known_then
from .outlook import Forecast
from .scenarios import WEATHER, Change, Scenarios, within


def as_now(dataset: Dataset, result: Forecast) -> dict[str, str]:
    """How the forecast's crop is grown, in words, by the name of the `Change` that would alter it."""
    crop = result.settings.features.crop
    known = before_harvest(known_then(dataset, result.year, result.as_of), result.year)
    rows = yearly_assumptions(known, crop, regional_assumptions(known, crop))
    rows = rows[rows["year"] == result.year]
    in_the_air_ppm = read_off(CO2_PPM, result.year)

    def span(values: pd.Series, form: str) -> str:
        return " to ".join(dict.fromkeys(form.format(end) for end in (values.min(), values.max())))

    irrigated = rows["irrigated_share"]
    return {
        "sowing_shift_days": span(rows["sowing_date"], "{0.day} {0:%b}"),
        "co2_ppm": span(rows["co2_ppm"].astype(float).fillna(float(in_the_air_ppm)), "{:.0f}"),
        "nitrogen_kg_ha": span(rows["nitrogen_kg_ha"], "{:.0f}"),
        "irrigation": f"{span(irrigated, '{:.0%}')} irrigated" if irrigated.any() else "rainfed",
        "cultivar": crop.calibration or some(rows["cultivar"].value_counts().index, 2),
    }


def beyond_training(result: Scenarios, case: int = 1) -> str:
    """Which of a change's response is the crop model's alone, or where a change stops without one; or nothing."""
    change = result.cases[case]
    (coolest, warmest), (driest, wettest) = result.trained.values()
    limits = [f"{signed(coolest, '.1f')} to {signed(warmest, '.1f')} °C"] if warmest > coolest else []
    if wettest > driest:
        limits.append(f"{signed(driest, '.0f')} to {signed(wettest, '.0f')}% rain")
    training_range = f"the training range ({', '.join(limits)})"
    if not result.has_crop_model:
        at_edge = any(value and value in result.trained[name] for name, value in change if name in WEATHER)
        return f"With no crop model, a change goes no further than {training_range}." if at_edge else ""

    sentences = []
    if change.model_dump(include=WEATHER) != within(change, result.trained).model_dump(include=WEATHER):
        sentences.append(
            f"This climate lies outside {training_range}. Beyond it, the response comes from the crop model alone."
        )
    if change.management != Change():
        sentences.append("The response to CO₂ and management comes from the crop model, not from past yields.")
    return " ".join(sentences)


def engine_label(result: Scenarios) -> str:
    if not result.has_crop_model:
        return "Learnt from past yields, with no crop model"
    if result.calibration and not any(change.cultivar for change in result.cases):
        return f"Built-in crop model, calibrated (“{result.calibration}”)"
    return "Built-in crop model, not calibrated"
