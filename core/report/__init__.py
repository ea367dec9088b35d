"""A study as one folder: its report, figures, tables, methods, data and settings, from which it can be replayed."""
