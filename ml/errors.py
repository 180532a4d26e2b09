class InputError(Exception):
    """Something that the user can put right. The message names the place and the cause."""
