"""What a study tells its reader: the report, and the lines that end a run."""
