"""Lists the tables that SQL touches. Imported only for a `tables` constraint, since it loads sqlglot.

sqlglot accepts much that it does not understand. So it is shown only text that `require_read` and `bare_sql` recognise,
every node of its tree must be of a known kind, and a table counts unless it is sure to be a common table expression.
"""

from __future__ import annotations

from collections.abc import Iterator

from sqlglot import exp

from toolcustoms.policy.tables.form import BLANK, bare_sql
from toolcustoms.policy.tables.names import TableName, folded
from toolcustoms.policy.tables.parser import NotRecognised, parsed
from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.sql.names import FUNCTIONS
from toolcustoms.reading.sql.reads import require_read
from toolcustoms.records import Effect

MAX_SQL_CHARS = 20_000

_CHANGES = (exp.Insert, exp.Update, exp.Delete)
_STATEMENTS = (exp.Query, exp.Values, *_CHANGES)
_KNOWN_NODES = (
    *_STATEMENTS,
    *(exp.Condition, exp.Func, exp.Identifier, exp.Var, exp.Star, exp.Alias, exp.Tuple, exp.Interval, exp.IntervalSpan),
    *(exp.DataType, exp.DataTypeParam, exp.AtTimeZone, exp.JSONPath, exp.JSONPathPart, exp.JSONKeyValue, exp.Slice),
    *(exp.With, exp.CTE, exp.From, exp.Join, exp.Lateral),
    *(exp.Table, exp.TableAlias, exp.WithTableHint, exp.TableSample),
    *(exp.Where, exp.Group, exp.Cube, exp.Rollup, exp.GroupingSets, exp.Having, exp.Qualify, exp.Distinct, exp.Lock),
    *(exp.Order, exp.Ordered, exp.Limit, exp.LimitOptions, exp.Offset, exp.Fetch, exp.Any, exp.All, exp.Lambda),
    *(exp.Window, exp.WindowSpec, exp.Filter, exp.WithinGroup, exp.IgnoreNulls, exp.RespectNulls, exp.Kwarg),
    *(exp.Schema, exp.ColumnDef, exp.Returning, exp.OnConflict, exp.National),
)
_TAKES_ALIASES = (exp.Select, exp.Returning, exp.Star, exp.Struct)
_CALLABLE = FUNCTIONS | vocabulary("all any array row some values")
# In a table's place, other functions take a table's name, as DuckDB's `histogram` does, or are a table, in SQLite.
_ROW_FUNCTIONS = vocabulary(
    "explode flatten generate_series json_tree openjson regexp_split_to_table string_split string_to_table unnest"
) | {
    f"{kind}_{ending}"
    for kind in ("json", "jsonb")
    for ending in ("each", "each_text", "array_elements", "array_elements_text", "object_keys", "to_recordset")
}
# In these, `t(x)` can also read the table t, so only their own functions are sure to be functions.
_OWN_ROW_FUNCTIONS = {
    "sqlite": vocabulary("json_each json_tree jsonb_each"),
    "tsql": vocabulary("generate_series openjson string_split"),
}
# In PostgreSQL every table is also a type, whose value shows the table's columns.
_POSTGRES_TYPES = vocabulary(
    "bigint bit bool boolean box bpchar bytea char character cidr circle citext date daterange dec decimal float "
    "float4 float8 geography geometry halfvec hstore inet int int2 int4 int4range int8 int8range integer interval json "
    "jsonb jsonpath line lseg ltree macaddr money name numeric numrange oid path point polygon real regconfig smallint "
    "text time timestamp timestamptz timetz tsquery tsrange tstzrange tsvector uuid varbit varchar vector xml"
) | {"char varying", "character varying", "double precision"}
_ALWAYS_RECURSIVE = ("sqlite", "tsql")


def tables_in(text: str, family: str) -> list[TableName]:
    """Every table that `text` reads or changes. Raises `ValueError` when that cannot be told."""
    if len(text) > MAX_SQL_CHARS:
        raise ValueError(f"it is longer than {MAX_SQL_CHARS:,} characters")
    require_read(text, family, granted=frozenset({Effect.WRITE, Effect.DELETE}))
    with parsed(bare_sql(text, family), family) as statements:
        return [name for statement in statements for name in _tables_of(statement, family)]


def _tables_of(statement: exp.Expr, family: str) -> Iterator[TableName]:
    if not isinstance(statement, _STATEMENTS):
        raise NotRecognised("it is not a query, an INSERT, an UPDATE or a DELETE")
    for node in statement.walk():
        _check_node(node, family)
        if isinstance(node, exp.Identifier):
            node.set("this", folded(node.name, family, is_quoted=node.quoted))
        elif isinstance(node, exp.With) and family in _ALWAYS_RECURSIVE:
            node.set("recursive", True)
    for table in statement.find_all(exp.Table):
        if not (_makes_rows(table.this, family) or _is_common(table) or _is_alias(table, family)):
            yield tuple(part.name for part in table.parts)
    if family == "postgres":
        yield from _possible_row_types(statement)


