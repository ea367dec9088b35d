"""Choose an example or bring your own files, then look at the dataset and add what it lacks."""

import streamlit as st

from tiller.pages.parts.common import datasets, show
from tiller.pages.parts.data import complete, details, gallery, manage, upload, views

show.heading("Data", "Open an example or bring your own files, then check what Tiller has to work with.")
if not upload.is_under_way():
    gallery.gallery()
with show.problems():
    upload.draw()
if upload.is_under_way():
    st.stop()

dataset = datasets.current()
manage.title(dataset)
is_incomplete = complete.is_wanted(dataset)
if is_incomplete:
    complete.draw(dataset)
details.draw(dataset)
with show.problems():
    views.draw(dataset)
if not is_incomplete:
    complete.offer_more(dataset)
manage.attach_apsim(dataset)
show.how_to_read(
    "- **Coverage** is the share of {regions} and years that have a yield. Models cope with gaps, but one with "
    "few years gets less certain predictions.\n"
    "- The **trend** is measured within {regions}, so those that enter or leave the record do not pass for change.\n"
    "- An **outlier** lies far from its {region}'s own trend line, even after allowing for how good the year was "
    "everywhere. It may be a typing slip or a real local disaster, so it stays in the data. Check it at the source.\n"
    "- **Correlations** run from −1 to 1. *Year to year* ones have each {region}'s level and trend taken out. "
    "They use all the years and show association, not cause; how well a model predicts is tested on the Models page.",
    dataset.terms,
)
