"""Code a visit's addressed problems together, as a coder would code them in one cell."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cterm.annotation.problems import Problem
from cterm.normalize.answer import Answer, Coded
from cterm.normalize.asserted import first_code
from cterm.normalize.coding.stage import LONGEST_CELL
from cterm.normalize.engine import Engine
from cterm.normalize.terms import Question
from cterm.settings import ICD10CM
from cterm.text.spelling import shared_ends

_PREGNANT = ("Z33", "Z34", "Z3A", "O09")


def combine(visits: Sequence[list[Problem]], engine: Engine) -> None:
    """Give problems their combination codes. Those that then share a code become one."""
    cells = list(map(_cell, visits))
    asked = [Question("; ".join(each.span.term for each in cell) if cell[1:] else None) for cell in cells]
    for problems, cell, whole in zip(visits, cells, engine.in_batches(asked), strict=True):
        titles = _titles(whole)
        before = {code for each in cell for code in each.span.answer.best_codes(ICD10CM)}
        lost = [each for each in cell if each.code not in titles]
        taken: dict[Problem, dict[str, str]] = {}
        for code in (each for each in titles if each not in before and lost):
            nearest = max(lost, key=lambda each: (shared_ends(each.code, code)[0], each not in taken))
            taken.setdefault(nearest, {})[code] = titles[code]
        # One that the cell's answer has no account of stays as it is.
        parts = [each for each in lost if taken and each not in taken and _is_in(each, whole)]
        for problem, codes in taken.items():
            _recode(problem, codes, whole, parts)
        problems[:] = [each for each in problems if each not in parts]
    _in_pregnancy(visits, engine)


def _in_pregnancy(visits: Sequence[list[Problem]], engine: Engine) -> None:
    """At a visit that addresses a pregnancy, chapter 15's codes come first (guidelines, I.C.15.a.1)."""
    others = [
        each
        for problems in visits
        if any(each.state == "addressed" and each.code.startswith(_PREGNANT) for each in problems)
        for each in _cell(problems)
        if each.code < "O"
    ]
    asked = [Question(f"{each.span.term} in pregnancy") for each in others]
    for problem, whole in zip(others, engine.in_batches(asked), strict=True):
        if whole.relation == "same" and first_code(whole).startswith("O"):
            _recode(problem, _titles(whole), whole, [])


def _titles(whole: Answer) -> dict[str, str]:
    """By code."""
    codes = whole.best_codes(ICD10CM)
    titles = (whole.coded or {})[ICD10CM].title if codes else None
    return dict(zip(codes, (titles or "").split("|"), strict=False))


def _cell(problems: list[Problem]) -> list[Problem]:
    """As many as a cell holds."""
    cell, length = [], 0
    for each in problems:
        if (
            each.state == "addressed"
            and "" < each.code < "V"
            and (length := length + len(each.span.term) + 2) < LONGEST_CELL
        ):
            cell.append(each)
    return cell


def _is_in(problem: Problem, whole: Answer) -> bool:
    return problem.span.term.lower() not in whole.unmatched_words


def _recode(problem: Problem, codes: dict[str, str], whole: Answer, parts: list[Problem]) -> None:
    answer, any_code = problem.span.answer, "|".join(map(re.escape, codes))
    reasons = re.findall(rf"(?:{any_code}): .*?(?= [A-Z]\d\w(?:\.\w+)?: |$)", whole.evidence)
    others = " and ".join(f'"{each.span.term}"' for each in parts) or "the visit's other problems"
    answer = replace(
        answer,
        coded=(answer.coded or {})
        | {ICD10CM: Coded(sorted(codes), "|".join(codes), "|".join(codes.values()))},
        confidence=min(answer.confidence, whole.confidence),
        evidence=f"{answer.evidence} Together with {others}: {' '.join(reasons) or whole.evidence}",
    )
    problem.span = replace(problem.span, answer=answer)
