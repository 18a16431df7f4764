"""What training minimises: NLL, alone or with a further term."""
