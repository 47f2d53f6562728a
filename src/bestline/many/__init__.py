"""Tables of many lines: one for each group, column or window."""
