"""What a statement or a piece of code would do, as far as it shows. The commands that code starts are read as shell."""

from __future__ import annotations

import re
from collections.abc import Iterator

from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.impact.acts import Act, Deed
from toolcustoms.reading.patterns import PatternSet, utf8
from toolcustoms.reading.queries import query_in
from toolcustoms.reading.sql.outlines import sql_effects
from toolcustoms.reading.value import Value
from toolcustoms.records import Effect

_SIGNS = PatternSet(
    {
        "connects": r"requests|httpx|urllib|aiohttp|\bfetch\s*\(|axios|https?['\")]*\.(request|get)|Net::HTTP|curl_"
        r"|smtplib|nodemailer|socket|sendBeacon|XMLHttpRequest|http\.client",
        "sends": r"(?i)\.(post|put|patch|send\w*|connect|request)\s*\(|\b(data|body)\s*[=:]|\bjson\s*=|sendBeacon",
        "deletes": r"\b(rmtree|os\.(remove|removedirs)|(unlink|rmdir)(Sync)?|rmSync|fs\.rm|rm_rf?|File\.delete)\s*\(",
    }
)
_LITERAL = re.compile(r"""(['"])([^'"\s]{1,200}+)\1""")
_TABLE = re.compile(
    r"(?i)\b(?:from|table|into|update|truncate|database|schema)\s++(?:if exists\s++|table\s++)?\W?([\w.]++)"
)
_BY_SQL_EFFECT = {
    Effect.READ: Act.READ,
    Effect.WRITE: Act.CHANGE,
    Effect.DELETE: Act.DELETE,
    Effect.EXECUTE: Act.RUN,
    Effect.NETWORK: Act.PUBLISH,
}


def sql_deeds(statement: str, value: Value) -> Iterator[Deed]:
    effects = value.read(sql_effects) if statement is value.text else sql_effects(statement)
    for effect in sorted(effects):
        yield Deed(_BY_SQL_EFFECT[effect], value, () if effect is Effect.READ else _TABLE.findall(statement))


def query_deeds(call: ToolCall, value: Value) -> list[Deed]:
    return [Deed(_BY_SQL_EFFECT[effect], value) for effect in sorted(query_in(call, value).changes)]


def code_deeds(code: str, value: Value) -> Iterator[Deed]:
    signs = _SIGNS.matching(utf8(code))
    yield Deed(Act.BUILD, value)
    if "connects" in signs:
        yield Deed(Act.PUBLISH if "sends" in signs else Act.OPEN, value, code=code)
    if "deletes" in signs:
        yield Deed(Act.DELETE, value, [found[2] for found in _LITERAL.finditer(code)])
