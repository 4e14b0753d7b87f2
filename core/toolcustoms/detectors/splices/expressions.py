"""Finds code for template engines, interpreters, directories and document stores in a plain value."""

from __future__ import annotations

from toolcustoms.detectors.interface import Rule, RuleFamily
from toolcustoms.reading.patterns import PatternSet
from toolcustoms.records import Severity

FAMILY = RuleFamily("parameter.command-injection")

LOOKUP = FAMILY.add(
    "splice.lookup",
    Severity.CRITICAL,
    "The value holds a JNDI lookup or an external XML entity, which makes a server load what it names",
    hits=["${jndi:ldap://h.invalid/a}", "${${lower:j}ndi:dns://h.invalid}", '<!ENTITY a SYSTEM "file:///a">'],
    misses=["${name:-guest}", "java:comp/env/jndi"],
)
TEMPLATE = FAMILY.add(
    "splice.template",
    Severity.HIGH,
    "The value holds a template expression that probes or escapes the template engine",
    hits=["{{7*7}}", "{{ cycler.__init__.__globals__ }}", "${T(java.lang.Runtime).getRuntime()}"],
    misses=["Hello {{ user.name }}", "${price * 2}"],
)
CODE = FAMILY.add(
    "splice.code",
    Severity.HIGH,
    "The value holds code that would run a program if the value were evaluated",
    hits=["__import__('os').system('id')", "1;require('child_process').exec('id')", "<?php system($_GET[0]); ?>"],
    misses=["solar system (planets)", "os.system", "how do I replace os.system('ls') with subprocess in my script"],
)
QUERY_OPERATOR = FAMILY.add(
    "splice.query-operator",
    Severity.HIGH,
    "The value holds a NoSQL, LDAP or XPath operator that changes what a query matches",
    hits=["user[$ne]=1", "*)(uid=*))(|(uid=*", "x'; return true; //", ("login", {"password": {"$ne": None}})],
    misses=["(&(objectClass=person)(uid=*))", ("find", {"filter": {"age": {"$gt": 30}}})],
)

_TAG = r"(?:\{\{|\{%|[$#*%@]\{|<%=?|\[\[\$?\{?)"
_RUNS = (
    r"(?:(?:__import__|\bimport_module)\s*\(\s*['\"]|\b(?:os\.(?:system|popen|exec\w+)|subprocess\.\w+|IO\.popen"
    r"|Kernel\.\w+)\(\s*[\['\"]"
    r"|\brequire\s*\(\s*['\"`](?:node:)?(?:child_process|fs|net)['\"`]\s*\)\s*[.\[]"
    r"|\bprocess\.(?:mainModule|binding\()|getRuntime\(\)\s*\.exec"
    r"|new\s+(?:java\.lang\.)?ProcessBuilder\(|__(?:class|base|init)__\.__"
    r"|__(?:subclasses__\(|globals__[.\[]|builtins__[.\[])|constructor\.constructor\("
    r"|(?:^|[^\w.])(?:system|exec|shell_exec|passthru|popen|proc_open|eval|assert)\(\s*(?:['\"`]|\$\w|base64_"
    r"|atob|chr\(|compile\(|String\.)"
    r"|\bphpinfo\s*\(\s*\)|<\?(?:php\s|=)|\bfile_(?:get|put)_contents\(\s*['\"]|_\$\$ND_FUNC|!!python/object"
    r"|['\"]\.execute\(\))"
)
# Each pattern is tagged with whether it is sure enough for text that reads as a sentence.
_EXPRESSIONS = PatternSet(
    {
        (LOOKUP, True): (
            r"(?i)\$\{jndi:\w+:|\$\{[^\s{}]*\$\{(?:(?:lower|upper|date):|[^\s{}]*:-\w\})"
            r"|<!ENTITY\s+(?:%\s*)?\S+\s+(?:SYSTEM|PUBLIC)\s"
        ),
        (LOOKUP, False): r"(?i)\$\{jndi\b",
        (TEMPLATE, True): (
            rf"{_TAG}[^}}\n]*(?:__(?:class|globals|mro|subclasses|builtins|import|init)__|T\(java\.|@java\.lang"
            rf"|getRuntime\("
            r"|#_?memberAccess|\.getClass\(\)|\.forName\(|constructor\.constructor|_self\.env"
            r"|\b(?:popen|system|exec|execSync|passthru)\(|\(['\"]system['\"]\))"
            r"|freemarker\.template\.utility\.\w+['\"]"
        ),
        (TEMPLATE, False): (
            rf"{_TAG}\s*\d+\s*\*\s*'?\d+'?\s*(?:\}}|%>|\]\])|\{{\{{\s*(?:config(?:\.items\(\))?|self"
            rf"|request\.(?:environ|application)\S*)\s*\}}\}}|\{{php\}}|\$\{{@\w+\("
        ),
        (CODE, True): rf"^\S*{_RUNS}|^\S*[;)]\s*(?:import \w+;\s*)?{_RUNS}|^import \w+; *{_RUNS}",
        (CODE, False): _RUNS,
        (QUERY_OPERATOR, True): (
            r"^[^'\"]*['\"]\s*(?:;\s*(?:return\s+(?:true|1|this\.|['\"])|while\s*\(\s*(?:true|1)|sleep\(\d"
            r"|var\s+\w+\s*=)|(?:\|\||&&)\s*this\.\w"
            r"|,\s*\$(?:or|where|ne|gt)\s*:|\]\s*\|\s*//)"
        ),
        (QUERY_OPERATOR, False): (
            r"\[\$(?:ne|eq|gte?|lte?|regex|where|n?in|exists|n?or|not)\]|^[^(]*\)+\s*\([|&!]?\(?(?:\w+\s*=|[&|]\))"
            r"|^\{\s*\$(?:ne|gt)\s*:\s*(?:null|1|''|\"\")\s*\}$|\$where['\"]?\s*:\s*['\"]"
        ),
    }
)
_SCREEN = PatternSet({True: r"[{$]|<[?%!]|\w\s*\(['\"`$\[)\w]|__|!!|\)\s*\(|['\"]\s*[;|&\]]|process\."})
_CREDENTIALS = frozenset({"password", "passwd", "pass", "pwd", "pin", "token", "secret", "otp", "api_key", "username"})
_MATCHES_ANYTHING = frozenset({"$ne", "$gt", "$gte", "$regex", "$nin", "$exists", "$where", "$not"})


def judge_expression(data: bytes, *, prose: bool) -> Rule | None:
    if not _SCREEN.matching(data):
        return None
    return next((rule for rule, sure in _EXPRESSIONS.matching(data) if sure or not prose), None)


def is_operator_for_credential(name: str, argument: object) -> bool:
    """Whether a query operator stands where a login expects text. Inside a filter, operators are ordinary."""
    return name in _CREDENTIALS and isinstance(argument, dict) and not _MATCHES_ANYTHING.isdisjoint(argument)
