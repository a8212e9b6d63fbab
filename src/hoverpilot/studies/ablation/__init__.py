"""Ablations, which measure what each part of a design is worth."""