def _possible_row_types(statement: exp.Expr) -> Iterator[TableName]:
    for kind in statement.find_all(exp.DataType):
        if spelling := kind.meta.get("spelling"):
            name = tuple(folded(part, "postgres", is_quoted=is_quoted) for part, is_quoted in spelling)
            if len(name) > 1 or name[0] not in _POSTGRES_TYPES:
                yield name
        elif not isinstance(kind.parent, exp.DataType):
            raise NotRecognised("it holds a type that is not recognised")


def _check_node(node: exp.Expr, family: str) -> None:
    match node:
        case exp.Anonymous() if node.name.lower() not in _CALLABLE:
            problem = "it may call a function that can read other tables or files"
        case exp.Table() | exp.Lateral() if not (_makes_rows(node.this, family) or _is_named(node, family)):
            problem = "it reads from something other than a table's name or a query"
        case exp.Unnest() if family in _OWN_ROW_FUNCTIONS:
            problem = "it reads from something other than a table's name or a query"
        case exp.Insert() | exp.Update() | exp.Delete() if not _is_named(_target(node), family):
            problem = "it changes something other than a table's name"
        # Two words in brackets may be a statement, such as `(SHOW t)`.
        case exp.Alias() if not isinstance(node.parent, _TAKES_ALIASES):
            problem = "it holds an alias where a query could be"
        case exp.CTE() if node.args.get("scalar") or not isinstance(node.this, _STATEMENTS):
            problem = "WITH names something other than a query"
        case _ if not isinstance(node, _KNOWN_NODES):
            problem = f"it holds a clause that is not recognised ({type(node).__name__})"
        case _:
            return
    raise NotRecognised(problem)


def _makes_rows(source: exp.Expr | None, family: str) -> bool:
    return isinstance(source, exp.Subquery | exp.Unnest) or (
        isinstance(source, exp.Anonymous) and source.name.lower() in _OWN_ROW_FUNCTIONS.get(family, _ROW_FUNCTIONS)
    )


def _target(change: exp.Expr) -> exp.Expr:
    target: exp.Expr = change.this.this if isinstance(change.this, exp.Schema) else change.this
    return target


def _is_named(node: exp.Expr, family: str) -> bool:
    """A literal may be a file, and outside PostgreSQL `ONLY` may be the table."""
    return (
        isinstance(node, exp.Table)
        and isinstance(node.this, exp.Identifier)
        and all(isinstance(part, exp.Identifier) and part.name != BLANK for part in node.parts)
        and (family == "postgres" or not node.args.get("only"))
    )


def _is_common(table: exp.Table) -> bool:
    """Whether it is sure to mean a common table expression. The target of a change never does."""
    if len(table.parts) > 1 or (
        table.arg_key in ("this", "tables") and isinstance(table.parent, (*_CHANGES, exp.Schema))
    ):
        return False
    # sqlglot's own scopes leave out the sources of a change, and a change inside WITH.
    node: exp.Expr = table
    while (outer := node.parent) is not None:
        if isinstance(outer, exp.With):
            visible = outer.expressions[: node.index or 0]
            # Before the last UNION, DuckDB reads the real table of that name.
            if outer.recursive and isinstance(node.this, exp.Union) and _is_inside(table, node.this.expression):
                visible.append(node)
        else:
            clause = outer.args.get("with_")
            visible = clause.expressions if clause and clause is not node else []
        if any(definition.alias == table.name for definition in visible):
            return True
        node = outer
    return False


def _is_alias(table: exp.Table, family: str) -> bool:
    """Whether it is the `o` of `DELETE o FROM orders o`, or of T-SQL's `UPDATE o SET ... FROM orders o`."""
    change = table.parent
    if isinstance(change, exp.Delete) and table.arg_key == "tables" and family in ("mysql", "tsql"):
        first = change.this
    elif isinstance(change, exp.Update) and family == "tsql" and (clause := change.args.get("from_")):
        first = clause.this
    else:
        return False
    sources = [first, *(join.this for join in first.args.get("joins") or ())]
    return len(table.parts) == 1 and not table.alias and any(source.alias == table.name for source in sources)


def _is_inside(node: exp.Expr | None, outer: exp.Expr | None) -> bool:
    while node is not None and node is not outer:
        node = node.parent
    return node is not None
