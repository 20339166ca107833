"""A `Book`, and what is made of it: notebooks, a student's copy, slides and a site."""


class PublishError(Exception):
    """What stops a command, in words that say how to go on. It is printed with no traceback."""
