"""The errors that a user can cause."""


class VsegError(Exception):
    """A failure that the user can mend. Its one-line message names the file and the cause."""


class DamagedInputError(VsegError):
    """The input broke off part-way. The frames before the damage have been delivered."""


class FailedFilesError(VsegError):
    """Some of many recordings could not be read. The results of the others have been delivered."""


class DamageWarning(UserWarning):
    """A stretch of a video is damaged. It was patched up, and the reading went on."""


class CountWarning(UserWarning):
    """Fewer objects than `count` were found in the frames that it names."""


class LiveWarning(UserWarning):
    """A live source has a gap, or frames of it were dropped."""
