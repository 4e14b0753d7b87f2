"""What other programs rely on, against public-surface.txt. `python -m tests.test_stability` rewrites the listing.

A release's own listing is kept among the fixtures, and each of its lines must still hold.

Annotations and help texts are left out: they change no call, and each Python version prints them differently.
"""

import argparse
import ast
import dataclasses
import inspect
import re
import tomllib
import typing
from enum import Enum
from functools import cached_property
from importlib import import_module
from pathlib import Path

import pytest
from starlette.routing import Route

import toolcustoms
from toolcustoms.cli import DECISION_EXITS, build_parser
from toolcustoms.detectors.catalogue import CATALOGUE
from toolcustoms_hooks.checks import self_protection
from toolcustoms_hooks.checks.policies import RepositoryPolicy
from toolcustoms_hooks.cli.parser import build_parser as build_hooks_parser
from toolcustoms_mcp.cli import build_parser as build_mcp_parser
from toolcustoms_web.cli import build_parser as build_web_parser
from toolcustoms_web.cli import serve
from toolcustoms_web.people import People
from toolcustoms_web.sign_in import app_with_sign_in

LISTING = Path(__file__).with_name("public-surface.txt")
RELEASED = sorted(Path(__file__).parent.glob("fixtures/*/public-surface.txt"))
# Defaults that were changed on purpose, each of which is in the changelog.
CHANGED_DEFAULTS = {"max_values=250000,": "max_values=2000000,"}
MODULES = (
    "toolcustoms",
    "toolcustoms.cli",
    "toolcustoms.gate",
    "toolcustoms.otel",
    "toolcustoms.report",
    "toolcustoms_hooks.claude_agent_sdk",
    "toolcustoms_langchain",
    "toolcustoms_mcp",
    "toolcustoms_openai_agents",
    "toolcustoms_pydantic_ai",
    "toolcustoms_web",
)
PROTOCOL_METHODS = {"__call__", "__bool__", "__enter__", "__exit__", "__aenter__", "__aexit__"}


class Verbatim(str):
    __repr__ = str.__str__


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("toolcustoms")


def shown(value):
    """A default value, with no address in memory."""
    if isinstance(value, Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, str | bytes | int | float | None) or value in ((), [], {}):
        return repr(value)
    names = [name for name in toolcustoms.__all__ if getattr(toolcustoms, name) is value]
    return names[0] if names else "..."


def signature(function):
    parameters = [
        each.replace(
            annotation=each.empty, default=each.empty if each.default is each.empty else Verbatim(shown(each.default))
        )
        for each in inspect.signature(function).parameters.values()
    ]
    return f"{inspect.Signature(parameters)}{' async' if inspect.iscoroutinefunction(function) else ''}"


def members(name, cls):
    ours = {key: member for base in reversed(cls.__mro__) if is_ours(base) for key, member in vars(base).items()}
    for key, member in sorted(ours.items()):
        if key.startswith("_") and key not in PROTOCOL_METHODS:
            continue
        if isinstance(member, property | cached_property):
            yield f"{name}.{key} property"
        elif inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
            yield f"{name}.{key}{signature(getattr(cls, key))}"


