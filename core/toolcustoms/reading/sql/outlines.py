"""Reads SQL as outlines: its tokens as one line of text, which patterns can search.

We do not know which database will run a statement, so a text has an outline for each way that one might read it.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from toolcustoms.reading.patterns import PatternSet, utf8
from toolcustoms.reading.sql.names import SETTINGS
from toolcustoms.reading.sql.tokens import readings
from toolcustoms.records import Effect


@dataclass(frozen=True, slots=True)
class Outline:
    """One reading of a text."""

    tokens: bytes
    """Each token between spaces, with `;` at both ends. A literal is `'N`, its index; a quoted name is `"name`."""
    literals: tuple[str, ...]
    complete: bool
    """False when a quote or a comment never closes. What came before it is still here, since it may still run."""


def read_sql(text: str) -> tuple[Outline, ...]:
    """The distinct readings of `text`. Raises `LimitExceeded` past `MAX_SQL_CHARS`."""
    # `* /` is what is left of a comment that MySQL runs.
    return tuple(
        Outline(utf8(" ".join([" ;", *each.tokens, "; "]).replace(" * / ", " ")), each.literals, each.complete)
        for each in readings(text)
    )


# The pieces below are patterns over `Outline.tokens`.
NAME = r"(@ |# )*[^ ;(),]+( (\. )+[^ ;(),]+)*"
OBJECT = (
    r"(table|database|schema|index|view|user|role|login|function|procedure|proc|trigger|extension|sequence|type"
    r"|tablespace|keyspace|event|policy|rule|owned|column|partition|server|system|macro|secret|stage|warehouse)"
)
# T-SQL needs no semicolon between statements.
_UNSEPARATED = r" ; (select|declare|set|print|use|if|while) [^;]*[^.,;]"
DROPS = rf" drop ((materialized|temporary|temp|foreign|external|public) )?{OBJECT} "
TRUNCATES = rf" truncate table | (;|begin|then) truncate (only )?{NAME} "
DELETES = rf" delete (\w+ ){{0,3}}from |( (;|begin|then|\))|{_UNSEPARATED}) delete [^ ;(),=] ?"
UPDATES = rf" update (\w+ ){{0,2}}{NAME} ((as )?[^ ;(),]+ )?set |( [;()]|{_UNSEPARATED}) update [^;]* set "
RUNS_TEXT = r" (exec|execute) (immediate |\( |'|format )| \"?(sp_executesql|dblink\w*|query_to_xml) | ; (do|prepare) "
RUNS_PROGRAM = (
    r" \"?(xp_(cmdshell|reg\w+|servicecontrol)|sp_(oacreate|oamethod|execute_external_script|add_jobstep)"
    r"|dbms_java\w*|dbms_scheduler \. create_job) "
    r"| \"?(sys_(exec|eval)|load_extension|os_command|shellexec|fts3_tokenizer) \( | (to|from) program '| soname '"
    r"| language \"?(plpython\d?u|plperlu|pltclu|plsh|c) (strict|as|;) | ; create (or replace )?(alias|assembly) "
    r"| ; (\\ !|\. (shell|system|load)|! !) | sp_configure '"
)
WRITES_FILE = (
    r" into (out|dump)file | \"?(lo_export|pg_file_(write|unlink|rename)|writefile|file_write|csvwrite) \( "
    r"| \"?(sp_makewebtask|utl_file) | set (global |@ @ global \. )(general|slow_query)_log_file "
)
CONNECTS = (
    r" \"?(utl_(http|inaddr|tcp|smtp)|dbms_ldap|httpuritype|xp_(dirtree|fileexist|subdirs)) "
    r"| \"?(openrowset|opendatasource|dblink(_connect|_exec)?) \( "
)
_SENDS = r" \"?(http(_(get|post|put|patch|delete))?|query_export_to_s3|dblink_\w+) \( "

# A function is taken at its name, since extensions and users add their own.
_CHANGING_FUNCTIONS = (
    r"setval|nextval|set_config|lowrite|lo_(import|unlink|create?|put|from_bytea|truncate\w*)|(get|release)_lock"
    r"|pg_(stat_(statements_)?|try_|logical_|replication_(slot|origin)_|wal_replay_)?"
    r"(terminate|cancel|reset|reload|rotate|switch|promote|create|drop|copy|advance|notify|emit|pause|resume"
    r"|import|advisory|backup_st(art|op)|st(art|op)_backup|slot_get)(_\w+)?|system\$(abort|cancel|set|enable|disable)\w*"
    r"|(insert|update|upsert|create|alter|grant|revoke|reset|refresh)_\w+|cron \. (un)?schedule\w*"
)
_DELETING_FUNCTIONS = r"(delete|drop|truncate|purge)_\w+|dropgeometry\w+"
# A table, an alias or a CTE with a list of columns looks like a call.
_NAMED_LIKE_ONE = r"\"?(?:insert|update|upsert|create|alter|grant|revoke|reset|refresh|delete|drop|truncate|purge)_\w++"
_DECLARED = re.compile(
    rf"( (?:as|into|table|view|exists|references) )(?:[^ ]++ \. )?{_NAMED_LIKE_ONE}(?= \( )"
    rf"|( ){_NAMED_LIKE_ONE}(?= \( (?:[^ ()]++ )*+\) "
    r"as (?:not )?(?:materialized )?\( (?:select|values|with|\() )".encode()
)
_CHANGES = (
    r" (insert|replace|merge|upsert) (\w+ ){0,2}(into|overwrite) | ; (insert|merge) | ; replace [^(]"
    rf"|{_UNSEPARATED} insert [^ ;(),=]"
    rf"|(?:[^w]|[^o]w) (create|alter) (\w+ ){{0,4}}{OBJECT} | into [^@:]| (grant|revoke) [^;]* (to|from) "
    r"| ; (create|alter|rename|comment|vacuum|reindex|cluster|refresh|attach|restore|backup|load|import|optimize"
    r"|reassign|shutdown|kill|flush|install|export) | ; copy [^;(]*(\( [^;()]*\) )?from | ; copy [^;]* to '"
    r"| ; set (global|persist|password) | ; pragma [^;]*= "
    rf"| ; pragma ([^ ;]+ \. )?({'|'.join(sorted(SETTINGS))}) \( "
    rf"| \"?({_CHANGING_FUNCTIONS}) \( | next value for | \. nextval "
)
_EFFECTS = PatternSet(
    {
        Effect.WRITE: f"{_CHANGES}|{UPDATES}|{WRITES_FILE}",
        Effect.DELETE: f"{DROPS}|{TRUNCATES}|{DELETES}| ; drop | then delete "
        rf"| \"?({_DELETING_FUNCTIONS}) \( ",
        Effect.EXECUTE: f"{RUNS_PROGRAM}|{RUNS_TEXT}| ; (exec|execute|call) |{_UNSEPARATED} exec(ute)? [^ ;),=]",
        Effect.NETWORK: f"{CONNECTS}|{_SENDS}",
    }
)
# Numbers need no space after them, so a word may start straight after one.
_MAY_HAVE_EFFECTS = PatternSet(
    {
        True: r"(?i)(^|[^a-z_])((insert|merge|upsert|into|overwrite|update|delete|drop|truncate|create|alter|grant"
        r"|revoke|rename|comment|vacuum|reindex|cluster|refresh|attach|restore|backup|load|import|optimize|reassign"
        r"|shutdown|kill|flush|install|export|copy|set|pragma|exec|execute|call|do|prepare|program|soname|shell|system"
        r"|setval|nextval|set_config|writefile|file_write|csvwrite|load_extension|os_command|shellexec|query_to_xml)\b"
        r"|(xp|sp|lo|pg|utl|dbms|sys|fts3)_|dblink|openrowset|opendatasource|httpuritype|replace\b\s*[^\s(])"
        rf"|{_CHANGING_FUNCTIONS}|{_DELETING_FUNCTIONS}|schedule|next\s+value|http\w*\W*\(|_to_s3"
        r"|[\\!]\s*!|\d\.?e[a-z]|0x[0-9a-f]*[g-z]"
    }
)
_READS = frozenset({Effect.READ})


def sql_effects(text: str) -> frozenset[Effect]:
    """What `text` could do, under any dialect's reading of its quoting. A text that changes nothing reads."""
    if not _MAY_HAVE_EFFECTS.matching(utf8(text)):
        return _READS
    outlines = (_DECLARED.sub(rb"\1\2x", outline.tokens) for outline in read_sql(text))
    return frozenset(effect for tokens in outlines for effect in _EFFECTS.matching(tokens)) or _READS
