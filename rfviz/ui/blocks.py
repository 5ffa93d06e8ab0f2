"""Drawing a document's blocks on a page."""

from collections.abc import Iterable
from itertools import groupby

import streamlit as st

from rfviz.present.blocks import Block, Chart, Part, Table, Text, Tree
from rfviz.present.figures.typing import diagram
from rfviz.present.outputs import Outputs
from rfviz.ui.widgets import answer, chart, plain, table


def headline(outputs: Outputs) -> None:
    """Give a field's own finding as the page's answer."""
    first, *rest = outputs.findings(in_brief=True)
    answer(first, " ".join(rest))


def show(parts: Iterable[Part]) -> None:
    for part in parts:
        if part.title:
            st.subheader(plain(part.title), anchor=False)
        show_blocks(part.blocks, part.title)


def show_blocks(blocks: Iterable[Block], key: str = "") -> None:
    """Draw the blocks. `key` tells their chart from others on the page."""
    for is_bullet, run in groupby(blocks, lambda b: isinstance(b, Text) and b.look == "bullet"):
        if is_bullet:
            st.markdown("\n".join(f"- {_markdown(b)}" for b in run if isinstance(b, Text)))
            continue
        for block in run:
            match block:
                case Text(look="quiet"):
                    st.caption(_markdown(block))
                case Text(look="typed"):
                    st.text(block.words)
                case Text():
                    st.markdown(_markdown(block))
                case Table():
                    table(block.frame, width="content")
                case Chart():
                    chart(block.figure, key)
                case Tree():
                    chart(diagram(block.lines), key)


def _markdown(block: Text) -> str:
    aside = f"({block.aside})" if block.look == "bullet" else block.aside
    runs = (
        block.lead and f"**{plain(block.lead)}**",
        plain(block.words),
        block.aside and f":gray[{plain(aside)}]",
    )
    return " ".join(filter(None, runs))
