"""Sequence networks over windows of years, and their transfer from one region to another."""
