"""What every layer uses: checked settings, safe files, limits and the layout of a run's folder."""
