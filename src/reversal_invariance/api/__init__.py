"""What a notebook can use. docs/python.md is its manual."""
