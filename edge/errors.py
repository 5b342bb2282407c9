"""The error that is the user's to mend. Any other ValueError that gets out is a fault of ours."""


class InputError(ValueError):
    """An argument, a setting or a file is wrong, and the message says how."""
