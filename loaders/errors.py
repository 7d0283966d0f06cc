"""The root of graphdsm's errors."""


class GraphDSMError(Exception):
    """Something that the user can put right. The message names the cause and the cure."""


class InputError(GraphDSMError, ValueError):
    """A file or an argument cannot be used as given."""


class EncodingError(InputError):
    """A file is not in the encoding that it was read with. Its arguments are the problem and the cure."""

    def __str__(self) -> str:
        return ". ".join(self.args) + "."
