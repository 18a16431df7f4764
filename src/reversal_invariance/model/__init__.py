"""The transformer, its position schemes and the paper's parameter maps."""
