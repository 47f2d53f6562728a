"""The local page. It translates between the browser and the library, and computes nothing."""
