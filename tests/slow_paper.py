"""Kate's pattern learning, word for word and slowly: the reference that the set-based jobs must equal."""

from itertools import combinations, permutations

BEGIN, END = "<BEGIN>", "<END>"


def common_start(a, b):
    length = 0
    while length < min(len(a), len(b)) and a[length] == b[length]:
        length += 1
    return a[:length]


def common_end(a, b):
    return common_start(a[::-1], b[::-1])[::-1]


def own_pattern(source, target):
    left = common_start(source, target)
    source, target = source[len(left) :], target[len(left) :]
    right = common_end(source, target)
    return (
        (BEGIN, *left),
        source[: len(source) - len(right)],
        target[: len(target) - len(right)],
        (*right, END),
    )


def generalizations(patterns):
    patterns = set(patterns)
    while True:
        more = {
            (common_end(a[0], b[0]), a[1], a[2], common_start(a[3], b[3]))
            for a, b in combinations(patterns, 2)
            if a[1:3] == b[1:3]
        }
        if more <= patterns:
            return patterns
        patterns |= more


def applied(pattern, key):
    """Every key that the pattern gives when applied at one place."""
    left, old, new, right = pattern
    marked, needle = (BEGIN, *key, END), left + old + right
    for at in range(len(marked) + 1):
        inside = at + len(left) >= 1 and at + len(left) + len(old) < len(marked)
        if inside and marked[at : at + len(needle)] == needle:
            yield (marked[:at] + left + new + right + marked[at + len(needle) :])[1:-1]


def learn(concepts, unit, support):
    """{(at_begin, left, old, new, right, at_end): (positives, negatives)} for lists of synonyms."""
    split, glue = (tuple, "".join) if unit == "char" else (lambda key: tuple(key.split()), " ".join)
    synonyms = {pair for names in concepts for pair in permutations({split(name) for name in names}, 2)}
    keys = {split(name) for names in concepts for name in names}
    learned = {}
    for pattern in generalizations(own_pattern(*pair) for pair in synonyms):
        pairs = {(key, other) for key in keys for other in applied(pattern, key) if other in keys}
        if len(pairs & synonyms) >= support:
            left, old, new, right = (glue(s for s in part if s not in (BEGIN, END)) for part in pattern)
            row = (BEGIN in pattern[0], left, old, new, right, END in pattern[3])
            learned[row] = (len(pairs & synonyms), len(pairs - synonyms))
    return learned
