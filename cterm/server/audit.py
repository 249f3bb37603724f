"""A random sample of an upload's automatic matches, and what it says of their precision.

Only the sample is stored. A verdict is read from the term's decision or flag, so the two cannot disagree.
"""

import hashlib
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import polars as pl
from polars import col

from cterm.files.output import replacing
from cterm.server.uploads import CHANGING, Upload

_UNIT = ("key", "unit")
# A sampled term, the match that it had, and its chance of being drawn. Only the first samples stored a
# verdict.
_SAMPLE = pl.Schema(
    dict.fromkeys(_UNIT, pl.String())
    | {
        "match_ids": pl.List(pl.String),
        "match_codes": pl.String(),
        "chance": pl.Float64(),
        "was_right": pl.Boolean(),
    }
)
_DECIDED = col("decided").struct.field
_IS_MATCH = (
    pl.when(col("match_codes").is_not_null())
    .then(_DECIDED("codes").eq_missing(col("match_codes")))
    .otherwise(_DECIDED("concept_ids") == col("match_ids"))
) & _DECIDED("relation").eq_missing("same")
_IS_AUTOMATIC = col("state") == "matched"


class Estimate(NamedTuple):
    """A share, and its 95% interval."""

    share: float
    low: float
    high: float


def sample_of(upload: Upload, queue: pl.LazyFrame) -> pl.DataFrame:
    """The sampled terms in their order, each with its `verdict`: whether its match is right, if known.

    One that has been mapped otherwise since, and was never judged, is left out.
    """
    is_unchanged = (col("concept_ids") == col("match_ids")) & col("codes").eq_missing(col("match_codes"))
    verdict = (
        pl.when(state="flagged").then(False).when(state="decided").then(_IS_MATCH).otherwise("was_right")
    )
    return (
        _stored(upload)
        .lazy()
        .join(queue, on=_UNIT, maintain_order="left")
        .with_columns(verdict=verdict)
        .filter(col("state").is_in(["flagged", "decided"]) | (_IS_AUTOMATIC & is_unchanged))
        .collect()
    )


def draw(upload: Upload, queue: pl.LazyFrame, size: int) -> None:
    """Add to the sample some terms that cterm matched with no reviewer's help.

    Half of a term's chance is the same for all, and half goes by its rows, so that one sample serves both
    estimates. This is sequential Poisson sampling.
    """
    with CHANGING:
        drawn = sample_of(upload, queue)
        terms = _population(drawn, queue).with_columns(size=1 / pl.len() + col("rows") / col("rows").sum())
        others = terms.join(drawn, on=_UNIT, how="anti", maintain_order="left")
        lots = [_lots(upload, *each) for each in others.select(_UNIT).rows()]
        new = (
            others.hstack(pl.DataFrame(lots, {"lot": pl.Float64, "turn": pl.Float64}, orient="row"))
            .bottom_k(size, by=col("lot") / col("size"))
            .sort("turn")  # so that the part which is judged first is random too
            .select(*_UNIT, match_ids="concept_ids", match_codes="codes")
        )
        chances = terms.select(*_UNIT, chance=_chances(terms["size"], drawn.height + new.height))
        kept = _stored(upload).join(new, on=_UNIT, how="anti", maintain_order="left")
        _store(upload, pl.concat([kept, new], how="diagonal").update(chances, on=_UNIT))


def precision(sample: pl.DataFrame, queue: pl.LazyFrame) -> dict[str, Estimate]:
    """That of the automatic matches, by `terms` and by `rows`. Empty until a term is judged."""
    judged = sample.drop_nulls("verdict")
    if judged.is_empty():
        return {}
    terms = _population(sample, queue)
    return {
        "terms": estimate(
            [(right, 1, chance) for right, chance in judged["verdict", "chance"].rows()],
            terms.height,
            terms.height,
        ),
        "rows": estimate(judged["verdict", "rows", "chance"].rows(), terms.height, int(terms["rows"].sum())),
    }


