"""Defines the base classes of all models, and rules that both pydantic and the API server enforce.

Models are immutable, and their fields are camelCase in JSON. A `Spec` lists its constraints as `Rule`s, each of which
is checked in Python and also written into the CRD as CEL.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, GetJsonSchemaHandler, model_validator
from pydantic.alias_generators import to_camel

from reeve.api.data import Object

# The JSON names of fields whose name is already taken in Python, or that camelCase would spell wrongly.
WIRE_NAMES = {
    "validation": "validate",
    "checks": "rules",
    "idempotency_ttl": "idempotencyTTL",
    "base_url": "baseURL",
    "finally_": "finally",
    "for_": "for",
}
# More rules than this are combined into one that reads `oldSelf`. Every list that holds such a model must have keys.
FEW_RULES = 5


def wire_name(field: str) -> str:
    """Return the name that a model's field has in JSON and YAML."""
    return WIRE_NAMES.get(field) or to_camel(field)


@dataclass(frozen=True)
class Rule:
    """A constraint, written in CEL for the API server and as the function `holds` for pydantic.

    `holds` is None for a rule about changes, because only the API server sees the old value.
    """

    cel: str
    message: str
    holds: Callable[[Any], bool] | None = None

    def to_json(self) -> Object:
        return {"rule": self.cel, "message": self.message}


def _validations(rules: tuple[Rule, ...]) -> list[Object]:
    """Return the rules as `x-kubernetes-validations`.

    The API server runs a spec's rules on each status write too, so many rules are combined into one that is skipped
    while the value is unchanged.
    """
    of_values, of_changes = [rule for rule in rules if rule.holds], [rule for rule in rules if not rule.holds]
    found: list[Object] = []
    for group, is_unchanged, more in (
        (of_values, "oldSelf.hasValue() && self == oldSelf.value()", {"optionalOldSelf": True}),
        # Compared both ways, because a field that is null on the left counts as equal to any value on the right.
        (of_changes, "self == oldSelf && oldSelf == self", {}),
    ):
        found += (
            [_combine(group, is_unchanged) | more] if len(group) > FEW_RULES else [rule.to_json() for rule in group]
        )
    return found


def _combine(rules: list[Rule], unless: str) -> Object:
    messages = (f"!({rule.cel}) ? {json.dumps(rule.message)}" for rule in rules)
    return {
        "rule": f"({unless}) || " + " && ".join(f"({rule.cel})" for rule in rules),
        "messageExpression": " : ".join([*messages, "''"]),
    }


def _has(field: str) -> str:
    # dyn() reaches the fields that take any JSON, which have no type in CEL.
    return f"has(dyn(self).{wire_name(field)})"


def _names(fields: tuple[str, ...], last_joint: str) -> str:
    *first, last = map(wire_name, fields)
    return f"{', '.join(first)} {last_joint} {last}" if first else last


def exactly_one(*fields: str) -> Rule:
    return Rule(
        " + ".join(f"({_has(field)} ? 1 : 0)" for field in fields) + " == 1",
        f"set exactly one of {_names(fields, 'and')}",
        lambda model: sum(getattr(model, field) is not None for field in fields) == 1,
    )


def one_of_or_alone(*fields: str, alone: str) -> Rule:
    """Return the rule that exactly one of `fields` is set, or else none of them and the field `alone`."""
    one, other = exactly_one(*fields), at_least_one(*fields)
    return Rule(
        f"{one.cel} || (!({other.cel}) && {_has(alone)})",
        f"{one.message}, or {alone} alone",
        lambda model: (
            (count := sum(getattr(model, field) is not None for field in fields)) == 1
            or (count == 0 and getattr(model, alone) is not None)
        ),
    )


def at_least_one(*fields: str) -> Rule:
    return Rule(
        " || ".join(map(_has, fields)),
        f"set {_names(fields, 'or')}",
        lambda model: any(getattr(model, field) is not None for field in fields),
    )


def at_most_one(*fields: str) -> Rule:
    return Rule(
        exactly_one(*fields).cel.replace("== 1", "<= 1"),
        f"set only one of {_names(fields, 'and')}",
        lambda model: sum(getattr(model, field) is not None for field in fields) <= 1,
    )


def only_with(field: str, *others: str) -> Rule:
    """Return the rule that `field` may be set only if one of the others is."""
    return Rule(
        " || ".join([f"!{_has(field)}", *map(_has, others)]),
        f"{wire_name(field)} applies only with {_names(others, 'or')}",
        lambda model: getattr(model, field) is None or any(getattr(model, other) is not None for other in others),
    )


def not_with(field: str, *others: str) -> Rule:
    """Return the rule that `field` may not be set together with any of the others."""
    return Rule(
        f"!({_has(field)} && ({' || '.join(map(_has, others))}))",
        f"{wire_name(field)} does not apply with {_names(others, 'or')}; remove one",
        lambda model: getattr(model, field) is None or all(getattr(model, other) is None for other in others),
    )


def immutable(field: str, message: str) -> Rule:
    """Return the rule that `field` cannot be added, changed or removed."""
    new, old = (f"dyn({side}).{wire_name(field)}" for side in ("self", "oldSelf"))
    return Rule(f"has({new}) == has({old}) && (!has({new}) || {new} == {old})", f"{wire_name(field)} {message}")


_UNTRACKED: set[str] = set()


class Model(BaseModel):
    """The base of all models: immutable, with camelCase names in JSON."""

    model_config = ConfigDict(
        alias_generator=wire_name,
        validate_by_name=True,
        serialize_by_alias=True,
        frozen=True,
        defer_build=True,  # a command uses few of the models
        use_attribute_docstrings=True,
    )

    def model_post_init(self, _context: Any) -> None:
        # Nothing asks which fields were given, and pydantic's set of them would take a third of each cached object.
        object.__setattr__(self, "__pydantic_fields_set__", _UNTRACKED)

    def but(self, **changes: Any) -> Self:
        """Return a copy with these fields changed. The new values are not validated."""
        return self.model_copy(update=changes)

    def to_json(self) -> Object:
        """Return the model as JSON data, without the fields that are None."""
        return self.model_dump(mode="json", exclude_none=True)


@lru_cache(maxsize=1024)
def _intern(value: Any) -> Any:
    return value


# Makes equal values share one object, to save memory where thousands of cached Tasks have the same value.
SHARED = AfterValidator(_intern)


class Spec(Model):
    """The base of the models that users write. Unknown fields are refused.

    An unset field stays None, so that adding a field or changing a default changes no step's identity.
    """

    model_config = ConfigDict(extra="forbid")
    rules: ClassVar[tuple[Rule, ...]] = ()

    @classmethod
    def all_rules(cls) -> tuple[Rule, ...]:
        """Return the model's rules. A model overrides this method if its rules depend on its fields' marks."""
        return cls.rules

    @model_validator(mode="after")
    def _follow_rules(self) -> Self:
        for rule in self.all_rules():
            if rule.holds and not rule.holds(self):
                raise ValueError(rule.message)
        return self

    @classmethod
    def __get_pydantic_json_schema__(cls, core: Any, handler: GetJsonSchemaHandler) -> Object:
        schema = handler(core)
        if rules := cls.all_rules():
            handler.resolve_ref_schema(schema)["x-kubernetes-validations"] = _validations(rules)
        return schema
