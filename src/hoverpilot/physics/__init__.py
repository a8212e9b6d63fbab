"""The twin, fitting it to flights, and JSBSim as an independent check on both."""
