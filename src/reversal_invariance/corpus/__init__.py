"""Documents: reading, splitting and reversing them."""
