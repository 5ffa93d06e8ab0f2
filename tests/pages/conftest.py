from unittest.mock import patch

import pytest


@pytest.fixture(autouse=True, scope="module")
def no_search_for_components():
    """Each AppTest would search every installed package, and rfviz uses none's components."""
    with patch("streamlit.components.v2.manifest_scanner.scan_component_manifests", list):
        yield


@pytest.fixture(autouse=True)
def nothing_unasked(monkeypatch):
    """UMAP would be compiled for a map that these tests never look at."""
    monkeypatch.setattr("rfviz.ui.waiting.HEAD_START_CELLS", 0)
