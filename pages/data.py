"""Choose an example or bring your own files, then look at the dataset and add what it lacks."""

import streamlit as st

from pages.parts import data_examples, data_import, data_manage, data_views, datasets, show

show.heading("Data", "Open an example or bring your own files, then check what Tiller has to work with.")
if not data_import.is_under_way():
    data_examples.gallery()
with show.problems():
    data_import.draw()
if data_import.is_under_way():
    st.stop()

dataset = datasets.current()
data_manage.title(dataset)
if dataset.any_weather is None:
    data_manage.get_weather(dataset)
with show.problems():
    data_views.draw(dataset)
if dataset.any_weather is not None:
    data_manage.get_weather(dataset)
data_manage.attach_apsim(dataset)
show.how_to_read(
    "- **Coverage** is the share of counties and years that have a yield. Models cope with gaps, but a county with "
    "few years gets less certain predictions.\n"
    "- The **trend** is measured within counties, so counties that enter or leave the record do not pass for change.\n"
    "- An **outlier** lies far from its county's own trend line, even after allowing for how good the year was "
    "everywhere. It may be a typing slip or a real local disaster, so it stays in the data. Check it at the source.\n"
    "- **Correlations** run from −1 to 1. *Year to year* ones have each county's level and trend taken out first. "
    "They use all the years and show association, not cause; how well a model predicts is tested on the Models page."
)
