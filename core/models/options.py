"""How training rows are made ready for the learners."""

from typing import Literal

from ..runs.analysis import Options


class Preparation(Options):
    departures: bool = True
    """Learn the departure from the trend line, from each feature's departure from its region's normal. Without it the
    learners see raw values, as in the papers, and trees cannot follow a trend past their last year."""
    imputation: Literal["region", "mean", "median", "mode"] = "region"
    """What stands in for a missing value: the region's own mean, or a statistic of all training rows."""
    scaling: Literal["standard", "minmax"] = "standard"
    outliers: Literal["keep", "clip", "drop"] = "keep"
    """What to do with training yields far from the trend line. Test rows are always kept."""
