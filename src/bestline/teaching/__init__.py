"""Made-up data from a known line, for the simulator and for lessons."""
