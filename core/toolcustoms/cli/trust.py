"""`toolcustoms sign`, `verify` and `mint`."""

from __future__ import annotations

import argparse
from dataclasses import replace
from typing import Any

from toolcustoms.api.customs import Customs
from toolcustoms.cli.console import BadInput, Commands, Exit, add_format_option, as_bad_input, say, say_json, wants_json
from toolcustoms.cli.inputs import parse_tool, read_bytes, read_json
from toolcustoms.cli.keys import add_key_option, private_key
from toolcustoms.records import Decision, ToolSpec
from toolcustoms.trust.credentials import mint_credential
from toolcustoms.trust.manifests import Publisher, as_publishers, sign_manifest


def register(commands: Commands) -> None:
    parser = commands.add_parser("sign", help="print a signed manifest for a tool")
    parser.add_argument("--tool", required=True, metavar="NAME")
    parser.add_argument("--publisher", required=True, metavar="ID")
    parser.add_argument("--tool-version", required=True, metavar="VERSION")
    parser.add_argument(
        "--definition", type=_not_empty, metavar="FILE", help="the tool as JSON, to lock its description and schema too"
    )
    add_key_option(parser)
    parser.set_defaults(run=sign)

    parser = commands.add_parser("verify", help="check a manifest against trusted keys; exits 1 if it does not hold")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("file", nargs="?", default="-", metavar="FILE", help="the manifest; default: standard input")
    source.add_argument("--json", metavar="TEXT", help="the manifest itself")
    parser.add_argument(
        "--trusted", required=True, action="append", metavar="ID=KEY", help="or a JSON file of them; repeatable"
    )
    parser.add_argument("--tool-version", type=_not_empty, metavar="VERSION", help="the version to expect")
    parser.add_argument(
        "--definition", type=_not_empty, metavar="FILE", help="the tool as JSON; needed if the manifest locks it"
    )
    add_format_option(parser)
    parser.set_defaults(run=verify)

    parser = commands.add_parser("mint", help="print a Vouch credential for one call")
    parser.add_argument("--tool", required=True, metavar="NAME")
    parser.add_argument("--target", required=True, help="the server's target, which by default is its name")
    bound = parser.add_mutually_exclusive_group(required=True)
    bound.add_argument("--args", metavar="JSON", help="the call's exact arguments")
    bound.add_argument("--resource", help="for a tool that binds one argument")
    parser.add_argument("--issuer", type=_not_empty, metavar="DID", help="a did:web; default: the key's own did:key")
    parser.add_argument("--valid-seconds", type=int, default=300, metavar="N", help="default: 300")
    add_key_option(parser)
    parser.set_defaults(run=mint)


def _not_empty(text: str) -> str:
    # An unset shell variable must not turn a check off.
    if not text:
        raise argparse.ArgumentTypeError("it is empty")
    return text


def _definition(name: str) -> ToolSpec:
    tool = parse_tool(read_json(read_bytes(name), name), name)
    if isinstance(tool, str):
        raise BadInput(f"{name}: expected the tool's definition, not only its name")
    return tool


def sign(options: argparse.Namespace) -> Exit:
    spec = options.definition and _definition(options.definition)
    if spec and spec.name != options.tool:
        raise BadInput(f"{options.definition} defines {spec.name!r}, not {options.tool!r}")
    with as_bad_input():
        say_json(sign_manifest(spec or options.tool, options.publisher, options.tool_version, private_key(options)))
    return Exit.OK


def verify(options: argparse.Namespace) -> Exit:
    place = options.file if options.json is None else "--json"
    manifest = read_json(read_bytes(options.file) if options.json is None else options.json, place)
    if not isinstance(manifest, dict) or not isinstance(manifest.get("tool"), str) or not manifest["tool"]:
        raise BadInput(f"{place}: expected a manifest, as `toolcustoms sign` prints it")
    if manifest.get("digest") and not options.definition:
        raise BadInput("this manifest locks a definition; give it with --definition FILE")
    tool = _definition(options.definition) if options.definition else manifest["tool"]
    verdict = Customs().inspect_manifest(tool, manifest, trusted_publishers=_trusted(options))
    say_json(verdict.to_dict()) if wants_json(options) else say(*map(str, verdict.findings))
    return Exit.OK if verdict.decision == Decision.ALLOW else Exit.FAILED


def _trusted(options: argparse.Namespace) -> dict[str, Publisher]:
    publishers: dict[str, Publisher] = {}
    for given in options.trusted:
        try:
            for id, publisher in as_publishers(_listed(given)).items():
                publishers[id] = _merged(publishers.get(id, publisher), publisher)
        except (TypeError, ValueError, AttributeError) as error:
            raise BadInput(f"--trusted: expected each publisher's id with its keys ({error})") from None
    return {id: replace(each, version=options.tool_version or each.version) for id, each in publishers.items()}


def _listed(given: str) -> Any:
    if given.startswith("{"):
        return read_json(given, "--trusted")
    id, is_pair, key = given.partition("=")
    if is_pair:
        return {id: key}
    if given.startswith("did:key:"):
        raise BadInput("--trusted: say whose key this is, as ID=KEY")
    return read_json(read_bytes(given), "--trusted")


def _merged(first: Publisher, second: Publisher) -> Publisher:
    """Naming a publisher again adds keys, and never lifts a limit that either mention sets."""
    unlimited, limits = Publisher(keys=first.keys), {}
    for name in ("version", "tools"):
        stated = [getattr(each, name) for each in (first, second) if getattr(each, name) != getattr(unlimited, name)]
        if stated:
            if stated[0] != stated[-1]:
                raise BadInput(f"--trusted: a publisher is given twice, with different {name!r}")
            limits[name] = stated[0]
    return Publisher(keys=(*first.keys, *second.keys), **limits)


def mint(options: argparse.Namespace) -> Exit:
    args = None if options.args is None else read_json(options.args, "--args")
    if options.args is not None and not isinstance(args, dict):
        raise BadInput("--args must be a JSON object")
    given = {name: getattr(options, name) for name in ("tool", "target", "resource", "issuer", "valid_seconds")}
    with as_bad_input():
        print(mint_credential(private_key(options), args=args, **given))
    return Exit.OK
