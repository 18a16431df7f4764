"""Writes what users read, from what the store holds."""
