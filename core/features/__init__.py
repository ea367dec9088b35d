"""From a Dataset and its CropRuns to a feature table; screening; the Pareto search."""
