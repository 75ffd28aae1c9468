"""A small simulated suite, and the installed command."""

import subprocess
import sysconfig
from pathlib import Path

import pandas as pd
import pytest

import mirtle


@pytest.fixture(scope="session")
def command(tmp_path_factory):
    """Runs the `mirtle` that the wheel installed, outside the checkout."""
    program = Path(sysconfig.get_path("scripts")) / "mirtle"
    folder = tmp_path_factory.mktemp("elsewhere")

    def run(*args, status=0):
        done = subprocess.run(
            [program, *map(str, args)], cwd=folder, capture_output=True, text=True, check=False
        )
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def suite(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    command("simulate", "--models", 60, "--items", 1400, "--observed", 0.95, "--out", folder)
    return folder


@pytest.fixture
def wide(suite):
    return pd.read_csv(suite / "responses.csv", index_col=0)


@pytest.fixture
def items(suite):
    return pd.read_csv(suite / "items.csv")


@pytest.fixture(scope="session")
def audited(suite):
    return mirtle.audit(suite / "responses.csv", items=suite / "items.csv", dims=2)
