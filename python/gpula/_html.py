"""Tables for notebooks. All text is escaped here."""

from collections.abc import Iterable
from html import escape


def html_table(
    header: Iterable[object],
    rows: Iterable[Iterable[object]],
    caption: str = "",
    align: str = "left",
) -> str:
    def line(tag: str, cells: Iterable[object]) -> str:
        opening = f'<{tag} style="text-align: {align}">'
        return "<tr>" + "".join(f"{opening}{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    table = f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
    return f"<div><p>{escape(caption)}</p>{table}</div>"
