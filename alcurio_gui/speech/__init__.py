"""From recordings to features."""

import ctypes
import os
import sys

# ONNX Runtime reads this when it is imported, here or in a worker, and would otherwise phone home.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# On Python 3.11, PyAV 19.2 gives away references to None and makes up for that by adding 2**61 to
# its count. Python still aborted with "deallocating None", so the lower 32 bits get room too.
if sys.version_info < (3, 12):
    for _constant in (None, True, False):
        ctypes.c_ssize_t.from_address(id(_constant)).value += 3 << 30
