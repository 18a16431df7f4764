"""Keeps each stage's output, filed under what decides it."""
