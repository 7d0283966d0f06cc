"""The root of graphdsm's errors."""


class GraphDSMError(Exception):
    """Something that the user can put right. The message names the cause and the cure."""


class InputError(GraphDSMError, ValueError):
    """A file or an argument cannot be used as given."""
