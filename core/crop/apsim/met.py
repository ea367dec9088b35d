"""Weather as the `.met` file that APSIM reads."""

import pandas as pd

COLUMNS = {"radn": "radiation_mj_m2", "maxt": "tmax_c", "mint": "tmin_c", "rain": "rain_mm"}


def met_file(site: pd.Series, weather: pd.DataFrame, co2_ppm: float) -> bytes:
    days = pd.DataFrame({"year": weather["date"].dt.year, "day": weather["date"].dt.day_of_year})
    rows = days.assign(**{name: weather[column] for name, column in COLUMNS.items()})
    lines = [
        "[weather.met.weather]",
        f"latitude = {site['latitude']:g} (DECIMAL DEGREES)",
        f"tav = {site['tav']:g} (oC)",
        f"amp = {site['amp']:g} (oC)",
        f"co2 = {co2_ppm:g} (ppm)",
        " ".join(rows.columns),
        "() () (MJ/m^2) (oC) (oC) (mm)",
        rows.to_csv(sep=" ", header=False, index=False, float_format="%.3f", lineterminator="\n"),
    ]
    return "\n".join(lines).encode()
