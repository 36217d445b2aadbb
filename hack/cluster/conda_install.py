"""Install conda-forge packages with no conda client: conda_install.py HOME FOLDER SPEC..."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(home: Path, folder: Path, specs: list[str]) -> None:
    gateway = rattler.Gateway(cache_dir=home / "downloads" / "index")
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, gateway=gateway, virtual_packages=machine)
    await rattler.install(records, folder, cache_dir=home / "downloads", show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3:]))
    # One of rattler's threads may still hold on to Python, and would abort the process during a normal exit.
    os._exit(0)
