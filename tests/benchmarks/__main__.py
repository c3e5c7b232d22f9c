"""Print the timings: python -m tests.benchmarks [MODULE] [PART ...]

Without a screen, run it under xvfb-run. Each module has a process of its own.
"""

import importlib
import subprocess
import sys

MODULES = ("window", "million", "items", "engine", "files", "opening", "sizes")

if __name__ == "__main__":
    if sys.argv[1:]:
        module = importlib.import_module(f"tests.benchmarks.{sys.argv[1]}")
        for row in module.rows([getattr(module, name) for name in sys.argv[2:]] or module.PARTS):
            print(row, flush=True)
    else:
        print("| What | Target | Measured | Met |\n|---|---|---|---|", flush=True)
        for name in MODULES:
            subprocess.run([sys.executable, "-m", "tests.benchmarks", name], check=True)
