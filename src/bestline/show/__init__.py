"""Words, tables and pictures of a line. One report and one plot serve every method."""
