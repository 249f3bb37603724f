"""The one ordered list of steps that make every derived table.

Raise a step's version when it would give other rows: each database then runs it again by itself, and the
steps that read its tables. Run `just starter` afterwards. A step's code is imported only when it runs.
"""

import hashlib
from dataclasses import dataclass
from functools import cache

from cterm.resources import resource


@dataclass(frozen=True, kw_only=True)
class Step:
    """One function of a database, with what it reads and writes."""

    name: str
    version: int
    run: str  # module.function, in this package
    reads: str  # tables, or an earlier step's name for all that it does, or `options`
    writes: str = ""  # the tables that it makes afresh
    extends: str = ""  # earlier tables, in which it replaces the rows whose origin is `training`
    files: str = ""  # patterns of the files in data/ that it reads
    is_slow: bool = False  # the starter ships its tables
    progress: str = ""

    @property
    def edition(self) -> str:
        """The version, and a hash of the data files."""
        return f"{self.version}{_digest(self.files)}"


STEPS = (
    Step(name="keys", version=3, run="vocabulary.derive_keys", reads="names concepts"),
    Step(
        name="patterns",
        version=1,
        run="vocabulary.derive_patterns",
        reads="keys options",
        writes="edit_patterns pattern_examples rewrites",
        is_slow=True,
        progress="Learning edit patterns",
    ),
    Step(
        name="signatures",
        version=1,
        run="vocabulary.derive_signatures",
        reads="keys",
        writes="signatures",
        is_slow=True,
        progress="Finding subconcepts",
    ),
    Step(name="bags", version=2, run="lookups.derive_bags", reads="keys", writes="bags name_rows"),
    Step(
        name="swaps",
        version=2,
        run="words.derive_swaps",
        reads="bags options",
        writes="word_swaps contrasts paraphrases",
        is_slow=True,
        progress="Learning swaps and contrasts",
    ),
    Step(
        name="words",
        version=2,
        run="words.derive_words",
        reads="bags swaps options",
        writes="words",
    ),
    Step(
        name="broadenings",
        version=2,
        run="words.derive_broadenings",
        reads="bags parents codes options",
        writes="broadenings",
        is_slow=True,
    ),
    Step(
        name="lineages",
        version=3,
        run="vocabulary.derive_lineages",
        reads="parents codes",
        writes="lineages",
        is_slow=True,
    ),
    Step(
        name="labels",
        version=2,
        run="labels.derive_labels",
        reads="keys relations properties options",
        writes="drugs lab_tests label_rows label_initials",
        files="attributes/*.tsv",
    ),
    Step(
        name="classification",
        version=1,
        run="code_book.derive_classification",
        reads="keys properties",
        writes="classification",
    ),
    Step(
        name="code_book",
        version=1,
        run="code_book.derive_code_book",
        reads="classification swaps index_terms code_notes",
        writes="entry_rows entry_words category_rows",
        files="coding/words.tsv",
        is_slow=True,
    ),
    Step(
        name="lexicon",
        version=1,
        run="senses.derive_lexicon",
        reads="keys",
        writes="whole_words phrases",
        files="short_forms/*.tsv",
        is_slow=True,
    ),
    Step(
        name="lookups",
        version=1,
        run="lookups.derive_lookups",
        reads="signatures words broadenings lineages code_book codes retired_ids",
        writes="concept_rows code_rows word_rows posting_rows trigram_rows key_filters",
        progress="Indexing names and words",
    ),
    Step(name="search", version=1, run="search.derive_search", reads="bags", writes="search_words"),
    Step(
        name="ranker",
        version=2,
        run="fitting.derive_ranker",
        reads="patterns lookups lexicon",
        writes="chooser",
        files="ranker/*.tsv",
    ),
    Step(
        name="training",
        version=2,
        run="training.derive_training",
        reads="ranker mentions reviews codes retired_ids",
        writes="trained_names type_rules type_cues",
        extends="concepts edit_patterns pattern_examples rewrites contrasts word_swaps bags words chooser "
        "paraphrases name_rows concept_rows word_rows posting_rows trigram_rows key_filters",
    ),
    Step(
        name="senses",
        version=1,
        run="senses.derive_senses",
        reads="ranker lexicon site_senses sense_examples note_words lay_terms codes retired_ids",
        writes="senses sense_weights",
        files="short_forms/*.tsv short_forms/*.txt",
        is_slow=True,
        progress="Linking the senses of short forms to concepts",
    ),
    Step(name="interface", version=5, run="vocabulary.derive_interface", reads="keys"),
)


@cache
def _digest(patterns: str) -> str:
    paths = [path for pattern in patterns.split() for path in sorted(resource("data").glob(pattern))]
    # By lines, so that a checkout's line ends do not count.
    lines = b"".join(line for path in paths for line in path.read_bytes().splitlines())
    return f"-{hashlib.sha256(lines).hexdigest()[:8]}" if paths else ""
