"""Where the table is in lines of text, and which of the lines are its data."""
