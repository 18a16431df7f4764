"""Scores published models. Nothing here trains."""
