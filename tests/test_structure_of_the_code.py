import ast
import re
import subprocess
import sys
import tomllib

import pytest

from rfviz.fields import FIELDS, GENERAL
from rfviz.table.reading import MAX_BYTES
from tests.conftest import SLOW
from tests.support import ROOT

# A module may import only from its own layer and those before it. A field's folder comes last.
LAYERS = [
    {"core"},
    {"errors", "text", "forms"},
    {"fields.field"},
    {"table"},
    {"assess"},
    {"present.wording", "medoids"},
    {"analysis"},
    {"present", "estimators"},
    {"ui", "cli"},
    {"fields"},
]
LAYER_OF = {name: i for i, names in enumerate(LAYERS) for name in names}
MODULES = [p.relative_to(ROOT) for p in (ROOT / "rfviz").rglob("*.py")]
MODULES = [p for p in MODULES if not p.parts[1].startswith("__")]
OUTSIDE_THE_FIELDS = [p for p in MODULES if p.parts[1] != "fields"]
OUTSIDE_THE_FIELDS += [p.relative_to(ROOT) for p in (ROOT / "pages").glob("*.py")]
FIELD_NAMES = [field.name for field in FIELDS if field is not GENERAL]
MOST_CORE_LINES = 5_000


def tree_of(path):
    return ast.parse((ROOT / path).read_text(encoding="utf-8"))


def imported_by(path):
    """Yield each import's dotted name in parts, but for those that only annotations need."""
    tree = tree_of(path)
    tree.body = [node for node in tree.body if not isinstance(node, ast.If)]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def layer_of(parts):
    if parts[0] == "fields" and parts[1] not in FIELD_NAMES:
        return LAYER_OF["fields.field"]
    return LAYER_OF.get(".".join(parts[:2]), LAYER_OF[parts[0]])


def test_imports_point_one_way():
    upward = [
        f"{path} imports {'.'.join(name)}"
        for path in MODULES
        for name in imported_by(path)
        if name[0] == "rfviz" and name[1:] not in ([], ["__version__"])
        if layer_of(name[1:]) > layer_of(path.with_suffix("").parts[1:])
    ]
    assert upward == []


def test_the_core_is_thin_and_works_on_arrays_alone():
    core = [path for path in MODULES if path.parts[1] == "core"]
    assert sum((ROOT / path).read_text("utf-8").count("\n") for path in core) <= MOST_CORE_LINES
    imports = {".".join(name[:2]) for path in core for name in imported_by(path)}
    assert {name for name in imports if name.split(".")[0] in ("rfviz", "re", "pyarrow")} == {
        "rfviz.core"
    }


def test_nothing_outside_the_fields_names_one():
    """A survey weight is the statistical term, and belongs to any table."""
    named = re.compile(rf"(?i)(?<![a-z])({'|'.join(FIELD_NAMES)})(?![a-z]|_weight)")
    found = set()
    for path in OUTSIDE_THE_FIELDS:
        for node in ast.walk(tree_of(path)):
            names = [getattr(node, kind, None) for kind in ("id", "attr", "arg", "name", "module")]
            if isinstance(node, ast.Constant) and re.fullmatch(r"[\w.:]+", str(node.value)):
                names.append(str(node.value))
            found |= {f"{path}: {name}" for name in names if name and named.search(name)}
    assert found == set()


def test_no_field_imports_another():
    for path in (p for p in MODULES if p.parts[1] == "fields" and p.parts[2] in FIELD_NAMES):
        others = {name[2] for name in imported_by(path) if name[:2] == ["rfviz", "fields"]}
        assert others & set(FIELD_NAMES) <= {path.parts[2]}, path


def test_only_the_dashboard_and_its_launcher_import_streamlit():
    users = {p.as_posix() for p in MODULES if any(n[0] == "streamlit" for n in imported_by(p))}
    dashboard = re.compile(r"rfviz/(ui/|fields/\w+/(views/|extension\.py))")
    assert {path for path in users if not dashboard.match(path)} == {"rfviz/cli/launcher.py"}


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


def test_the_help_does_not_wait_for_numpy():
    code = "import sys; from rfviz.cli.arguments import parser; parser(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "rfviz.fields.water.settings" in loaded
    assert "numpy" not in loaded


def test_every_path_that_is_marked_slow_exists():
    assert [start for start in SLOW if not list(ROOT.glob(f"tests/{start}*"))] == []
