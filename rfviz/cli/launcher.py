"""Start the dashboard, from a checkout or from an installed wheel."""

from pathlib import Path

from streamlit.web import cli

import rfviz


def launch(flags: list[str]) -> int:
    """Streamlit reads the config beside the script, whatever the working directory."""
    package = Path(rfviz.__file__).parent
    folder = package / "_app" if (package / "_app").is_dir() else package.parent
    return cli.main(["run", str(folder / "app.py"), *flags], prog_name="rfviz")
