"""The reversal operator T."""


def reverse(text: str) -> str:
    """T of Definition 4.1, on code points."""
    return text[::-1]
