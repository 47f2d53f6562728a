"""Numba loops. Importing one loads Numba, so only large inputs do."""
