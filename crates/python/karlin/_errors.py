"""What goes wrong, in the classes of the command's exit codes."""


class KarlinError(Exception):
    """The base of karlin's errors. The message names the file or flag, and the cause."""


class InputError(KarlinError, ValueError):
    """A sequence, a flag or another input is at fault."""


class DatabaseError(KarlinError):
    """A database is missing or damaged."""


class OutputError(KarlinError, OSError):
    """A file cannot be written."""


class KarlinWarning(UserWarning):
    """Input was left out, or a filter was narrower than asked."""
