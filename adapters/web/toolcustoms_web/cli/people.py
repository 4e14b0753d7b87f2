"""`toolcustoms-web people`: who may sign in."""

from __future__ import annotations

import argparse
import sys
import unicodedata
from collections.abc import Callable

from toolcustoms.cli import (
    BadInput,
    Commands,
    Exit,
    Parser,
    add_context_option,
    add_format_option,
    say,
    say_json,
    wants_json,
)
from toolcustoms_web.people import Account, People, hash_of, new_token
from toolcustoms_web.person import Person


def add_file_option(parser: Parser) -> None:
    parser.add_argument("--people", default="toolcustoms-people.json", metavar="FILE", help="default: %(default)s")


def register(commands: Commands) -> None:
    actions = commands.add_parser("people", help="manage who may sign in").add_subparsers(
        metavar="ACTION", required=True
    )

    def action(name: str, run: Callable[[argparse.Namespace], Exit], help: str) -> Parser:
        parser: Parser = actions.add_parser(name, help=help, description=help)
        if run is not list_people:
            parser.add_argument("name", type=_name, metavar="NAME", help="as your agents' context spells it")
        add_file_option(parser)
        parser.set_defaults(run=run)
        return parser

    adding = action("add", add, "add a person, and print their token; --context limits what they see")
    changing = action("change", change, "replace a person's roles or limits; what is not given stays")
    for parser in (adding, changing):
        parser.add_argument("--role", type=_name, action="append", help="repeatable")
        add_context_option(parser)
    changing.add_argument("--no-roles", action="store_true", help="take every role away")
    changing.add_argument("--no-context", action="store_true", help="let them see everything")
    action("new-token", replace_token, "print a new token, and sign the person out")
    action("remove", remove, "remove a person, and sign them out")
    add_format_option(action("list", list_people, "show everyone"))


def _name(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise argparse.ArgumentTypeError("it must not be blank or hold invisible characters")
    return text.strip()


def _context(options: argparse.Namespace) -> dict[str, list[str]]:
    pairs = options.context or ()
    return {key: [value for other, value in pairs if other == key] for key, _ in pairs}


def _place(accounts: list[Account], name: str) -> int | None:
    return next((at for at, each in enumerate(accounts) if _folded(each.person.name) == _folded(name)), None)


def _folded(name: str) -> str:
    """As a policy's `other_than` compares names."""
    return unicodedata.normalize("NFKC", name).casefold()


def _known_place(accounts: list[Account], options: argparse.Namespace) -> int:
    if (place := _place(accounts, options.name)) is None:
        raise BadInput(f"{options.people} has nobody called {options.name}")
    return place


def _hand_over(token: str) -> Exit:
    print("This token is shown only once:", file=sys.stderr)
    say(token)
    return Exit.OK


def add(options: argparse.Namespace) -> Exit:
    person, token = Person(name=options.name, roles=options.role or (), context=_context(options)), new_token()
    with People(options.people).changing() as accounts:
        if _place(accounts, person.name) is not None:
            raise BadInput(f"{person.name} is there already; use `people change` or `people new-token`")
        accounts.append(Account(person, hash_of(token)))
    return _hand_over(token)


def change(options: argparse.Namespace) -> Exit:
    if not (options.role or options.context or options.no_roles or options.no_context):
        raise BadInput("say what to change: --role, --context, --no-roles or --no-context")
    with People(options.people).changing() as accounts:
        old, token_hash = accounts[place := _known_place(accounts, options)]
        roles = options.role or (() if options.no_roles else old.roles)
        context = _context(options) or ({} if options.no_context else old.context)
        accounts[place] = Account(Person(name=old.name, roles=roles, context=context), token_hash)
    say(_described(accounts[place].person))
    return Exit.OK


def replace_token(options: argparse.Namespace) -> Exit:
    token = new_token()
    with People(options.people).changing() as accounts:
        place = _known_place(accounts, options)
        accounts[place] = Account(accounts[place].person, hash_of(token))
    return _hand_over(token)


def remove(options: argparse.Namespace) -> Exit:
    with People(options.people).changing() as accounts:
        person, _ = accounts.pop(_known_place(accounts, options))
    say(f"removed {person.name}")
    return Exit.OK


def list_people(options: argparse.Namespace) -> Exit:
    people = [account.person for account in People(options.people).accounts()]
    if wants_json(options):
        for person in people:
            say_json({"name": person.name, "roles": person.roles, "context": person.context})
    else:
        say(*map(_described, people) if people else [f"{options.people} has nobody in it"])
    return Exit.OK


def _described(person: Person) -> str:
    limits = ", ".join(f"{key}={' or '.join(values)}" for key, values in person.scope)
    return f"{person.name}  roles: {', '.join(person.roles) or 'none'}  sees: {limits or 'everything'}"
