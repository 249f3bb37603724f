"""What the readers of ICD-10-CM's XML files share."""

from xml.etree.ElementTree import Element, ParseError, fromstring

from cterm.errors import CtermError

# What each kind of file is called, and an element that it must have.
_KINDS = {"tabular": ("tabular list", "chapter/section/diag"), "index": ("index", "letter/mainTerm/title")}


def parse(data: bytes, origin: object, kind: str) -> Element:
    """The root of a file of this kind: tabular or index."""
    try:
        root = fromstring(data)
    except (ParseError, LookupError, ValueError) as error:
        raise CtermError(f"{origin} is cut off or is not XML ({error}). Download it again.") from error
    what, needed = _KINDS[kind]
    if root.tag != f"ICD10CM.{kind}" or root.find(needed) is None:
        raise CtermError(
            f"{origin} is not ICD-10-CM's {what}. The only XML that cterm reads is that of ICD-10-CM: "
            "pass the folder or zip of its tabular list and index, as it was published."
        )
    return root


def text(element: Element, path: str) -> str:
    """The text of the first element at this path, with single blanks. Empty if there is none."""
    return " ".join(element.findtext(path, "").split())
