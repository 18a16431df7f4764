"""Training a fair pair of models."""
