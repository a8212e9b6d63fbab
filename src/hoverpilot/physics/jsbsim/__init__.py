"""JSBSim, as physics that share nothing with the twin."""
