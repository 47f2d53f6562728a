"""A file for each method, and what they share: predictions and diagnostics."""
