"""The command `reversal-invariance`, and what a running study shows."""
