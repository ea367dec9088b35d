"""`python -m benchmarks [NAME ...]` prints each benchmark's figures as a Markdown table."""

import importlib
import sys

for name in sys.argv[1:]:
    print(f"\n### {name}\n\n| What | Measured | Target | Met |\n|---|---|---|---|", flush=True)
    for figure in importlib.import_module(f"benchmarks.{name}").measure():
        print(figure.row(), flush=True)
