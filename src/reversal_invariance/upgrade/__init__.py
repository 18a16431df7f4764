"""Takes the work of release 0.1.0, which had no store, into the store."""
