"""The opening page of the report."""
