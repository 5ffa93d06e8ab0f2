"""Set up and open the dashboard, or run the tests. Needs nothing but Python 3.11 or newer.

python start.py [Streamlit flags]
python start.py test [pytest flags]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def environment(name: str, target: str) -> Path:
    """The Python of a virtual environment, installed again only when the dependencies change."""
    folder = ROOT / name
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / "installed-from"
    wanted = b"".join((ROOT / file).read_bytes() for file in ("requirements.txt", "pyproject.toml"))
    if not (python.exists() and stamp.exists() and stamp.read_bytes() == wanted):
        print(f"Installing into {name}. This takes a few minutes, once.", flush=True)
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        if subprocess.call([python, "-m", "pip", "install", "--quiet", "-e", target], cwd=ROOT):
            sys.exit("The packages could not be installed; pip's message above says why.")
        stamp.write_bytes(wanted)
    return python


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        python = environment(".venv-test", ".[test]")
        shared = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]
        return subprocess.call([python, "-m", "pytest", *shared, *arguments[1:]], cwd=ROOT)
    return subprocess.call([environment(".venv", "."), "-m", "rfviz", *arguments])


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("rfviz needs Python 3.11 or newer.")
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
