"""The result of an analysis as plain values."""

from dataclasses import asdict
from typing import Any

from rfviz.pipeline import Analysis


def summarise(analysis: Analysis) -> dict[str, Any]:
    clustering = analysis.get("clustering")
    return {
        "file": analysis.get("table").name,
        "method": analysis.settings.method,
        "k": clustering.k,
        "suggested_k": analysis.get("suggested_k"),
        "clusters": [asdict(profile) for profile in analysis.get("profiles").clusters],
        "notes": analysis.notes(),
    }
