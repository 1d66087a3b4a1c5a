class DataError(Exception):
    """The data cannot be used. The message is for the user, and names the cause."""
