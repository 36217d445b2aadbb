"""These are the programs behind `run.llm`, `run.http` and `run.mcp`. A plain Python worker never imports them.

Start with `http` or `llm`. Both send their requests through `transport`. `mcp` uses the official MCP SDK.
"""

import importlib
import sys
from functools import cache
from types import ModuleType


@cache
def load(kind: str) -> ModuleType:
    """Import the module that makes a call of this kind."""
    # The image keeps these off PYTHONPATH, where they would hide the versions that a user's own worker installs.
    sys.path.insert(0, "/opt/reeve/libraries")
    return importlib.import_module(f"{__name__}.{kind}")
