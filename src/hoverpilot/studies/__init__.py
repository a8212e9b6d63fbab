"""What makes a list of jobs: a sweep, an ablation, a search, a pipeline, and `Study`."""
