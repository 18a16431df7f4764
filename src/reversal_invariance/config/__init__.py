"""Reads a config, lays it over the defaults, and checks it."""
