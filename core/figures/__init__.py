"""From results to Plotly figures, folium maps and the briefing."""
