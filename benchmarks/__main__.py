"""`python -m benchmarks [NAME ...]` prints figures as Markdown tables. With no names it runs all those of speed."""

import importlib
import subprocess
import sys

SPEED = (
    "pages", "classroom", "interfaces", "evaluation", "selection", "forecast_speed", "crop_speed", "calibration",
    "crowd", "field", "transfer_speed", "reading", "report", "atlas", "released", "scale",
)  # fmt: skip


def main(names: list[str]) -> int:
    if len(names) != 1:
        # Each has a process of its own, so that none inherits another's imports, compiled code or memory.
        return max(subprocess.call([sys.executable, "-m", "benchmarks", name]) for name in names or SPEED)
    print(f"\n### {names[0]}\n\n| What | Measured | Target | Met |\n|---|---|---|---|", flush=True)
    for figure in importlib.import_module(f"benchmarks.{names[0]}").measure():
        print(figure.row(), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
