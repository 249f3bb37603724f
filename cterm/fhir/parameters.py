"""Read and write the Parameters resource."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from cterm.errors import CtermError

Resource = dict[str, Any]


@dataclass(frozen=True)
class Parameters:
    """What an operation was asked, whether by its address or in its body."""

    pairs: list[tuple[str, Any]]

    @classmethod
    def read(cls, query: Iterable[tuple[str, str]], body: bytes | None) -> Self:
        """Those of an address's query, and of a body if there is one."""
        pairs: list[tuple[str, Any]] = [*query]
        if body:
            try:
                resource = json.loads(body)
                if resource["resourceType"] != "Parameters":
                    raise ValueError
                for each in resource.get("parameter", []):
                    pairs += [
                        (each["name"], value)
                        for key, value in each.items()
                        if key.startswith(("value", "resource"))
                    ]
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
                raise CtermError(
                    "The body is not a Parameters resource in JSON. Send one, or use GET."
                ) from error
        return cls(pairs)

    def all(self, *names: str) -> list[Any]:
        """Every value of these names."""
        return [value for name, value in self.pairs if name in names]

    def get(self, *names: str) -> Any:
        """The first, or None."""
        return next(iter(self.all(*names)), None)

    def flag(self, name: str) -> bool:
        """A boolean."""
        return self.get(name) in (True, "true")

    def number(self, name: str, most: int) -> int | None:
        """A whole number from 0 to `most`."""
        value = self.get(name)
        if value is not None and not (str(value).isdecimal() and len(str(value)) < 12 and int(value) <= most):
            raise CtermError(f"{name} must be a whole number from 0 to {most:,}.")
        return None if value is None else int(value)

    def coding(self, suffix: str = "", system: str = "system") -> Resource:
        """The parameter `coding`, or else `code`, `system` and `display`. `suffix` is the A of `codeA`."""
        given = self.get(f"coding{suffix}")
        if isinstance(given, str):  # in an address, as SYSTEM|CODE
            given = dict(zip(("system", "code"), given.split("|", 1), strict=False))
        parts = {
            "system": self.get(system, "system"),
            "code": self.get(f"code{suffix}"),
            "display": self.get("display"),
        }
        coding = {name: value for name, value in parts.items() if value is not None} | (given or {})
        if not isinstance(coding.get("code"), str):
            raise CtermError(f"Send code{suffix} with its system, or coding{suffix}.")
        return coding


def parameter(name: str, kind: str, value: Any) -> Resource:
    """One parameter. `kind` is the type of its value, or `part` or `resource`."""
    return {"name": name, kind if kind in ("part", "resource") else f"value{kind}": value}


def parameters(*triples: tuple[str, str, Any]) -> Resource:
    """The resource, from the name, kind and value of each parameter. Those without a value are left out."""
    return {
        "resourceType": "Parameters",
        "parameter": [parameter(*each) for each in triples if each[2] is not None],
    }
