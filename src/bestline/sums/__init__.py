"""Sums of numbers and the closed form. Nothing here knows of files, names or missing marks."""
