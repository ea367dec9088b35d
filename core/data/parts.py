"""Which of the optional parts a dataset has, in words."""

from .dataset import Dataset


def parts_of(dataset: Dataset) -> dict[str, bool]:
    """Whether the dataset has each part, by a name such as "monthly rain"."""
    only_points = dataset.shapes is None and dataset.has_places
    return {
        _kind_of_weather(dataset): dataset.any_weather is not None,
        "series": dataset.series is not None,
        "points, no boundaries" if only_points else "boundaries": dataset.has_places,
        "APSIM output": dataset.apsim is not None,
    }


def _kind_of_weather(dataset: Dataset) -> str:
    weather = dataset.any_weather
    if weather is None:
        return "daily weather"
    parts = [part for part, column in (("temperature", "tmin_c"), ("rain", "rain_mm")) if weather[column].notna().any()]
    held = parts[0] if len(parts) == 1 else "weather"
    if dataset.weather is not None:
        return f"daily {held}"
    return f"{weather['days'].median():.0f}-day {held}" if "days" in weather else f"monthly {held}"
