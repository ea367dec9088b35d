"""Splits, metrics and the year bootstrap."""
