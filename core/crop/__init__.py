"""From Seasons to CropRuns, by the built-in wheat model or by real APSIM."""
