"""The one error that users are meant to see."""


class StudyError(Exception):
    """A problem the user can mend. The message names the cause and the remedy."""
