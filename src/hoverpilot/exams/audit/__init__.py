"""Checks a reward design without training on it."""
