"""The tasks on which the paper's open hypotheses are tested."""
