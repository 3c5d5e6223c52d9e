"""Starting the app, from a checkout or from an installed wheel. The app runs as a program of its own."""

import os
import socket
import subprocess
import sys
from pathlib import Path

from hockey_core.errors import HockeyError
from hockey_core.live.environment import SCHEDULER, check_environment

_BESIDE = Path(__file__).resolve().parents[2]


def app_folder() -> Path:
    """Where `app.py`, `lessons/` and `.streamlit/` are."""
    for folder in (_BESIDE / "hockey_lab_app", _BESIDE):
        if (folder / "app.py").is_file():
            return folder
    raise HockeyError("The app's pages are missing from this installation. Install the package again.")


def app_command(classroom: bool, port: int | None, open_browser: bool) -> list[str]:
    options = {"server.address": "0.0.0.0" if classroom else "localhost"}
    if port is not None:
        options["server.port"] = str(port)
    if classroom or not open_browser:
        options["server.headless"] = "true"
    if classroom:
        # To greet, Streamlit would ask a service on the internet for this machine's public address.
        options["logger.hideWelcomeMessage"] = "true"
    flags = [f"--{name}={value}" for name, value in options.items()]
    return [sys.executable, "-m", "streamlit", "run", str(app_folder() / "app.py"), *flags]


def open_app(classroom: bool, port: int | None, open_browser: bool, scheduler: str | None = None) -> int:
    if scheduler:
        os.environ[SCHEDULER] = scheduler
    check_environment()
    if classroom:
        port = port or 8501
        print(
            f"Serving a class at http://{socket.gethostname()}:{port}. Anyone on this network can open it.", flush=True
        )
    command = app_command(classroom, port, open_browser)
    if os.name == "posix":
        os.execv(sys.executable, command)  # So that stopping this process stops the server.
    return subprocess.call(command)


def print_answer_key() -> int:
    # Its output is held back, so that Ctrl-C shows none of its traceback.
    made = subprocess.run([sys.executable, "-m", "lessons.answer_key"], cwd=app_folder(), capture_output=True)
    sys.stdout.buffer.write(made.stdout)
    sys.stderr.buffer.write(made.stderr)
    return made.returncode
