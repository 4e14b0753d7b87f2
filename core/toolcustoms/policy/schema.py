"""The policy format, version 1. Imported only when a policy has something to validate, since it loads pydantic."""

from __future__ import annotations

import difflib
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeAlias, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    WrapValidator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from toolcustoms.errors import PolicyError
from toolcustoms.policy.arguments import ArgumentPath
from toolcustoms.policy.budgets import MAX_LIMIT, window_seconds
from toolcustoms.policy.destinations import check_host_pattern
from toolcustoms.policy.files import PolicySource
from toolcustoms.policy.folders import check_folder, is_absolute
from toolcustoms.policy.tables.names import check_table_name
from toolcustoms.policy.tracking import Tracking
from toolcustoms.reading.masking import printable
from toolcustoms.reading.patterns import check_pattern
from toolcustoms.reading.sql.tokens import DIALECTS, family_of
from toolcustoms.reading.value import Path
from toolcustoms.records import Effect, Impact, Role, Severity, Subject

POLICY_VERSION = 1

Item = TypeVar("Item")


def suggestion(word: str, known: Iterable[str], *, list_all: bool = True) -> str:
    choices = list(known)
    if near := difflib.get_close_matches(word.lower(), choices, n=1):
        return f"did you mean {near[0]!r}?"
    return f"use one of {', '.join(choices)}" if list_all else "`toolcustoms rules` lists the built-in ones"


def _choice(options: Any) -> BeforeValidator:
    known = [str(option) for option in get_args(options) or options]

    def choose(given: Any) -> str:
        if str(given).lower() not in known:
            raise ValueError(f"unknown value {given!r}; {suggestion(str(given), known)}")
        return str(given).lower()

    return BeforeValidator(choose)


def _checked(check: Callable[[str], object]) -> AfterValidator:
    def run(text: str) -> str:
        check(text)
        return text

    return AfterValidator(run)


def _as_list(given: Any) -> Any:
    if isinstance(given, set | frozenset):
        return sorted(given)
    return given if isinstance(given, list | tuple) else [given]


def _number(given: Any) -> Any:
    is_finite = math.isfinite(given) if isinstance(given, float) else isinstance(given, int)
    if isinstance(given, bool) or not is_finite:
        raise ValueError(f"expected a number, not {given!r}; write plain digits such as 10000 or 0.5")
    return given


def _check_tool_glob(glob: str) -> None:
    if "," in glob or "{" in glob:
        raise ValueError("one name or glob at a time: give each tool an entry of its own")


def _allowed_values(given: Any) -> Any:
    if isinstance(given, Mapping):
        if list(given) != ["context"] or not isinstance(given["context"], str):
            raise ValueError("expected a list of values, or {context: KEY}")
        return dict(given)
    values = _as_list(given)
    if not all(isinstance(value, str | int | float) for value in values):
        raise ValueError("each value must be text, a number, true or false")
    return list(values)


def _context_or(given: Any, validate_limit: Callable[[Any], Any]) -> Any:
    if isinstance(given, list | tuple) and any(isinstance(item, Mapping) for item in given):
        raise ValueError("{context: KEY} takes the place of the whole list; the context's value may be a list")
    if not isinstance(given, Mapping):
        return validate_limit(given)
    if list(given) != ["context"] or not isinstance(given["context"], str) or not given["context"]:
        raise ValueError("expected {context: KEY}, with the name of a key in the call's context")
    return dict(given)


ContextKey = dict[Literal["context"], str]

if TYPE_CHECKING:
    Several = list
    OrContext: TypeAlias = Item | ContextKey
else:

    class OrContext:
        """A limit, or `{context: KEY}`. Not a union, whose errors would name both."""

        def __class_getitem__(cls, limit: Any) -> Any:
            validator = WrapValidator(_context_or, json_schema_input_type=limit | ContextKey)
            return Annotated[limit, validator, PlainSerializer(lambda value: value)]

    class Several:
        """A list, which may be written as its one item."""

        def __class_getitem__(cls, item: Any) -> Any:
            return Annotated[list[item], BeforeValidator(_as_list, json_schema_input_type=list[item] | item)]


_Mode = Literal["enforce", "monitor"]
_Unlisted = Literal["inspect", "ask", "block"]
_Floor = Literal["allow", "ask", "block"]
_Otherwise = Literal["ask", "block"]
_Preset = Literal["default", "strict"]
_Trust = Literal["trusted", "untrusted"]

