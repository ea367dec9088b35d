"""Tiller's analyses. Nothing here imports Streamlit."""
