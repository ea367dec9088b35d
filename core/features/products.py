"""Products of two features, through which a simple model can see weather and soil acting together."""

from collections.abc import Sequence

from ..errors import DataError
from .catalogue import Columns, Feature, Group

# The six of the feature-selection paper (its table 1). Each factor is the first of its names that the data has.
DEGREE_DAYS = ("season_degree_days", "gddgs", "gdd")
PUBLISHED_PRODUCTS = (
    (DEGREE_DAYS, ("ec_ms_m", "ec_ds_m", "ec")),
    (("season_aridity_index", "ai"), ("clay_pct", "clay")),
    (("season_tmin_c", "tmings"), ("n_total_g_kg", "n")),
    (DEGREE_DAYS, ("sar",)),
    (("season_rain_mm", "prec", "rain_mm"), ("organic_carbon_g_kg", "oc")),
    (("season_tmean_c", "tmean"), ("ph_h2o", "ph")),
)


def product_name(first: str, second: str) -> str:
    return f"{first}*{second}"


def product_features(columns: Columns, pairs: Sequence[tuple[str, str]], *, published: bool) -> Columns:
    """The product of each pair of names, and the published products whose factors are there."""
    features = {feature.name: feature for feature in columns}
    if unknown := [name for pair in pairs for name in pair if name not in features]:
        raise DataError(f"A product names '{unknown[0]}', which is not a column of this dataset. Remove that product.")
    factors = [(features[first], features[second]) for first, second in pairs]
    if published:
        lowered = {name.lower(): feature for name, feature in features.items()}
        for names in PUBLISHED_PRODUCTS:
            first, second = (next((lowered[name] for name in side if name in lowered), None) for side in names)
            if first and second:
                factors.append((first, second))
    return {_product(first, second): columns[first] * columns[second] for first, second in factors}


def _product(first: Feature, second: Feature) -> Feature:
    """A product with a simulator's output belongs to the crop model, and one with a withheld factor is withheld."""
    group: Group = "crop" if "crop" in (first.group, second.group) else "product"
    label = f"{first.label} × {second.label}"
    names = (first.name, second.name)
    return Feature(product_name(*names), label, "", group, first.withheld or second.withheld, names)
