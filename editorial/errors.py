class Refused(Exception):
    """A verb will not do this. The message says why, in words for the person who asked."""


class StaleDigest(Refused):
    """The words have changed since the editor saw them."""


class Overtaken(Refused):
    """The words are the same, but something was decided or befell them since the editor's page."""
