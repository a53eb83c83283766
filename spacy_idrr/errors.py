"""The error for bad input, which commands show without a traceback."""


class InputError(ValueError):
    """Something that the user supplied cannot be used. The message says what, where and what to do."""
