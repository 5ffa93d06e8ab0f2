"""The one error that users are meant to read."""


class InputError(ValueError):
    """A problem with the file or the settings: says what is wrong, then what to do."""


class EncodingError(InputError):
    """The file's text can be read only once its encoding has been chosen."""


class UnmatchedError(InputError):
    """New rows wait until important columns have been matched, or marked as absent."""


class TooLargeError(InputError):
    """A result would pass the limit of its kind of file."""
