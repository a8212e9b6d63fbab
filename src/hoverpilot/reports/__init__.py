"""Ranks finished runs, and draws the results."""
