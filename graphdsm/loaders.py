"""In a checkout, stands for the top-level folder that the wheel installs here."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from loaders import *  # noqa: F403
else:
    from loaders import __all__, __dir__, __getattr__  # noqa: F401