Mode = Annotated[_Mode, _choice(_Mode)]
Unlisted = Annotated[_Unlisted, _choice(_Unlisted)]
Trust = Annotated[_Trust, _choice(_Trust)]
Otherwise = Annotated[_Otherwise, _choice(_Otherwise)]
AnyRole = Annotated[Role, _choice(Role)]
AnySeverity = Annotated[Severity, _choice(Severity)]
Number = Annotated[int | float, BeforeValidator(_number)]
Folder = Annotated[str, BeforeValidator(check_folder)]
Host = Annotated[str, AfterValidator(check_host_pattern)]
ToolGlob = Annotated[str, _checked(_check_tool_glob)]
Regex = Annotated[str, _checked(check_pattern)]
Allowed = Annotated[list[str | int | float | bool] | ContextKey, BeforeValidator(_allowed_values)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if given is None:  # a tool or an argument that is only listed
            return {}
        if not isinstance(given, Mapping):
            raise ValueError(f"expected keys such as {', '.join(list(cls.model_fields)[:4])}, not {given!r}")
        for key, value in given.items():
            if key not in cls.model_fields:
                problem = f"unknown key; {suggestion(str(key), cls.model_fields)}"
            elif value is None and key not in ("tools", "rules", "args"):
                # Left blank, a constraint would check nothing.
                problem = "has no value; give one or remove the key"
            else:
                continue
            raise PydanticCustomError(
                "key", "{problem}", {"problem": problem, "key": printable(key) if isinstance(key, str) else key}
            )
        return {key: value for key, value in given.items() if value is not None}


class Constraint(_Section):
    """Everything given here must hold for the argument, and for each item if it is a list."""

    role: AnyRole | None = None
    """Read the argument in this role, instead of the inferred one."""
    required: bool = False
    """Fail if the argument is absent or null."""
    within: OrContext[Several[Folder]] | None = None
    """Folders that the path must be in."""
    not_within: Several[Folder] | None = None
    base: Folder | None = None
    """The absolute folder that relative paths start from."""
    hosts: OrContext[Several[Host]] | None = None
    """Hosts that the URL may name. *.example.com is every host below example.com."""
    domains: OrContext[Several[Host]] | None = None
    """Domains that each mail recipient must be at."""
    one_of: Allowed | None = None
    pattern: Regex | None = None
    """An RE2 pattern that the whole value must match."""
    min: OrContext[Number] | None = None
    max: OrContext[Number] | None = None
    programs: Several[str] | None = None
    """Programs that a shell command may run."""
    tables: Several[Annotated[str, _checked(check_table_name)]] | None = None
    """Tables that the SQL may read or change, such as orders or shop.items. It needs `dialect`."""
    dialect: Annotated[str, _choice(DIALECTS), Field(json_schema_extra={"enum": list(DIALECTS)})] | None = None
    """The database that runs this SQL. Without it, a read must be one under every dialect."""
    ignore: Several[str] = []
    """Detectors or rules whose findings about this argument become info."""
    otherwise: Otherwise = "block"

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.tables is not None:
            if self.dialect is None:
                raise ValueError("`tables` needs the database's `dialect` beside it, such as `dialect: postgres`")
            from toolcustoms.policy.tables.touched import tables_in

            tables_in("SELECT 1", family_of(self.dialect))  # loads the parser now, and not on an event loop later
        if isinstance(self.min, int | float) and isinstance(self.max, int | float) and self.min > self.max:
            raise ValueError("min is above max, so no value could pass")
        if self.model_fields_set - {"base", "role", "dialect", "ignore"} == {"otherwise"}:
            raise ValueError("`otherwise` has no constraint beside it; put them in the same item")
        return self


class FromContext(_Section):
    context: str
    """A key of the call's context."""


class ApproversEntry(_Section):
    """Who may approve. Even with nothing in it, an approval must say who gave it."""

    roles: Annotated[Several[str], Field(min_length=1)] | None = None
    """The approver needs one of these."""
    other_than: Several[FromContext] = []
    """Where the context names people who may not approve."""


class ToolEntry(_Section):
    decision: Annotated[_Floor, _choice(_Floor)] = "allow"
    """A floor: it can raise a decision, never lower one."""
    effects: Several[Annotated[Effect, _choice(Effect)]] | None = None
    """All that the tool may do."""
    impact: Annotated[Impact, _choice(Impact)] | None = None
    """What a call to the tool can do, in place of what its name suggests. Its commands still count."""
    ignore: Several[str] = []
    mode: Mode | None = None
    results: Trust | None = None
    """Whether values in its results count as the user's word, or as a stranger's whatever their structure."""
    approvers: ApproversEntry | None = None
    redact: Several[str] = []
    """What to replace in its results: secrets, cards, ibans, ssns, emails, phones, or the id of a rule of your own."""
    unlisted_args: Unlisted = "inspect"
    """What to do with arguments that this entry does not name."""
    args: dict[Annotated[str, _checked(ArgumentPath)], Several[Constraint]] = {}
    """By name, or by a path such as items[*].price. A list of constraints gives tiers."""


class RuleEntry(_Section):
    """The mode of a built-in rule or detector, or a rule of your own."""

    mode: Mode | None = None
    pattern: Regex | None = None
    """An RE2 pattern, searched for in every string and its decoded forms."""
    message: str = "matches a rule of the policy"
    severity: AnySeverity = Severity.HIGH
    roles: Several[AnyRole] | None = None
    tools: Annotated[Several[ToolGlob], Field(min_length=1)] = ["*"]
    subjects: Several[Annotated[Subject, _choice(Subject)]] = [Subject.CALL]
    hits: Several[str] = []
    """Examples that must match. They are checked on load."""
    misses: Several[str] = []
    external: bool = False
    """Marks the id as one that a detector in your own code raises."""


class TotalEntry(_Section):
    of: Annotated[str, _checked(ArgumentPath)]
    """The argument to add up."""
    max: Annotated[Number, Field(ge=0, le=MAX_LIMIT)]


class BudgetEntry(_Section):
    """Limits over a sliding window of time, which all the workers on a store share."""

    tools: Annotated[Several[ToolGlob], Field(min_length=1)] = ["*"]
    per: Several[str] = []
    """Context keys, or `conversation`. Each of their values gets a count of its own."""
    window: Annotated[str, _checked(window_seconds)]
    """Such as 30s, 10m, 24h or 7d."""
    calls: Annotated[int, BeforeValidator(_number), Field(ge=0, le=MAX_LIMIT)] | None = None
    total: TotalEntry | None = None
    repeats: Annotated[int, BeforeValidator(_number), Field(ge=1, le=MAX_LIMIT)] | None = None
    """How often one tool may be called with the same arguments."""
    otherwise: Otherwise = "block"
    mode: Mode | None = None

    @property
    def measures(self) -> list[str]:
        return [measure for measure in ("calls", "total", "repeats") if getattr(self, measure) is not None]

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        if not self.measures:
            raise ValueError("it limits nothing; give it `calls`, `total` or `repeats`")
        return self


class ConversationEntry(_Section):
    enabled: bool = True
    """Whether to track where values came from."""
    user: Trust = "trusted"
    ttl_seconds: Annotated[Number, Field(gt=0, le=10 * 365 * 24 * 3600)] = Tracking().ttl_seconds
    """How long the state of an idle conversation is kept."""


class PolicyDocument(_Section):
    """A toolcustoms policy."""

    model_config = ConfigDict(title="toolcustoms policy")

    version: Literal[1]
    preset: Annotated[_Preset, _choice(_Preset)] = "default"
    block_at: AnySeverity | None = None
    ask_at: AnySeverity | None = None
    mode: Mode = "enforce"
    unlisted: Unlisted = "inspect"
    """What to do with tools that are not named under tools."""
    base: Folder | None = None
    """The absolute folder that relative paths start from."""
    ignore: Several[str] = []
    conversation: ConversationEntry = ConversationEntry()
    rules: dict[str, RuleEntry] = Field(default={})
    tools: dict[ToolGlob, ToolEntry] = Field(default={})
    """By name or glob. Every matching entry applies."""
    budgets: dict[str, BudgetEntry] = Field(default={})

    def constraints(self) -> Iterator[tuple[Path, Constraint]]:
        for tool, entry in self.tools.items():
            for argument, tiers in entry.args.items():
                for index, constraint in enumerate(tiers):
                    yield ("tools", tool, "args", argument, index), constraint


def validate(document: Any, source: PolicySource) -> PolicyDocument:
    """Raises `PolicyError` with a line for each problem: its place, what is wrong, and the remedy."""
    if isinstance(document, Mapping) and str(version := document.get("version")) != str(POLICY_VERSION):
        if version is None:
            raise source.error((), f"there is no version; start with `version: {POLICY_VERSION}`")
        newer = isinstance(version, int) and version > POLICY_VERSION
        remedy = "upgrade toolcustoms to use it" if newer else f"write `version: {POLICY_VERSION}`"
        raise source.error(("version",), f"this release reads version {POLICY_VERSION}, not {version!r}; {remedy}")
    try:
        parsed = PolicyDocument.model_validate(
            {**document, "version": POLICY_VERSION} if isinstance(document, Mapping) else document
        )
    except ValidationError as error:
        raise PolicyError("\n".join(_describe(problem, source) for problem in error.errors())) from None
    _check_bases(parsed, source)
    return parsed


def _describe(problem: Any, source: PolicySource) -> str:
    context = problem.get("ctx", {})
    path = (*(step for step in problem["loc"] if step != "[key]"), *([context["key"]] if "key" in context else []))
    return str(source.error(path, str(context.get("error", problem["msg"]))))


def _check_bases(policy: PolicyDocument, source: PolicySource) -> None:
    for path, base in [((), policy.base), *((path, constraint.base) for path, constraint in policy.constraints())]:
        if base is not None and not is_absolute(base):
            raise source.error((*path, "base"), "must be an absolute path")
    for path, constraint in policy.constraints():
        for key in ("within", "not_within"):
            folders = getattr(constraint, key)
            if isinstance(folders, list) and not (constraint.base or policy.base or all(map(is_absolute, folders))):
                raise source.error((*path, key), "a relative folder needs a `base`; add one, or write it in full")
