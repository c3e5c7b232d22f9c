"""A PulseAudio server of our own, whose one speaker can be recorded."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

RATE = 16_000


@contextmanager
def running(command, is_ready, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            while not is_ready():
                assert process.poll() is None, f"{command[0]} did not start"
                time.sleep(0.02)
            yield
        finally:
            process.terminate()


@contextmanager
def null_sink():
    """Gives the value for PULSE_SERVER."""
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        socket = Path(folder, "socket")
        modules = (
            f"module-null-sink sink_name=t norewinds=1 format=float32le rate={RATE} channels=1",
            f"module-native-protocol-unix socket={socket} auth-anonymous=1",
        )
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={m}" for m in modules)]
        homes = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), folder)
        with running(command, socket.exists, env=os.environ | homes):
            yield f"unix:{socket}"


def parec(server):
    """The command that writes what is played, as float32."""
    form = ["--format=float32le", f"--rate={RATE}", "--channels=1", "--latency-msec=5"]
    return ["parec", f"--server={server}", "--device=t.monitor", *form]


@contextmanager
def recording(server, path):
    with path.open("wb") as file, running(parec(server), lambda: path.stat().st_size, stdout=file):
        yield path
