"""Hindcasts, intervals, residual diagnostics and explanations."""
