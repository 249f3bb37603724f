"""Read and write the Parameters resource."""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, Self

from cterm.errors import CtermError

Resource = dict[str, Any]

ENGLISH = re.compile(r"(?i)en(-\w+)*")
# These change no answer. `token` is the server's, and `uuid` is sent by HL7's test runner.
_GENERAL = ("_format", "_pretty", "token", "uuid")
_REPEATED: tuple[str, ...] = ("tx-resource", "property", "exclude-system")
_REPEATED += ("system-version", "check-system-version", "force-system-version")
_MOST_CODINGS = 20


@dataclass(frozen=True)
class Parameters:
    """What an operation was asked, whether by its address or in its body."""

    pairs: list[tuple[str, Any]]

    @classmethod
    def read(cls, query: Iterable[tuple[str, str]], body: bytes | None) -> Self:
        """Those of an address's query, and of a body if there is one."""
        pairs: list[tuple[str, Any]] = [(name, value) for name, value in query if value]
        if body:
            try:
                resource = json.loads(body)
                if resource["resourceType"] != "Parameters":
                    raise ValueError
                for each in resource.get("parameter", []):
                    pairs += [
                        (each["name"], value)
                        for key, value in each.items()
                        if key.startswith(("value", "resource", "part"))
                    ]
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
                raise CtermError(
                    "The body is not a Parameters resource in JSON. Send one, or use GET."
                ) from error
        return cls(pairs)

    def check(self, known: Collection[str]) -> None:
        """Refuse whatever would be ignored by an operation that reads the `known` names."""
        for name in dict(self.pairs):
            if name not in known and name not in _GENERAL:
                listed = ", ".join(known)
                raise CtermError(f"The parameter '{name}' is not supported here. These are: {listed}.")
            if name not in _REPEATED:
                self.one_of(name)
        if "json" not in (self.get("_format") or "json"):
            raise CtermError("The only _format is json.")
        if any(each["resourceType"] != "ValueSet" for each in self.all("tx-resource")):
            raise CtermError("A tx-resource must be a ValueSet. Load a CodeSystem with cterm build-db.")
        if not ENGLISH.fullmatch(self.get("displayLanguage") or "en"):
            raise CtermError("The only displayLanguage is en.")

    def one_of(self, *names: str) -> Any:
        """The value of some names that exclude each other, or None."""
        if len(self.all(*names)) > 1:
            raise CtermError(f"Send only one {' or '.join(names)}.")
        return self.get(*names)

    def all(self, *names: str) -> list[Any]:
        """Every value of these names."""
        return [value for name, value in self.pairs if name in names]

    def get(self, *names: str) -> Any:
        """The first, or None."""
        return next(iter(self.all(*names)), None)

    def flag(self, name: str) -> bool | None:
        """A boolean, or None."""
        value = self.get(name)
        if value not in (None, True, False, "true", "false"):
            raise CtermError(f"{name} must be true or false.")
        return None if value is None else value in (True, "true")

    def number(self, name: str, most: int) -> int | None:
        """A whole number from 0 to `most`."""
        value = self.get(name)
        if value is not None and not (str(value).isdecimal() and len(str(value)) < 12 and int(value) <= most):
            raise CtermError(f"{name} must be a whole number from 0 to {most:,}.")
        return None if value is None else int(value)

    def coding(self, suffix: str = "", version: str = "version") -> Resource:
        """The parameter `coding`, or else `code`, with `system`, the version and `display`.

        `suffix` is the A of `codeA`.
        """
        self.one_of(f"code{suffix}", f"coding{suffix}")
        given = self.get(f"coding{suffix}")
        if isinstance(given, str):  # in an address, as SYSTEM|CODE
            given = dict(zip(("system", "code"), given.split("|", 1), strict=False))
        coding = {"code": self.get(f"code{suffix}")} | (given or {})
        if not isinstance(coding["code"], str):
            raise CtermError(f"Send code{suffix} with its system, or coding{suffix}.")
        for part, name in [("system", "system"), ("version", version), ("display", "display")]:
            if (value := self.get(name)) is not None and coding.setdefault(part, value) != value:
                raise CtermError(f"The parameter {name} differs from the coding's {part}. Send only one.")
        return coding

    def concept_codings(self, *excluded: str) -> list[Resource]:
        """Those of the codeableConcept, which cannot be sent with a code or with the `excluded` names."""
        for name in "code", "coding", "system", "display", *excluded:
            self.one_of("codeableConcept", name)
        codings = self.get("codeableConcept").get("coding", [])
        if len(codings) > _MOST_CODINGS:
            raise CtermError(f"The codeableConcept may have at most {_MOST_CODINGS} codings.")
        return [each | {"code": str(each["code"])} for each in codings]


def parameter(name: str, kind: str, value: Any) -> Resource:
    """One parameter. `kind` is the type of its value, or `part` or `resource`."""
    return {"name": name, kind if kind in ("part", "resource") else f"value{kind}": value}


def parameters(*triples: tuple[str, str, Any]) -> Resource:
    """The resource, from the name, kind and value of each parameter. Those without a value are left out."""
    return {
        "resourceType": "Parameters",
        "parameter": [parameter(*each) for each in triples if each[2] is not None],
    }
