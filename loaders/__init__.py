"""Files to plain records and arrays."""

from .errors import GraphDSMError, InputError

__all__ = ["GraphDSMError", "InputError"]
