"""The command `reversal-invariance`."""
