"""The one way in: from what users hold to batches, and from batches to the rows of a fit."""
