"""Many lines at once: one for each group, column or window."""
