"""The errors that input can cause."""


class StcmError(ValueError):
    """Bad input: a parameter, a model or a file. The message names the cause."""
