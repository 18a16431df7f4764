"""The model families, position schemes and the paper's parameter maps."""
