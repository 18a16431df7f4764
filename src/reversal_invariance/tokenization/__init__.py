"""Paired tokenizers, the bijection between them, and paired windows of tokens."""
