"""Numerical checks of the paper's formal claims."""
