"""Set up and open the app, with nothing but Python 3.11 or later.

python scripts/start.py [OPTIONS]             open the app; --classroom serves a class, and --help lists more
python scripts/start.py notebooks [FOLDER]    open your copies of the notebooks in JupyterLab
python scripts/start.py test [OPTIONS]        run the quick tests, or with --all every test; other options go to pytest
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = {"test": ("test", "dask", "pettingzoo", "notebooks"), "notebooks": ("notebooks",), "grade": ("notebooks",)}


def install(*extras: str) -> None:
    """Does nothing, and so needs no network, when these very requirements are in place."""
    import tomllib

    optional = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]
    wanted = (ROOT / "requirements.txt").read_text(encoding="utf-8").split()
    wanted += [requirement for extra in extras for requirement in optional[extra]]
    record = VENV / "installed.txt"
    if not (PYTHON.exists() and record.exists()):
        print(f"Making {VENV} ...", flush=True)
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        record.write_text("")
    installed = record.read_text().split()
    if not set(wanted) <= set(installed):
        print("Installing packages. This takes a minute or two, once ...", flush=True)
        subprocess.run([str(PYTHON), "-m", "pip", "install", "--quiet", *wanted], check=True)
        record.write_text("\n".join(sorted({*installed, *wanted})))


def extras_for(arguments: list[str]) -> tuple[str, ...]:
    extras = EXTRAS.get(arguments[0], ()) if arguments else ()
    if any(argument.startswith("--scheduler") for argument in arguments):
        return (*extras, "dask")
    return extras


def pytest_arguments(own: list[str]) -> list[str]:
    """Of an option that is given twice pytest takes the later, so the user's own come last."""
    defaults = ["-n", "auto", "--dist", "worksteal"]
    if "--all" not in own:
        defaults += ["-m", "not slow"]
    return defaults + [argument for argument in own if argument != "--all"]


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is what an older Python would run)
        sys.exit(f"This needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    testing = arguments[:1] == ["test"]
    try:
        install(*extras_for(arguments))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Setting up failed: {error}\nCheck the network, and that Python's venv module is installed.")
    module = ["pytest", *pytest_arguments(arguments[1:])] if testing else ["hockey_core", *arguments]
    command = [str(PYTHON), "-m", *module]
    os.environ["PYTHONPATH"] = str(ROOT)
    if testing:  # Other commands stay where they are, so that file names mean what was typed.
        os.chdir(ROOT)
    if os.name == "posix":
        os.execv(PYTHON, command)
    try:
        return subprocess.call(command)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
