"""The bundle's program. Worker pools start it again as if it were Python, so it plays that too."""

import multiprocessing
import os
import runpy
import sys

from alcurio_gui.cli import main

if __name__ == "__main__":
    # loky has no frozen mode of its own. scikit-learn runs a second copy of it, inside joblib.
    match sys.argv[1:]:
        case ["-m", module, *_] if module.endswith("loky.backend.popen_loky_posix"):
            del sys.argv[1:3]
            runpy.run_module(module, run_name="__main__")
        case ["--multiprocessing-fork", pipe] if pipe.isdigit():
            from loky.backend import popen_loky_win32

            popen_loky_win32.main(int(pipe), os.getppid())
        case [*_, "-c", code] if "loky.backend.resource_tracker import main" in code:
            exec(code)
        case _:
            multiprocessing.freeze_support()
            sys.exit(main())
