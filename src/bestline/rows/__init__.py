"""The one way in: turn what users hold into paired, checked batches of numbers."""
