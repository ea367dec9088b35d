"""A lesson: the teacher's desk, the projector's screen or a student's, as the address says."""

import streamlit as st

from tiller.pages.parts.lesson import desk, screen, sitting

if sitting.CODE in st.query_params:
    screen.draw(sitting.of_student(st.query_params[sitting.CODE]))
elif sitting.STEP in st.query_params:
    screen.draw(sitting.of_teacher())
else:
    desk.draw()
