"""A laboratory's run: its standards, QCs and samples, and their calibration."""
