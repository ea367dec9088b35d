"""Merging further files into a dataset: new rows are added, given values replace old ones, and blanks erase nothing."""
