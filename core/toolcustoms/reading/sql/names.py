"""The built-in names that a read may use. Each only computes or reports, in every database that has it.

Names are listed in full: a family such as `st_` or `json_` also has members that write.
"""

from __future__ import annotations

from toolcustoms.reading.names import vocabulary


def _family(prefix: str, endings: str) -> frozenset[str]:
    return frozenset(prefix + ending for ending in endings.split())


BEFORE_A_BRACKET = vocabulary(
    "against all and any array as asof between both by case columns cube describe distinct div else escape except "
    "exclude exists explain filter first for from group groups having ilike in index intersect interval is join keep "
    "key lateral leading like limit match match_condition materialized minus next not nulls offset on option or over "
    "overlaps partition percent pivot qualify range regexp rlike rollup row rows sample select sets some struct "
    "table tablesample then ties to top trailing union unpivot using value values when where with "
    "xor zone"
)
"""Keywords that a bracket may follow."""

TSQL_STATEMENTS = vocabulary(
    "add backup begin bulk checkpoint commit dbcc deallocate declare deny exec execute goto grant kill raiserror "
    "receive reconfigure restore revert revoke rollback save set setuser shutdown truncate updatetext use waitfor "
    "while writetext"
)
"""Each begins a statement wherever it stands, since T-SQL needs no semicolon."""

STATEMENTS = TSQL_STATEMENTS | vocabulary(
    "abort alter analyse analyze attach cache call cluster comment copy create delete desc describe detach discard do "
    "drop end exchange explain export flush from import insert install load lock merge move msck notify optimize "
    "pragma prepare purge put reassign refresh reindex release remove rename repair replace reset select show start "
    "stop summarize system table undrop uninstall unload update upsert vacuum values with"
)
"""The words that begin a statement in some database."""

SETTINGS = vocabulary(
    "application_id auto_vacuum busy_timeout cache_size collation_list compile_options data_version database_list "
    "database_size encoding foreign_keys freelist_count function_list journal_mode module_list page_count page_size "
    "pragma_list query_only schema_version show_tables synchronous user_version version writable_schema"
)
"""Pragmas that report when they are given no value."""
PRAGMAS_THAT_TAKE_A_NAME = vocabulary(
    "foreign_key_check foreign_key_list index_info index_list index_xinfo integrity_check quick_check table_info "
    "table_list table_xinfo"
)

