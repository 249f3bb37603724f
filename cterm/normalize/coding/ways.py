"""Compare: the way from a diagnosis through an entry to a code, and what each side has alone."""

from dataclasses import dataclass, field

from cterm.normalize.coding.book import CodeBook, Entry
from cterm.normalize.coding.diagnosis import COVERED, Cover, Diagnosis
from cterm.normalize.coding.guidelines import guidelines
from cterm.normalize.coding.tabular import Descent, descend
from cterm.normalize.coding.word_lists import Stems, word_lists
from cterm.normalize.coding.wordings import NOT, content, numbered, plain
from cterm.normalize.features import Features
from cterm.text.markers import SIDES

# The entries that are made of a term's concept, and those that hold only within their notes.
OF_CONCEPTS = ("concept", "ancestor")
_INDIRECT = (*OF_CONCEPTS, "excludes", "scope", "see_also")
_DIRECT = ("same", "form", "synonym", "short form")
_POISONINGS, _CLASSES = ("T36", "T66"), frozenset(["class", "substance"])
_TRIMESTERS = frozenset(["1", "2", "3", "trimester"])


@dataclass(slots=True, eq=False)
class Way:
    """A diagnosis beside an entry, and the code that this leads to."""

    entry: Entry
    descent: Descent
    cover: Cover  # by the entry and the code's title
    left_over: list[int]
    lacking: list[Stems]  # what the entry requires, and the term does not say
    entry_cover: float  # how much of what it requires the term says, by weight
    lacks_minor: float  # how many words such as "disease" the term lacks
    lacks_default: float  # and words such as "primary"
    doubled: float  # how much of it is said only by words that stand for something else in it too
    contradiction: str = ""
    is_verbatim: bool = False  # term and entry have the very same words
    left_to_second: list[int] = field(default_factory=list)  # the words that only a second code covers
    features: Features = field(default_factory=dict)

    @property
    def is_listed(self) -> bool:
        """Whether the Alphabetic Index has the term word for word, with any site that it asks for."""
        source = self.entry.source
        is_siteless = source == "see" and self.descent.code in guidelines().siteless
        return self.is_verbatim and source not in ("title", "includes", "causes") and not is_siteless

    @property
    def kinds(self) -> set[str]:
        """Those of the meanings by which the term's words are covered."""
        return {each.kind for each in self.cover.by if each}

    @property
    def fit(self) -> float:
        """How near the two are."""
        return self.entry_cover**2 * self.cover.share

    @property
    def adds(self) -> list[Stems]:
        """What the term lacks that the code says too, or that marks another chapter."""
        chapters = word_lists().chapters
        return [
            each
            for each in self.lacking
            if not (self.descent.stems.isdisjoint(each) and chapters.isdisjoint(each))
        ]

    @property
    def is_plain(self) -> bool:
        """Whether term and entry have each other's words, as they are or by the index's own references."""
        if self.lacking or self.left_over or self.entry.source in OF_CONCEPTS:
            return False
        return self.kinds.isdisjoint(["name", "class"])

    @property
    def is_evident(self) -> bool:
        """Whether it is plain, by the words' own forms and synonyms, and the entry asks for no more."""
        is_sure = all(not each or each.kind in _DIRECT or each.is_slip for each in self.cover.by)
        is_direct = is_sure and self.entry.source not in (*_INDIRECT, "causes") and not self.doubled
        lacks_more = (
            self.lacks_default or self.is_bare or (self.lacks_minor and not self.entry.wording.is_open)
        )
        says_more = lacks_more or self.entry.wording.is_other or self.contradiction
        is_default = self.descent.code not in guidelines().siteless and (
            "disease" in self.cover.said or not self.descent.node.is_manifestation
        )
        return is_direct and self.is_plain and is_default and not says_more

    @property
    def is_indexed(self) -> bool:
        """Whether it is the line of the Alphabetic Index that a coder would stop at."""
        is_line = self.entry.source == "diseases" and self.descent.code.startswith(self.entry.code)
        says_more = self.lacks_minor > 0.5 or self.entry.wording.is_other or denies_more(self)
        is_own = self.is_evident or (
            self.is_plain and self.lacks_default and "traumatic" in self.entry.required
        )
        return bool(is_line and is_own and self.entry_cover > 0.9 and not says_more)

    @property
    def is_held(self) -> bool:
        """Whether the term has all the entry's words, and nothing against its code."""
        is_unfit = self.lacking or self.contradiction or self.descent.node.children
        return self.entry_cover > 0.85 and not (
            is_unfit or (self.is_bare and "syndrome" in self.entry.required)
        )

    @property
    def is_bare(self) -> bool:
        """Whether the term lacks the entry's "disease", as a site alone does."""
        kinds, said = word_lists().kinds, self.cover.said.keys()
        return self.lacks_minor > 0.5 and any(
            not kinds.isdisjoint(each) and said.isdisjoint(each) for each in self.entry.wording.required
        )

    @property
    def lacks_site(self) -> bool:
        """Whether a neoplasm is to be coded by its site, and the term has none. A cancer may have none."""
        if self.kinds == {"morphology"}:
            return self.lacks_minor >= 1
        return self.entry.source == "see" and self.descent.code in guidelines().siteless - {"C80.1"}

    @property
    def added_by_title(self) -> list[Stems]:
        """What the code's title says, and the term does not."""
        dispensable, said = word_lists().dispensable, self.cover.said.keys()
        required = self.descent.node.wording.required
        return [each for each in required if said.isdisjoint(each) and dispensable.isdisjoint(each)]


