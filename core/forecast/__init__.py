"""The in-season outlook and scenarios."""
