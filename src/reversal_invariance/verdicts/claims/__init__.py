"""The paper's claims, and the rule that gives each its verdict."""
