"""The sizes and the type of a printed figure."""

from typing import Literal

Format = Literal["svg", "pdf", "png"]
FORMATS: tuple[Format, ...] = ("svg", "pdf", "png")

ONE_COLUMN_MM, TWO_COLUMNS_MM = 90, 190
COLUMN_WIDTHS_MM = {1: ONE_COLUMN_MM, 2: TWO_COLUMNS_MM}
DPI = 300
MM_PER_INCH = 25.4
PX_PER_MM = 5
"""Figures are laid out in pixels. At this scale their 13-pixel labels print at 7.4 points."""

FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif"
INK, RULE, GRID = "#1a1a1a", "#777777", "#e4e4e4"
SIMULATED_NOTE = "Simulated data"
