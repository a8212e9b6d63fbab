"""Fits the twin to recorded flights."""