def ways_of(diagnosis: Diagnosis, entries: list[Entry], book: CodeBook) -> list[Way]:
    """A way for each entry whose code the list has."""
    descents: dict[tuple[str, bool], Descent] = {}
    ways = []
    for entry in entries:
        has_more = entry.source == "see" or bool(diagnosis.cover(entry.stems).left_over)
        key = entry.code, has_more and word_lists().literal.isdisjoint(entry.required)
        node = None if key in descents else book.node(entry.code)
        # An earlier list has the code that was later split. A list that only leaves this one out has none.
        if node and (not node.children or node.code.startswith(entry.code)):
            descents[key] = descend(node, diagnosis, has_more=key[1])
        if key in descents:
            ways.append(_way(diagnosis, entry, descents[key], book))
    # A substance that has a class is in the table of drugs itself.
    ways = [
        each
        for each in ways
        if not (_POISONINGS[0] <= each.entry.code < _POISONINGS[1] and each.kinds & _CLASSES)
    ]
    # A coder looks a term up without its side, unless an entry has that too.
    if any(each.is_evident or (each.is_listed and not each.left_over) for each in ways):
        for each in ways:
            each.is_verbatim &= min(each.cover.values) == 1
    ways = _to_subterms(diagnosis, ways)
    if any(each.is_plain and not each.doubled for each in ways):
        ways = [each for each in ways if each.entry.source != "ancestor"]
    elif not any(each.is_plain for each in ways):
        held = [each for each in ways if each.is_held]
        ways = [_with_second_code(diagnosis, each, held, book) for each in ways]
    return ways


def _to_subterms(diagnosis: Diagnosis, ways: list[Way]) -> list[Way]:
    """After a `see`, a coder goes on to a subterm that has the term's words: "Ulcer > lower limb > foot"."""
    plains, passed = [each for each in ways if each.is_plain and not each.lacks_default], set()
    direct = {each.descent.code for each in plains if each.entry.source != "see" and each.kinds == {"same"}}
    for way in [each for each in ways if each.is_listed and each.descent.code not in direct]:
        line = way.entry.path.rpartition(", see ")[2]
        for other in [each for each in plains if each.entry.path.startswith(f"{line} > ")]:
            below = set(content(plain(other.entry.path))).difference(
                content(plain(line)), word_lists().dispensable
            )
            if below and below.issubset(diagnosis.stems) and other.descent.code != way.descent.code:
                passed.add(way.descent.code)
    return [each for each in ways if each.descent.code not in passed]


def _with_second_code(diagnosis: Diagnosis, way: Way, held: list[Way], book: CodeBook) -> Way:
    """Where no one code says it all, one that a guideline or a note adds accounts for its own words."""
    if way.lacking or not way.left_over:
        return way
    code, stems = way.descent.code, set[str]()
    if (rule := guidelines().adding(code, diagnosis)) and rule.when and (node := book.node(rule.then)):
        stems.update(rule.when.split(), descend(node, diagnosis, has_more=False).stems & _TRIMESTERS)
    for second in held:
        other, is_new = second.descent.code, not set(way.left_over) <= set(second.left_over)
        if is_new and other[:3] != code[:3] and book.names(code, "use_additional", other):
            stems.update(second.entry.required)
    if not stems:
        return way
    both = _way(diagnosis, way.entry, way.descent._replace(stems=way.descent.stems | stems), book)
    both.left_to_second = [place for place in way.left_over if place not in both.left_over]
    return both


