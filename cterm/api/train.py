"""Learn from labelled corpora, notes and inventories; list them, remove them, or copy without them."""

import logging
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import polars as pl

from cterm.api.locate import StrPath
from cterm.api.opening import changing, database_to_read, reading
from cterm.corpus import Corpus, read_corpus, stored
from cterm.corpus.gold import report_unknown_ids
from cterm.db.session import Database
from cterm.errors import CtermError
from cterm.text.site_triggers import add_triggers

log = logging.getLogger("cterm")

Paths = StrPath | Iterable[StrPath]


@dataclass(frozen=True, kw_only=True)
class TrainedCorpus:
    """What became of one input of `train`."""

    corpus: str  # the name that it is stored under
    kind: str  # mentions, short_forms, notes, inventory or triggers
    documents: int
    items: int
    is_new: bool  # False: the database already had it
    unknown_ids: tuple[str, ...] = ()  # labels that the vocabulary lacks


@dataclass(frozen=True)
class _Input:
    path: Path
    kind: str
    add: Callable[[Database, str], tuple[int, int, str]]  # stores it; returns documents, items, digest
    corpus: Corpus | None = None


class _NothingNew(Exception):
    """Abandons the update, which leaves the file untouched."""


def train(
    corpora: Paths = (),
    *,
    db: StrPath | None = None,
    notes: Paths = (),
    inventory: Paths = (),
    name: str | None = None,
    encoding: str | None = None,
    column: str | None = None,
    id_column: str | None = None,
    context_column: str | None = None,
    notes_column: str | None = None,
    triggers: Paths = (),
) -> list[TrainedCorpus]:
    """Store the inputs in the database, and learn from all that it holds. With none, only learn again.

    An input that is already stored, under any name, changes nothing. Nor does a failed run.

    Args:
        corpora: Labelled corpora: n2c2, ShARe, PubTator, BioC, CASI or plain tables.
        db: The database. By default `CTERM_DB`, else the default one, which begins as the starter.
        notes: Files or folders of unlabelled notes, to learn the senses of short forms from.
        inventory: A site's own lists of short and long forms.
        name: The name to store a single input under. It replaces a stored corpus of that name.
        encoding: The inputs' text encoding, if not UTF-8, UTF-16 or Windows-1252.
        column: A plain table's column of terms.
        id_column: Its column of concept ids.
        context_column: Its column of contexts.
        notes_column: The column of notes, when `notes` is a table.
        triggers: A site's own tables of assertion triggers, with the columns trigger, kind and direction.
    """
    read = partial(
        read_corpus, encoding=encoding, column=column, id_column=id_column, context_column=context_column
    )
    inputs = [_labelled_input(read(path).labelled()) for path in _paths(corpora)]
    inputs += [
        _Input(path, "notes", partial(_add_notes, path, notes_column, encoding)) for path in _paths(notes)
    ]
    inputs += [
        _Input(path, "inventory", partial(_add_inventory, path, encoding)) for path in _paths(inventory)
    ]
    inputs += [_Input(path, "triggers", partial(add_triggers, path, encoding)) for path in _paths(triggers)]
    if name is not None and (len(inputs) != 1 or not name.strip()):
        raise CtermError(
            "--name takes a name for one corpus, folder of notes or inventory. Pass exactly one."
        )
    has_table = any(each.corpus and each.corpus.layout == "table" for each in inputs)
    if (column or id_column or context_column) and not has_table:
        raise CtermError(
            "--column, --id-column and --context-column name the columns of a table of labelled terms, "
            "and none was given. For a table of notes, use --notes-column."
        )
    results: list[TrainedCorpus] = []
    with suppress(_NothingNew), changing(db) as database:
        results = [_store(database, each, name) for each in inputs]
        if results and not any(result.is_new for result in results):
            raise _NothingNew
    return results


def list_corpora(*, db: StrPath | None = None) -> pl.DataFrame:
    """What the database was trained on: `corpus`, `kind`, `documents` and `items`."""
    with reading(db) as database:
        return stored.stored_corpora(database)


def remove_corpus(name: str, *, db: StrPath | None = None) -> None:
    """Delete a stored corpus, and learn again without it."""
    with changing(db) as database:
        stored.require_stored(database, name)
        stored.delete_corpus(database, name)


def strip_training(output: StrPath, *, db: StrPath | None = None, replace: bool = False) -> None:
    """Write a copy of the database with no corpora, notes, inventories, reviews or what they taught."""
    source, target = database_to_read(db), Path(output).expanduser()
    if target.exists():
        if source.exists() and target.samefile(source):
            raise CtermError(f"{target} is the database itself. Give the copy another path.")
        if not replace:
            raise CtermError(f"{target} exists. Pass --replace, or give the copy another path.")
    with changing(target, source=source) as database:
        stored.delete_everything_added(database)


def _paths(given: Paths) -> list[Path]:
    paths = [given] if isinstance(given, str | os.PathLike) else given
    return [Path(path).expanduser() for path in paths]


def _labelled_input(corpus: Corpus) -> _Input:
    kind, add = ("short_forms", _add_examples) if corpus.is_short_forms else ("mentions", _add_mentions)
    return _Input(corpus.path, kind, partial(add, corpus), corpus)


def _add_mentions(corpus: Corpus, db: Database, name: str) -> tuple[int, int, str]:
    from cterm.derive.mentions import store_mentions

    store_mentions(db, name, corpus)
    return corpus.documents.height, corpus.mentions.height, corpus.digest()


def _add_examples(corpus: Corpus, db: Database, name: str) -> tuple[int, int, str]:
    from cterm.derive.sense_examples import add_examples

    return add_examples(db, name, corpus)


def _add_notes(
    path: Path, column: str | None, encoding: str | None, db: Database, name: str
) -> tuple[int, int, str]:
    from cterm.derive.sense_examples import add_notes

    return add_notes(db, name, path, column=column, encoding=encoding)


def _add_inventory(path: Path, encoding: str | None, db: Database, name: str) -> tuple[int, int, str]:
    from cterm.derive.sense_examples import add_inventory

    return add_inventory(db, name, path, encoding=encoding)


def _store(db: Database, given: _Input, chosen_name: str | None) -> TrainedCorpus:
    name = chosen_name or stored.free_name(db, given.path)
    replaced = db.value("SELECT digest FROM corpora WHERE corpus = $name", name=name)
    stored.delete_corpus(db, name)
    # An input has a digest only once it is stored, so a repeat is stored, then deleted.
    documents, items, digest = given.add(db, name)
    result = TrainedCorpus(corpus=name, kind=given.kind, documents=documents, items=items, is_new=False)
    if digest == replaced:
        return result
    if earlier := stored.name_of_digest(db, digest):
        stored.delete_corpus(db, name)
        return replace(result, corpus=earlier)
    if chosen_name is None and "/" in name:
        log.warning(
            'Another corpus is stored as "%s", so %s is stored as "%s". If it is a corrected copy, '
            "take the old one out with cterm corpora remove.",
            given.path.resolve().name,
            given.path,
            name,
        )
    row = {"corpus": name, "kind": given.kind, "digest": digest, "documents": documents, "items": items}
    db.append("corpora", pl.DataFrame([row]))
    if given.corpus is None:
        return replace(result, is_new=True)
    db.append("trained_documents", given.corpus.document_digests().select("digest", corpus=pl.lit(name)))
    return replace(result, is_new=True, unknown_ids=report_unknown_ids(db, given.corpus))