_TYPES = vocabulary(
    "bigint bignumeric binary bit bool char character date datetime datetime2 datetime64 datetimeoffset dec decimal "
    "double float float64 geography geometry int int64 integer nchar number numeric nvarchar nvarchar2 real string "
    "text time timestamp timestamp_ltz timestamp_ntz timestamp_tz timestamptz varbinary varchar varchar2 varying vector"
)
_AGGREGATES = vocabulary(
    "any_value approx_count_distinct approx_distinct approx_percentile approx_quantile approx_quantiles "
    "approx_top_count approx_top_k approx_top_sum arbitrary arg_max arg_min argmax argmin arrayagg avg avgif bit_and "
    "bit_or bit_xor bool_and bool_or booland_agg boolor_agg collect_list collect_set conditional_change_event "
    "conditional_true_event corr count count_big count_if countif covar_pop covar_samp cume_dist dense_rank every "
    "first_value group_concat grouparray grouping grouping_id histogram kurtosis lag last last_value lead listagg "
    "logical_and logical_or max max_by median min min_by mode nth_value ntile percent_rank percentile "
    "percentile_approx percentile_cont percentile_disc quantile quantile_cont quantile_disc rank ratio_to_report "
    "row_number skew skewness std stddev stddev_pop stddev_samp stdev stdevp string_agg sum sumif total uniq "
    "uniqexact var var_pop var_samp variance variance_pop variance_samp varp"
) | _family("regr_", "avgx avgy count intercept r2 slope sxx sxy syy")
_NUMBERS = vocabulary(
    "abs acos acosh asin asinh atan atan2 atanh atn2 bit_count bitand bitnot bitor bitshiftleft bitshiftright bitxor "
    "cbrt ceil ceiling conv cos cosh cosine_distance cot degrees div0 div0null euclidean_distance exp factorial floor "
    "gcd haversine ieee_divide is_inf is_nan isfinite isnan isnumeric lcm ln log log10 log2 mod pi pow power radians "
    "rand random range_bucket round safe_add safe_divide safe_multiply safe_negate safe_subtract seq4 seq8 sign sin "
    "sinh sqrt square tan tanh trunc truncate uniform width_bucket"
)
_CHOICES = vocabulary(
    "cast choose coalesce convert decode elt equal_null field greatest greatest_ignore_nulls if iff ifnull iif isnull "
    "least least_ignore_nulls likely multiif nullif nullifzero num_nonnulls num_nulls nvl nvl2 parse safe_cast "
    "safe_convert_bytes_to_string typeof unlikely zeroifnull"
)
_TEXT = vocabulary(
    "ascii base64_decode_string base64_encode bin bit_length btrim byte_length char_length character_length charindex "
    "checksum chr code_points_to_string collate concat concat_ws contains contains_substr crc32 datalength difference "
    "edit_distance editdistance encode ends_with endswith farm_fingerprint find_in_set format from_base64 from_hex "
    "gen_random_uuid generate_uuid glob hash hashbytes hex initcap insert instr jarowinkler_similarity lcase left len "
    "length levenshtein locate lower lpad ltrim md5 mid newid normalize normalize_and_casefold octet_length ord "
    "overlay parse_url patindex position printf quote quote_ident quote_literal quotename repeat replace replicate "
    "reverse right rpad rtrim sha1 sha2 sha256 sha512 similarity soundex space split split_part split_to_table "
    "starts_with startswith str str_split strcmp string_split string_to_array string_to_table strpos strtok "
    "strtok_split_to_table strtok_to_array stuff substr substring substring_index translate trim ucase unaccent unhex "
    "unicode upper uuid uuid_string bm25 highlight snippet phraseto_tsquery plainto_tsquery setweight ts_headline "
    "ts_rank ts_rank_cd websearch_to_tsquery"
) | _family(
    "regexp_",
    "contains count extract extract_all instr like match matches replace split_to_array split_to_table substr "
    "substr_all",
)
_TIMES = (
    vocabulary(
        "add_months adddate addtime age clock_timestamp convert_timezone convert_tz curdate curtime dateadd datediff "
        "datediff_big datefromparts datename datepart datetrunc day dayname dayofmonth dayofweek dayofweekiso "
        "dayofyear eomonth epoch epoch_ms extract from_days from_unixtime getdate getutcdate hour isdate julianday "
        "justify_days justify_hours justify_interval last_day localtime localtimestamp make_date make_interval "
        "make_time make_timestamp makedate maketime minute month monthname months_between next_day now numtodsinterval "
        "period_diff previous_day quarter sec_to_time second str_to_date strftime strptime subdate subtime sysdate "
        "sysdatetime sysutcdatetime time_bucket time_slice timeadd timediff timestampadd timestampdiff timezone today "
        "unix_date unix_micros unix_millis unix_seconds unix_timestamp unixepoch utc_date utc_timestamp week weekday "
        "weekiso weekofyear year yearofweek yearofweekiso yearweek"
    )
    | _family("date_", "add bin bucket diff format from_parts from_unix_date parse part sub trunc")
    | _family("datetime_", "add bucket diff sub trunc")
    | _family("time_", "add diff format from_parts sub to_sec trunc")
    | _family("timestamp_", "add bucket diff from_parts micros millis seconds sub trunc")
    | _family("format_", "date datetime time timestamp")
    | _family("parse_", "bignumeric date datetime numeric time timestamp")
)
_CONVERSIONS = (
    _family(
        "to_",
        "array base64 binary boolean char code_points date days decimal double geography geometry hex json json_string "
        "jsonb number numeric object time timestamp timestamp_ltz timestamp_ntz timestamp_tz tsquery tsvector "
        "unixtime varchar variant",
    )
    | _family("try_to_", "binary boolean date decimal double geography number numeric time timestamp timestamp_ntz")
    | _family("try_", "cast convert parse parse_json")
    | _family("to", "date datetime float64 int32 int64 month startofday startofhour startofmonth string year yyyymm")
    | _family("as_", "array double integer number object varchar")
    | _family("is_", "array null_value object")
)
_JSON_ENDINGS = (
    "agg array array_elements array_elements_text array_length arrayagg build_array build_object contains "
    "contains_path each each_text extract extract_array extract_path extract_path_text extract_scalar extract_string "
    "extract_string_array group_array group_object insert keys length modify object object_agg object_keys objectagg "
    "overlaps patch path_exists path_query path_query_array path_query_first pretty query query_array quote remove "
    "replace search set strip_nulls table to_record to_recordset tree type typeof unquote valid value value_array"
)
_COLLECTIONS = (
    vocabulary(
        "arrayjoin arrays_overlap arrays_zip cardinality element_at explode flatten from_json generate_array "
        "generate_date_array generate_series generate_subscripts generate_timestamp_array generator get "
        "get_ignore_case get_json_object get_path has isjson json jsonb list map named_struct openjson ordinal "
        "parse_json path row_to_json safe_offset safe_ordinal sequence size unnest xmlagg xmlelement xmlget xpath"
    )
    | _family("json_", _JSON_ENDINGS)
    | _family("jsonb_", _JSON_ENDINGS)
    | _family("object_", "agg construct construct_keep_null delete insert keys pick")
    | _family("list_", "aggregate contains distinct extract filter sort transform value")
    | _family(
        "array_",
        "agg append cat compact concat concat_agg construct construct_compact contains dims distinct except first "
        "flatten generate_range intersect intersection join last length lower max min position positions prepend "
        "remove replace reverse size slice sort to_json to_string union_agg unique_agg upper",
    )
)
_PLACES = _family(
    "st_",
    "area asbinary asgeojson astext aswkb aswkt azimuth boundary buffer centroid centroid_agg closestpoint collect "
    "contains convexhull coveredby covers crosses difference dimension disjoint distance distance_sphere dump dwithin "
    "endpoint envelope equals extent geogfrom geogfromgeojson geogfromtext geogfromwkb geogfromwkt geogpoint "
    "geographyfromtext geographyfromwkb geographyfromwkt geohash geometrytype geomfromgeojson geomfromtext geomfromwkb "
    "intersection intersects isempty isvalid length makeenvelope makeline makepoint makepolygon npoints numpoints "
    "overlaps perimeter point pointn setsrid simplify srid startpoint touches transform union union_agg within x xmax "
    "xmin y ymax ymin",
) | vocabulary("host ip_from_string ip_net_mask ipv4_to_int64 point reg_domain safe_ip_from_string")
_CATALOGS = (
    vocabulary(
        "col_description col_length col_name database db_id db_name format_type get_ddl obj_description "
        "object_definition object_id object_name object_schema_name schema schema_id schema_name serverproperty "
        "sqlite_version to_regclass type_name user version"
    )
    | _family("current_", "database date datetime role schema schemas setting time timestamp user version warehouse")
    | _family("has_", "column_privilege database_privilege schema_privilege table_privilege")
    | _family("pg_get_", "constraintdef expr functiondef indexdef serial_sequence triggerdef userbyid viewdef")
    | _family(
        "pg_",
        "backend_pid blocking_pids column_size database_size indexes_size is_in_recovery postmaster_start_time "
        "relation_size size_pretty table_is_visible table_size total_relation_size typeof",
    )
    | {f"pragma_{name}" for name in PRAGMAS_THAT_TAKE_A_NAME}
)
FUNCTIONS = _TYPES.union(_AGGREGATES, _NUMBERS, _CHOICES, _TEXT, _TIMES, _CONVERSIONS, _COLLECTIONS, _PLACES, _CATALOGS)
