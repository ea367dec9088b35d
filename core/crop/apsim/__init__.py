"""Real APSIM in and out: its output files, and a driver for the user's own APSIM Next Gen."""
