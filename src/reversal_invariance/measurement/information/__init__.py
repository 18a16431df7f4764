"""Entropy and time-reversal divergence, estimated from counts of k-grams."""
