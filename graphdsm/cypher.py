"""In a checkout, stands for the top-level folder that the wheel installs here."""

from cypher import *  # noqa: F403
