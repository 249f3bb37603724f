"""The text of RTF, HTML and Word documents, with their lines, lists, table rows and check-boxes."""

import io
import re
import zipfile
from typing import Any

from cterm.errors import CtermError

_RTF = re.compile(r"\s*\{\\rtf")
# A tag that lays text out. "BP <120" and "<name>" are none.
_HTML = re.compile(
    r"(?i)<(?:!doctype html|html[\s>]|br\s*/?>"
    r"|/(?:body|p|div|span|font|table|td|ul|ol|li|h[1-6]|b|i|u|strong|em|pre)>)"
)
_BLOCK = re.compile(r"(?i)<(?:html|body|br|p|div|table|ul|ol|h[1-6]|pre)\b")
# Invisible characters that mark where a table's row starts, and where a cell ends.
_ROW, _CELL = "\u2064", "\u2063"
# What is struck out was withdrawn, and the libraries would show it as if it stood.
_STRUCK_RTF = re.compile(r"(?s)\\strike(?:d?1)?(?![a-z\d])(?:[^\\{}]|\\(?!striked?0|plain).)*+")
_STRUCK_HTML = "//s | //strike | //del | //body//*[contains(@style, 'line-through')]"
_BARE_SIGN = re.compile(r"<(?![A-Za-z/!?])")


def plain_text(text: str, origin: object, *, is_html: bool = False) -> str:
    """The text that some RTF or HTML shows. Any other text is returned as it is."""
    if text.startswith("%PDF-"):
        raise pdf_refused(origin)
    if _RTF.match(text):
        from striprtf.striprtf import rtf_to_text

        try:
            shown: str = rtf_to_text(_STRUCK_RTF.sub(" ", text.lstrip()), errors="replace")  # type: ignore[no-untyped-call]
        except (ValueError, LookupError, TypeError, OverflowError) as error:
            raise CtermError(f"{origin} is damaged RTF. Export it again, or save it as text.") from error
        return shown.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # RTF writes surrogates
    return _of_html(text, origin) if is_html or ("<" in text and _HTML.search(text)) else text


def pdf_refused(origin: object) -> CtermError:
    """A PDF keeps no lines or columns to read a note's structure from."""
    return CtermError(
        f"{origin} is a PDF, which cterm does not read. Export the note as text, RTF, HTML or DOCX."
    )


def docx_text(data: bytes, origin: object, most_bytes: int) -> str | None:
    """The text of a Word document's body. None if it unpacks to more than so many bytes of XML."""
    import mammoth

    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(each.file_size for each in parts if each.filename.endswith((".xml", ".rels"))) > most_bytes:
            return None
        html = mammoth.convert_to_html(
            io.BytesIO(data), convert_image=lambda _: [], ignore_empty_paragraphs=False
        )
    except Exception as error:  # a damaged file fails in the zip, the XML or the document's model
        raise CtermError(
            f"{origin} is not a Word document that can be read. "
            "Remove any password, and save it as .docx or text."
        ) from error
    return _of_html(html.value.replace("<p></p>", "<br>"), origin)


def _of_html(html: str, origin: object) -> str:
    import lxml.html
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.html_engine import Inscriptis
    from inscriptis.model.config import ParserConfig
    from inscriptis.model.tag import CustomHtmlTagHandlerMapping

    # The library would set cells side by side, which mixes the lines of one with those of the next.
    tables: dict[str, Any] = dict.fromkeys(["table", "td", "th"])
    handlers = CustomHtmlTagHandlerMapping(
        tables | {"input": _write_input, "tr": lambda state, _: state.tags[-1].write(_ROW)},
        tables | dict.fromkeys(["td", "th"], lambda state: state.tags[-1].write(_CELL)),
    )
    html = html if _BLOCK.search(html) else f"<pre>{html}</pre>"  # only its line ends lay it out
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    config = ParserConfig(css=CSS_PROFILES["strict"], custom_html_tag_handler_mapping=handlers)
    try:
        tree = lxml.html.document_fromstring(_BARE_SIGN.sub("&lt;", html).encode(errors="replace"), parser)
        if parser.error_log.filter_from_fatals():  # it has stopped short
            raise RecursionError
        for struck in tree.xpath(_STRUCK_HTML):
            struck.drop_tree()
        first, *rows = Inscriptis(tree, config).get_text().split(_ROW)
    except lxml.etree.ParserError:  # it is empty
        return ""
    except RecursionError as error:
        raise CtermError(
            f"{origin} has HTML whose tags nest too deeply to be read. Export it as text."
        ) from error
    return "\n".join([first.rstrip("\n"), *map(_row, rows)]).replace(_CELL, "").strip("\n")


def _write_input(state: Any, attributes: Any) -> None:
    kind = attributes.get("type", "text").lower()
    if kind in ("checkbox", "radio"):
        state.tags[-1].write(" [x] " if "checked" in attributes else " [ ] ")
    elif kind == "text":
        state.tags[-1].write(f" {attributes.get('value', '')} ")


def _row(text: str) -> str:
    """A row's cells on one line or, if they have lines of their own, one after another. Then what follows."""
    *cells, rest = (each.strip() for each in text.split(_CELL))
    row = ("\n" if any("\n" in each for each in cells) else " | ").join(cells)
    return f"{row}\n\n{rest}" if rest else row