def estimate(judged: list[tuple[Any, ...]], parts: int, total: int) -> Estimate:
    """The share of a total that is right, from the verdict, size and chance of some of its `parts`.

    A part that was certain to be drawn counts as it is. The rest is a weighted mean, with Wilson's interval
    at Kish's effective sample size.
    """
    certain = [each for each in judged if each[2] >= 1]
    known, right = sum(size for _, size, _ in certain), sum(size for is_right, size, _ in certain if is_right)
    weights = [
        (is_right, size / chance) for is_right, size, chance in [e for e in judged if e[2] < 1] or certain
    ]
    whole = sum(weight for _, weight in weights)
    share = sum(weight for is_right, weight in weights if is_right) / whole
    count = whole**2 / sum(weight**2 for _, weight in weights)
    if len(certain) == len(judged) < parts:  # the rest is then a few other parts, which vary too
        count = 1 / (1 / count + 1 / (parts - len(judged)))
    return Estimate(
        *(
            (right + each * (total - known)) / total
            for each in (share, *wilson_interval(share * count, count))
        )
    )


def wilson_interval(right: float, judged: float) -> tuple[float, float]:
    """The 95% Wilson score interval of a share."""
    z = 1.96
    spread = z * math.sqrt(max(right * (judged - right) / judged, 0) + z * z / 4)
    return (right + z * z / 2 - spread) / (judged + z * z), (right + z * z / 2 + spread) / (judged + z * z)


@contextmanager
def converting_first_sample(upload: Upload) -> Iterator[None]:
    """While terms.parquet is replaced, carry over a sample of cterm 0.1.0, which named terms by place."""
    first, terms = upload.folder / "audit.json", upload.folder / "terms.parquet"
    former = pl.read_parquet(terms, glob=False) if first.exists() else None
    yield
    if former is not None:
        places = pl.DataFrame(
            json.loads(first.read_bytes()), {"place": pl.UInt32, "was_right": pl.Boolean}, orient="row"
        )
        units = (
            pl.read_parquet(terms, glob=False)
            .sort("rows", "place", descending=[True, False])
            .unique("key", keep="first")
        )
        sample = places.join(former, on="place", maintain_order="left").select(
            "key",
            "was_right",
            match_ids="concept_ids",
            match_codes="codes",
            chance=pl.len() / former.filter(status="matched").height,
        )
        _store(upload, sample.join(units.select(_UNIT), on="key", maintain_order="left"))
        first.unlink()


def _population(sample: pl.DataFrame, queue: pl.LazyFrame) -> pl.DataFrame:
    is_sampled = col("place").is_in(sample["place"].implode())
    return queue.filter(_IS_AUTOMATIC | is_sampled).select(*_UNIT, "rows", "concept_ids", "codes").collect()


def _lots(upload: Upload, key: str, unit: str) -> tuple[float, float]:
    """Two random numbers that stay a term's own when the file is mapped again."""
    digest = hashlib.sha256(json.dumps([upload.id, key, unit]).encode()).digest()
    return int.from_bytes(digest[:6]) / 2**48, int.from_bytes(digest[6:12]) / 2**48


def _chances(sizes: pl.Series, count: int) -> pl.Series:
    """In proportion to some sizes, but at most 1, and together `count`."""
    left, rest = count, float(sizes.sum())
    for size in sizes.top_k(count).sort(descending=True):
        if size * left < rest * (1 - 1e-9):
            break
        left, rest = left - 1, rest - size
    return (sizes * (left / rest if left else math.inf)).clip(upper_bound=1)


def _stored(upload: Upload) -> pl.DataFrame:
    path = upload.folder / "sample.parquet"
    return pl.read_parquet(path, glob=False) if path.exists() else _SAMPLE.to_frame()


def _store(upload: Upload, sample: pl.DataFrame) -> None:
    with replacing(upload.folder / "sample.parquet", private=True) as draft:
        sample.select(*_SAMPLE).cast(_SAMPLE).write_parquet(draft)
