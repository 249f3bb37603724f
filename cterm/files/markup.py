"""The text of RTF, HTML and Word documents, with their lines, lists, table rows and check-boxes."""

import io
import re
import zipfile
from typing import Any

from cterm.errors import CtermError

_RTF = re.compile(r"\s*\{\\rtf")
# A tag that lays text out. "BP <120" and "<name>" are none.
_HTML = re.compile(
    r"(?i)<(?:!doctype html|html[\s>]|br\s*/?>|/(?:body|p|div|span|font|table|td|ul|ol|li|h[1-6]|b|i|u|strong|em|pre)>)"
)
_BLOCK = re.compile(r"(?i)<(?:html|body|br|p|div|table|ul|ol|h[1-6]|pre)\b")
_BARE_SIGN = re.compile(r"<(?![A-Za-z/!?])")


def plain_text(text: str, origin: object, *, is_html: bool = False) -> str:
    """The text that some RTF or HTML shows. Any other text is returned as it is."""
    if text.startswith("%PDF-"):
        raise pdf_refused(origin)
    if _RTF.match(text):
        from striprtf.striprtf import rtf_to_text

        try:
            shown: str = rtf_to_text(text.lstrip(), errors="replace")  # type: ignore[no-untyped-call]
        except (ValueError, LookupError, TypeError, OverflowError) as error:
            raise CtermError(f"{origin} is damaged RTF. Export it again, or save it as text.") from error
        return shown.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # RTF writes surrogates
    return _of_html(text) if is_html or ("<" in text and _HTML.search(text)) else text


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
            f"{origin} is not a Word document that can be read. Remove any password, and save it as .docx or text."
        ) from error
    return _of_html(html.value.replace("<p></p>", "<br>"))


def _of_html(html: str) -> str:
    from inscriptis import ParserConfig, get_text
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.model.tag import CustomHtmlTagHandlerMapping

    def box(state: Any, attributes: Any) -> None:
        if attributes.get("type", "").lower() in ("checkbox", "radio"):
            state.tags[-1].write(" [x] " if "checked" in attributes else " [ ] ")
        elif attributes.get("type", "text").lower() == "text":
            state.tags[-1].write(f" {attributes.get('value', '')} ")

    def row(state: Any, _: Any) -> None:
        state.tags[-1].canvas.flush_inline()

    def cell_end(state: Any) -> None:
        state.tags[-1].write(" |\u2063 ")

    # The library would set cells side by side, which mixes the lines of one with those of the next.
    tables: dict[str, Any] = dict.fromkeys(["table", "td", "th"])
    handlers = CustomHtmlTagHandlerMapping(
        tables | {"input": box, "tr": row}, tables | {"td": cell_end, "th": cell_end}
    )
    config = ParserConfig(css=CSS_PROFILES["strict"], custom_html_tag_handler_mapping=handlers)
    html = html if _BLOCK.search(html) else f"<pre>{html}</pre>"  # only its line ends lay it out
    text: str = get_text(_BARE_SIGN.sub("&lt;", html.replace("\0", " ")), config)
    # A cell's one paragraph belongs to its row.
    text = re.sub(r"\s*\|\u2063[ ]*(?:\n+(?=[^\n]*\n*[ ]*\|\u2063)(?!\u2064))?", " | ", text)
    return re.sub(r"(?m) \| *$", "", text).strip("\n")
