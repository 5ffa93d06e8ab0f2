"""The typing tool as it is handed over."""

from rfviz import text
from rfviz.pipeline import Analysis, stages


def typing_sql(analysis: Analysis) -> bytes:
    return analysis.get(stages.typing_sql).text.encode()


def preparation(analysis: Analysis) -> str:
    """What the tree's columns need before it can be applied."""
    table, names = analysis.get(stages.table), analysis.get(stages.typing).root.columns
    adjusted, sql = analysis.get(stages.adjustment).changed_columns, analysis.get(stages.typing_sql)
    needs = {
        "must first be normalised or levelled as in the analysis; imputed.csv has them so": [
            n for n in names if n in adjusted
        ],
        "must first be derived as in the analysis": [
            n for n in names if table[n].part == "derived"
        ],
        "must be Yes or No, as in clusters.csv": [n for n in names if table[n].part == "option"],
        "must be plain numbers in one unit, with < before a non-detect": sql.not_plain,
    }
    label = analysis.get(stages.labels)
    sentences = [f"{text.listing(label.of(own), 8)} {need}." for need, own in needs.items() if own]
    if table.decided.pivot or table.decided.transpose:
        sentences.append("The table must have one row per sample, as clusters.csv has.")
    return " ".join(sentences) or "The columns need no preparation."
