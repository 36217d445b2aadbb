"""This module fetches a stored environment, and makes its packages and commands available to the worker."""

import os
import site
import sys
from collections.abc import Mapping
from functools import cache

from reeve_worker.errors import FileError
from reeve_worker.values import DIRECTORY_KEY

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
ROUTE = "environments"
# With this reason, the operator has the environment built again.
MISSING = "EnvironmentMissing"


def default_folder() -> str:
    return os.path.join(os.environ.get("REEVE_FILES_FOLDER", "/reeve-files"), "environment")


@cache
def unpack_own() -> str:
    """Download the environment that the operator has named for this pod, once, and return its folder."""
    unpack(os.environ["REEVE_ENVIRONMENT"], os.environ["REEVE_ENVIRONMENT_PYTHON"], default_folder())
    return default_folder()


def unpack(digest: str, python: str, folder: str) -> None:
    """Download the environment into the folder, which must not exist. `python` is the version it was built for."""
    from reeve_worker.files.service import FileService

    if python != PYTHON:
        raise FileError(f"the packages were installed for Python {python}, and this image has {PYTHON}", MISSING)
    service = FileService.from_environment()
    try:
        service.fetch({DIRECTORY_KEY: digest, "name": "the Python environment"}, folder, f"{ROUTE}/{digest}")
    except FileError as error:
        raise (FileError(str(error), MISSING) if error.reason == "FileMissing" else error) from None
    finally:
        service.close()


def activate(folder: str) -> None:
    """Put the folder's packages on the path of this process and its children, and their commands on PATH."""
    # As in a virtual environment, they come after the standard library and before the image's own packages.
    position = next((at for at, entry in enumerate(sys.path) if entry.endswith("-packages")), len(sys.path))
    sys.path.insert(position, folder)
    site.addsitedir(folder)
    os.environ.update(search_paths(folder, os.environ))


def search_paths(folder: str, variables: Mapping[str, str]) -> dict[str, str]:
    """Return PYTHONPATH and PATH for a process that has these variables and is to find the folder's packages."""
    entries = {"PYTHONPATH": folder, "PATH": os.path.join(folder, "bin")}
    return {name: os.pathsep.join(filter(None, (entry, variables.get(name)))) for name, entry in entries.items()}