def describe_class(name, cls):
    bases = [base.__name__ for base in cls.__mro__[1:] if issubclass(base, BaseException)]
    yield f"{name} class" + (f" < {' < '.join(bases)}" if bases else "")
    if issubclass(cls, Enum):
        yield from (f"{name}.{member.name} = {member.value!r}" for member in cls)
    elif typing.is_typeddict(cls):
        yield from (f"{name}[{key!r}]" for key in cls.__annotations__)
    else:
        if issubclass(cls, tuple):
            yield f"{name}{signature(cls)}"
        elif is_ours(cls.__init__):
            yield f"{name}.__init__{signature(cls.__init__)}"
        fields = [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else ()
        # A framework's own fields change with its version.
        ours = {key for base in cls.__mro__ if is_ours(base) for key in inspect.get_annotations(base)}
        yield from (f"{name}.{field} field" for field in fields if field in ours and not field.startswith("_"))
        yield from members(name, cls)


def public_names():
    described = {}
    for module in map(import_module, MODULES):
        for key in sorted(module.__all__):
            name, thing = f"{module.__name__}.{key}", getattr(module, key)
            if inspect.isclass(thing) and described.setdefault(thing, name) != name:
                yield f"{name} is {described[thing]}"
            elif inspect.isclass(thing):
                yield from describe_class(name, thing)
            else:
                yield name + (signature(thing) if inspect.isfunction(thing) else "")


def commands(parser):
    yield parser.prog
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from commands(command)
        elif not isinstance(action, argparse._HelpAction):
            takes = {0: "", None: " VALUE"}.get(action.nargs, f" VALUE{action.nargs}")
            words = [parser.prog, f"{'|'.join(action.option_strings)}{takes}".strip()]
            if action.choices:
                words.append("{" + ",".join(map(str, action.choices)) + "}")
            if action.required and action.option_strings:
                words.append("required")
            if action.default and action.default != argparse.SUPPRESS:
                words.append(f"default={shown(action.default)}")
            yield " ".join(words)


def web_routes():
    for route in app_with_sign_in(toolcustoms.Customs(), People("never-read.json")).routes:
        if isinstance(route, Route) and not route.path.startswith("/static/"):
            yield from (f"{method} {route.path}" for method in sorted(route.methods - {"HEAD"}))


def web_variables():
    return sorted(text for text in vars(serve).values() if isinstance(text, str) and text.startswith("TOOLCUSTOMS_"))


def surface():
    sections = {
        "Names, with refusal reasons and every command's exit codes among the enums": public_names(),
        "Rules and their detectors": sorted({f"{rule.id} {rule.detector}" for rule in CATALOGUE}),
        "Rules of the hooks": sorted([*(rule.id for rule in self_protection.RULES), RepositoryPolicy.id]),
        "Commands": [
            *commands(build_parser()),
            *commands(build_hooks_parser()),
            *commands(build_mcp_parser()),
            *commands(build_web_parser()),
        ],
        "Routes of the web page": web_routes(),
        "Environment variables of the web page": web_variables(),
        "Exit codes of decisions": [f"{decision} {code.value}" for decision, code in DECISION_EXITS.items()],
    }
    return "\n".join("\n".join([f"# {title}", *lines, ""]) for title, lines in sections.items())


def test_the_public_surface_is_as_listed():
    assert surface() == LISTING.read_text(encoding="utf-8"), "if this is meant, run: python -m tests.test_stability"


SIGNATURE = re.compile(r"([\w.]+)(\(.*\))( async)?")


def parameters(text):
    """Those that can be passed by position and those that cannot, each as its name and its default."""
    found = ast.parse(f"def _{text}: ...").body[0].args
    placed = [f"{each.arg}/" for each in found.posonlyargs] + [each.arg for each in found.args]
    defaults = [None] * (len(placed) - len(found.defaults)) + list(map(ast.unparse, found.defaults))
    named = {
        each.arg: value and ast.unparse(value) for each, value in zip(found.kwonlyargs, found.kw_defaults, strict=True)
    }
    named |= {stars: "any" for stars, given in (("*", found.vararg), ("**", found.kwarg)) if given}
    return list(zip(placed, defaults, strict=True)), named


def still_holds(old, new):
    """Whether the new line is the old one, or the same function with only optional parameters added."""
    before, after = SIGNATURE.fullmatch(old), SIGNATURE.fullmatch(new)
    if not (before and after and before.group(1, 3) == after.group(1, 3)):
        return old == new
    (old_placed, old_named), (new_placed, new_named) = parameters(before[2]), parameters(after[2])
    added = [*new_placed[len(old_placed) :], *new_named.items() - old_named.items()]
    return (
        new_placed[: len(old_placed)] == old_placed
        and old_named.items() <= new_named.items()
        and all(default is not None for _, default in added)
    )


@pytest.mark.parametrize("listing", RELEASED, ids=lambda path: path.parent.name)
def test_every_line_of_a_released_listing_still_holds(listing):
    released, today = listing.read_text(encoding="utf-8"), set(surface().splitlines())
    for old, new in CHANGED_DEFAULTS.items():
        released = released.replace(old, new)
    changed = [line for line in released.splitlines() if line not in today and not line.startswith("#")]
    assert [old for old in changed if not any(still_holds(old, new) for new in today)] == []


@pytest.mark.parametrize(
    ("new", "holds"),
    [
        ("f(a, b=1, e=None, *, c, d=2, g=3)", True),
        ("f(a, b=1, *, d=2, c)", True),
        ("f(a, b=1, *, c)", False),
        ("f(a, b=1, *, c, d=3)", False),
        ("f(a, b=1, *, c, d=2, needed)", False),
        ("f(a, e=None, b=1, *, c, d=2)", False),
        ("f(a, /, b=1, *, c, d=2)", False),
        ("f(a, b=1, *, c, d=2) async", False),
        ("g(a, b=1, *, c, d=2)", False),
    ],
)
def test_only_an_optional_parameter_may_be_added(new, holds):
    assert still_holds("f(a, b=1, *, c, d=2)", new) is holds


def test_every_distribution_has_the_cores_version_and_needs_that_core():
    root, version = Path(__file__).parents[1], toolcustoms.__version__
    files = [root / "pyproject.toml", *root.glob("adapters/*/pyproject.toml")]
    core, *adapters = (tomllib.loads(file.read_text(encoding="utf-8"))["project"] for file in files)
    assert {project["version"] for project in (core, *adapters)} == {version}
    assert all(f"toolcustoms=={version}" in project["dependencies"] for project in adapters)
    assert f"\n## {version}\n" in (root / "CHANGELOG.md").read_text(encoding="utf-8")


if __name__ == "__main__":
    LISTING.write_text(surface(), encoding="utf-8")
