"""What a config asks for and where its results go. Imports nothing heavy."""
