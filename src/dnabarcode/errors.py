"""Failures that a user can mend. The command prints their message as one line."""


class BarcodeError(Exception):
    """Bad data, or a job that cannot be done. The message names the cause and the way out."""

    exit_status = 1


class UsageError(BarcodeError):
    """Options that are unknown, out of range or at odds with each other."""

    exit_status = 2
