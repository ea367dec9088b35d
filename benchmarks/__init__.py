"""Measurements of speed, memory and accuracy. See docs/measurements.md."""
