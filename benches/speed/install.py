"""Builds mirtle and installs the peers, once, under target/."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from measure import Failed

ROOT = Path(__file__).resolve().parents[2]


def mirtle() -> Path:
    """Build the release binary and return its path."""
    subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    command = ["cargo", "metadata", "--no-deps", "--format-version", "1"]
    metadata = json.loads(subprocess.check_output(command, cwd=ROOT))
    return Path(metadata["target_directory"]) / "release" / "mirtle"


def python(cache: Path) -> Path:
    """Return a Python that has py-irt and mirt."""
    folder = cache / "python"
    program = folder / "bin" / "python"
    install = [str(program), "-m", "pip", "install", "py-irt==0.7.0", "mirt"]
    _install(folder, [sys.executable, "-m", "venv", str(folder)], install)
    return program


def rscript(cache: Path) -> Path:
    """Return an Rscript that has mirt."""
    folder = cache / "r"
    if not folder.exists() and not shutil.which("micromamba"):
        raise Failed("R mirt is installed with micromamba: get it, or give --rscript")
    create = ["micromamba", "create", "--yes", "--prefix", str(folder)]
    _install(folder, [*create, "--override-channels", "-c", "conda-forge", "r-mirt"])
    return folder / "bin" / "Rscript"


def _install(folder: Path, *commands: list[str]) -> None:
    # The marker comes last, so that an interrupted install is started again.
    marker = folder / "installed"
    if marker.exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    for command in commands:
        subprocess.run(command, check=True, stdout=sys.stderr)
    marker.touch()
