"""Sources whose entropy rate and time-reversal divergence are known."""
