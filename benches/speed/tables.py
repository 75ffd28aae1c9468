"""Results as Markdown tables, and the hardware they were measured on."""

import os
import platform
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from measure import Timing

COST = ["Time", "Runs", "Peak memory"]


@dataclass(frozen=True)
class Table:
    """One section's results."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    notes: list[str]

    def markdown(self) -> str:
        rows = [self.columns, ["---"] * len(self.columns), *self.rows]
        grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return "\n\n".join([f"### {self.title}", grid, " ".join(self.notes)])


def figure(value: float) -> str:
    """About three significant digits, never in exponent form."""
    decimals = sum(value < limit for limit in (100, 10, 0.1))
    return f"{value:,.{decimals}f}"


def cost(timing: Timing, remark: str = "") -> list[str]:
    """The cells under the COST columns."""
    bound = "over " if timing.timed_out else ""
    return [
        f"{bound}{figure(timing.seconds)} s{remark}",
        str(timing.runs),
        f"{bound}{timing.megabytes:,.0f} MB",
    ]


def ratio(timing: Timing, base: Timing) -> str:
    bound = "over " if timing.timed_out else ""
    return f"{bound}{figure(timing.seconds / base.seconds)}x"


def shape(models: int, items: int) -> str:
    return f"{models:,} x {items:,}"


def hardware() -> str:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{_processor()}, {os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()}"
    )


def _processor() -> str:
    if sys.platform == "darwin":
        command = ["sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.check_output(command, text=True).strip()
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()
