"""Crop model: grow wheat day by day, compare scenarios, and set what the model assumes for each county."""

from pages.parts import choices, crop_model_assumptions, crop_model_growth, datasets, show

show.heading("Crop model", "Grow wheat day by day on any soil and weather, and see what a change would do.")
dataset = datasets.current()
views = {"Grow a crop": crop_model_growth.draw, "County assumptions": crop_model_assumptions.draw}
views[choices.view("crop-view", views)](dataset)
