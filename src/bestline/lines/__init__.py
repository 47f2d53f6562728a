"""A file for each method, and what they share: predictions, diagnostics and calibration."""
