"""The one error that users are meant to read."""


class InputError(ValueError):
    """A problem with the file or the settings: says what is wrong, then what to do."""
