"""Token ids cut into windows, in both directions: what a run reads."""
