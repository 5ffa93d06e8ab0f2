"""Start the dashboard, from a checkout or from an installed wheel."""

import threading
import time
from pathlib import Path

from streamlit import config, runtime
from streamlit.web import cli
from streamlit.web.server.server_util import get_url

import rfviz.analysis.stages
from rfviz.core import compiled


def launch(flags: list[str]) -> int:
    """Streamlit reads the config beside the script, whatever the working directory."""
    package = Path(rfviz.__file__).parent
    folder = package / "_app" if (package / "_app").is_dir() else package.parent
    threading.Thread(target=_once_started, daemon=True).start()
    return cli.main(["run", str(folder / "app.py"), *flags], prog_name="rfviz")


def _once_started() -> None:
    """The setting that hides Streamlit's advertisement also hides its word on the address."""
    while not runtime.exists() or runtime.get_instance().state is runtime.RuntimeState.INITIAL:
        time.sleep(0.1)  # a port that is taken is known to be only once the server has started
    address = get_url(config.get_option("server.address"))
    print(f"rfviz is at {address}. Press Ctrl+C to stop it.\n", end="", flush=True)
    compiled.prepare()
