"""The worked steps of a fit, with numbers that a student can check by hand."""
