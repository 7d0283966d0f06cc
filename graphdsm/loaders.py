"""In a checkout, stands for the top-level folder that the wheel installs here."""

from loaders import *  # noqa: F403
