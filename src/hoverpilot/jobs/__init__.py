"""What one job does, such as collecting, training or examining, and the engine that runs a list of jobs."""
