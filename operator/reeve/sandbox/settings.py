"""What the sandbox needs to know of the installation."""

from dataclasses import dataclass

PYTHON_IMAGE = "reeve-python:0.1.0"


@dataclass(frozen=True)
class SandboxSettings:
    python_image: str = PYTHON_IMAGE
    # Whether pods reach the API server by an IPv6 address, which a URL puts in brackets.
    ipv6: bool = False
