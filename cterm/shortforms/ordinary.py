"""The ordinary words that look like short forms."""

import re
from functools import cache

from cterm.resources import resource

# So common that even in capitals, as for emphasis, they are more likely words than short forms.
FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a all am an and any are as at be but by can did do for from go had has he her him his how i if in
        is it its may me my no nor not now of off on one or our out own per see she so the to too top two
        up us was we who why yes you""",
    )
)


@cache
def ordinary_words() -> frozenset[str]:
    """Common English words and given names, which stay as they are unless the context says otherwise."""
    listed = resource("data", "short_forms", "ordinary_words.txt").read_text(encoding="utf-8").split()
    return FUNCTION_WORDS.union(listed)
