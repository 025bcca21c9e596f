"""Installs conda-forge's micromamba in the folder that the argument names."""

import asyncio
import os
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def install_micromamba(folder: Path) -> None:
    cache = folder.with_name(f"{folder.name}-installer") / "cache"
    packages = await solve(
        ["conda-forge"],
        ["micromamba >=2,<3"],
        gateway=Gateway(cache_dir=cache),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(packages, folder, cache_dir=cache, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install_micromamba(Path(sys.argv[1])))
    # rattler's threads can crash the interpreter while it shuts down.
    os._exit(0)
