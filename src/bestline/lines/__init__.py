"""Statistics of a line, from its sums and its rows. Everything here returns numbers, not words."""
