"""From recordings to features."""

import os

# ONNX Runtime reads this when it is imported, here or in a worker, and would otherwise phone home.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
