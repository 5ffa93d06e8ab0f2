import ast
import re
import tomllib

import pytest

from rfviz.table.reading import MAX_BYTES
from tests.support import ROOT

# A module may import only from its own layer and those before it.
LAYERS = [
    {"errors", "text", "progress", "parallel", "compiled", "eigen", "significance"},
    {"data", "settings"},
    {"arguments", "distributed", "fields"},
    {"forest"},
    {"impute"},
    {"cluster"},
    {"checks", "maps", "monitoring"},
    {"explain"},
    {"assigning"},
    {"pipeline"},
    {"estimators", "figures", "project"},
    {"report"},
    {"ui", "cli"},
]
LAYER_OF = {name: i for i, names in enumerate(LAYERS) for name in names}
MODULES = [p.relative_to(ROOT) for p in (ROOT / "rfviz").rglob("*.py")]
MODULES = [p for p in MODULES if not p.parts[1].startswith("__")]


def imported_by(path):
    for node in ast.walk(ast.parse((ROOT / path).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_one_way():
    upward = [
        f"{path} imports {'.'.join(name)}"
        for path in MODULES
        for name in imported_by(path)
        if name[0] == "rfviz" and name[1:] not in ([], ["__version__"])
        if LAYER_OF[name[1]] > LAYER_OF[path.parts[1].removesuffix(".py")]
    ]
    assert upward == []


def test_only_the_dashboard_and_its_launcher_import_streamlit():
    users = {p.as_posix() for p in MODULES if any(n[0] == "streamlit" for n in imported_by(p))}
    assert {path for path in users if not path.startswith("rfviz/ui/")} == {"rfviz/cli/launcher.py"}


@pytest.mark.parametrize(
    ("section", "option", "value"),
    [
        ("server", "address", "127.0.0.1"),
        ("server", "allowedHosts", ["127.0.0.1", "localhost"]),
        ("server", "maxUploadSize", MAX_BYTES / 2**20),
        ("browser", "gatherUsageStats", False),
        ("client", "showErrorDetails", "none"),
        ("logger", "hideWelcomeMessage", True),
    ],
)
def test_the_dashboard_is_private_by_default(section, option, value):
    assert tomllib.loads((ROOT / ".streamlit/config.toml").read_text())[section][option] == value


def test_no_stage_is_asked_for_by_name_and_no_dataclass_through_vars():
    """mypy cannot check the first, and the second misses fields that a decoder left alone."""
    sources = [*(ROOT / path for path in MODULES), *(ROOT / "pages").glob("*.py")]
    pattern = re.compile(r"analysis\.(get|peek|has)\([\"']|\bvars\((?!parsed\))")
    assert [path.name for path in sources if pattern.search(path.read_text("utf-8"))] == []