def _way(diagnosis: Diagnosis, entry: Entry, descent: Descent, book: CodeBook) -> Way:
    lists, cover = word_lists(), diagnosis.cover(entry.stems | descent.stems)
    alone = diagnosis.cover(entry.stems)  # so that no word stands for two of them by way of the title
    own, chosen = alone.said, {stem for each in alone.by if each for stem in each.shares}
    lacking, whole, gap, minor, default, doubled = [], 0.0, 0.0, 0.0, 0.0, 0.0
    for stems in entry.wording.required:
        said = max([own.get(each, 0) for each in stems])
        if not lists.minor.isdisjoint(stems):
            minor += 1 - said
        elif not (lists.defaults.isdisjoint(stems) or lists.is_cause(stems, entry.code)):
            default += 1 - said
        else:
            weight = book.weight(stems)
            whole, gap = whole + weight, gap + weight * (1 - said)
            if said < COVERED:
                lacking.append(stems)
            elif said < 0.9 and chosen.isdisjoint(stems):
                doubled += weight
    held, doubled = (1 - gap / whole, doubled / whole) if whole else (0.0, 0.0)
    way = Way(entry, descent, cover, cover.left_over, lacking, held, minor, default, doubled)
    if "class" in way.kinds:  # a drug is not accounted for by an entry that only allows the word "drug"
        lost = diagnosis.cover(entry.required.union(*descent.node.wording.required)).left_over
        way.left_over = [
            at for at in lost if at in cover.left_over or ((by := cover.by[at]) and by.kind == "class")
        ]
    if entry.source == "concept" and (concept := diagnosis.answer.concept):
        # A concept's code may be that of one of its kinds.
        lacking += [
            each for each in way.added_by_title if not any(f" {stem} " in concept.stems for stem in each)
        ]
    way.contradiction = _contradiction(diagnosis, way)
    way.is_verbatim = (
        all(value == 1 or stem in SIDES for stem, value in zip(diagnosis.stems, cover.values, strict=True))
        and descent.code.startswith(entry.code)
        and not (gap or minor or default or way.contradiction or entry.source in _INDIRECT)
        and not (denies_more(way) or descent.node.is_manifestation)
        and entry.wording.is_other <= diagnosis.is_other <= descent.node.wording.is_other
    )
    return way


def denies_more(way: Way) -> bool:
    """Whether a subterm of the index is for cases without something that the term does not speak of."""
    entry = way.entry
    is_denial = entry.source == "diseases" and ("without" in entry.path or "> not " in entry.path)
    return is_denial and any(each[0] == NOT and each not in way.cover.said for each in entry.wording.optional)


def _contradiction(diagnosis: Diagnosis, way: Way) -> str:
    """A word that one side denies and the other has, or an attribute with another value."""
    lists, entry, descent, cover = word_lists(), way.entry, way.descent, way.cover
    for word, numbers in numbered(descent.node.title).items() if diagnosis.numbered else ():
        if numbers.isdisjoint(diagnosis.numbered.get(word, numbers)) and "through" not in descent.node.title:
            return f"the code is for another {word}"
    is_loose = min(cover.values) < 1
    # A `see` may lose the words that it came by: the tabular list has the last word.
    is_referred = (entry.source == "see" or "see" in way.kinds) and "without" in descent.node.title
    for place, stem in enumerate(diagnosis.stems) if is_loose or is_referred else ():
        word, is_left = diagnosis.written[place], place in way.left_over
        if (is_left and NOT + stem in entry.stems) or (
            (is_left or is_referred) and NOT + stem in descent.stems
        ):
            if stem not in lists.minor:
                return f'the code is for cases without "{word}"'
        elif stem[0] == NOT:
            if cover.values[place] < COVERED and stem[1:] not in lists.minor and stem[1:] in _unsaid(way):
                return f'the term denies "{word}"'
        elif (kind := lists.attribute(stem)) and (
            is_left or (kind != "number" and stem not in descent.stems)
        ):
            for other in sorted(_unsaid(way)):
                if kind == lists.attribute(other):
                    return f'the term says "{word}", and the code "{other}"'
    return ""


def _unsaid(way: Way) -> frozenset[str]:
    return way.entry.required.union(*way.descent.node.wording.required).difference(way.cover.said)
