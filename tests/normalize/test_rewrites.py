import random

from support import MINI

import cterm
from cterm.normalize import rewrites
from cterm.normalize.tables import tables_of


def everywhere(text, old, new):
    """What a rewrite makes of a text at each place. The marks of its start and end stay outermost."""
    marked = f"\x02{text}\x03"
    places = [place for place in range(len(marked)) if marked.startswith(old, place)]
    made = [marked[:place] + new + marked[place + len(old) :] for place in places]
    return {each[1:-1] for each in made if each[0] == "\x02" and each[-1] == "\x03"}


def test_once_finds_what_every_rewrite_at_every_place_finds(mini_db, monkeypatch):
    monkeypatch.setattr(rewrites, "_TEXTS_AT_ONCE", 7)
    chance = random.Random(0)
    with cterm.Normalizer(mini_db) as normalizer:
        db = normalizer.db
        keys = {key for (key,) in db.read("SELECT key FROM names")}
        pairs = sorted(db.read("SELECT DISTINCT needle, replacement FROM rewrites"))
        # Undoing a rewrite in a name gives a text that has a way back.
        undone = {
            text
            for _, _, names in MINI[:6]
            for old, new in pairs
            for text in everywhere(names[0].lower(), new, old)
        }
        texts = [*chance.sample(sorted(undone), 40), "sjogren's syndromes", "hypertensions", "é字", "a"]
        found = rewrites.rewrites_of(tables_of(db), normalizer.settings).once(texts)
    expected = {
        (place, key, old, new)
        for place, text in enumerate(texts)
        for old, new in pairs
        if old in f"\x02{text}\x03"
        for key in everywhere(text, old, new) & keys
    }
    assert len(expected) >= 40
    assert {(each.place, each.key, *each.rewrites[0][:2]) for each in found if each.key in keys} == expected
