"""The SQL that a command hands to a database's client."""

from __future__ import annotations

from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.shell.model import Command, Word
from toolcustoms.reading.shell.options import option_values

SQL_CLIENTS = vocabulary("psql mysql mariadb sqlite3 sqlite duckdb sqlcmd clickhouse-client cqlsh snowsql cockroach")


def sql_statements(command: Command) -> list[Word]:
    statements = option_values(command.args, "ceqQ", "--command", "--execute", "--query")
    if command.program in ("sqlite3", "sqlite", "duckdb"):
        statements += command.operands[1:]
    if command.stdin and command.stdin != "$_":
        statements.append(command.stdin)
    return statements
