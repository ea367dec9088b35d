"""The shape of an analysis, saved runs, background jobs and the one parallel map."""
