"""The page over HTTP, for this computer alone."""
