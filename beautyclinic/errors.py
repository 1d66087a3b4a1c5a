class Refused(Exception):
    """A request that cannot be carried out. The message is for the user, and names the cause."""
