"""The failures that reach a user. Each message is one plain sentence that names the cause."""


class MeditateError(Exception):
    """The job could not be done."""


class Unreadable(MeditateError):
    """One file cannot be used; the rest of the store can."""

    def __init__(self, path: str, reason: str, line: int = 1) -> None:
        super().__init__(f"{path} {reason}.")
        self.path = path
        self.reason = reason
        self.line = line


class JudgeError(MeditateError):
    """A judge could not start, or could not answer."""


class Refused(MeditateError):
    """One decision or given line cannot be written; the others can."""


class ChangedMeanwhile(MeditateError):
    """A file changed between being read and being replaced. Nothing was written."""
