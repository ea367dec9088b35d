"""The atlas: regions find their own polygons and points, by code or by name."""
