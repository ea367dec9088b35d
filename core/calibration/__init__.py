"""Sensitivity analysis and calibration over either crop engine."""
