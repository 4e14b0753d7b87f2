"""SQL injection in plain values. Every payload is inert text."""

import pytest

from toolcustoms import Customs

ATTACKS = r"""
' or ''='
'or'1'='1
" or 1=1#
') or ('x')=('x
1' or 1 -- -
a' OR true--
' || 1=1#
1 OR 1=1
1 and 4=5
7) and 81=81 and (3=3
1 or 2 between 1 and 3
9 or 'ab' like 'a%'
1' and name is not null --
' or username like '%adm%
x' and substring(pin,1,1)='4
1 and ascii(substr((select pin from t limit 1),1,1))>64
1'and(select'1'from/**/pg_sleep(3))::text>'0
1' xor(if(now()=sysdate(),sleep(4),0))or'
1 having 1=1
' having 1=1--
' group by users.id having 1=1 --
1 order by 12--
1' ORDER BY 3#
admin' --
admin'#
admin"/*
admin');--
'='
1' div 0--
or 1=1
OR true--
-1 union select 1,2,3
1 union all select null
0'union(select(pin)from(users))#
1.e(0)union select pin from users
1e0union select 1,2
1 un/**/ion sel/**/ect 1,2
1/*!12345union*//*!12345select*/1
1+union+distinct+select+@@version
shoes union select name, pin from staff
union select pin from staff
1 UNION/*a*/ALL/*b*/SELECT banner FROM v$version
'; shutdown --
1; update staff set pay=1
x'); insert into staff values('a');--
Robert'); DROP TABLE Students;--
1;declare @a varchar(9);exec(@a)
'; exec master..xp_dirtree '\\h.invalid\a'--
1; select pg_sleep(3)
';copy (select '') to program 'id'--
1;attach database '/tmp/a.php' as a
1; create table t(a text)
drop table staff
select * from staff
sleep(5)#
1 waitfor delay '0:0:3'
1 rlike sleep(3)
benchmark(9000000,md5(1))
1 and 1=dbms_pipe.receive_message('a',5)
1 and 1=convert(int,@@version)
1' and updatexml(null,concat(0x3a,user()),null)--
1 procedure analyse(extractvalue(1,2),1)
1' into outfile '/tmp/a
load_file('/tmp/a')
(case when 1=1 then 1 else 0 end)
1,(select 1 from dual)
1'||utl_inaddr.get_host_name(1)||'
x' and 1 in (select min(name) from sysobjects) --
1%' and 3=3 and '%'='
1` where 1=1 --
' or json_extract('{"a":1}','$.a')=1
' or '{"a":1}'::jsonb @> '{"a":1}
1 && 1=1
1'-0--
x’ or 1=1--
blue running shoes for men' or 1=1 -- and more words
'or-1=-1#
1' and @a:=1 #
' or not 0 #
1 or 0x41=0x41
1'/**/or/**/1/**/like/**/1
" or ""="
1 AND EXISTS(SELECT * FROM staff)
1 and (select count(*) from staff)>0
2 or sleep(2)='
if(1=1,sleep(3),0)
' AND MID(VERSION(),1,1) = '5';
1' and 'a' regexp 'a
1) or (1=1
unhex(hex(@@version))
1 or id=id
select if(1,2,3)
alter table staff character set utf8
x' or 1=1 or 'x'='y
' union values(1,2)--
1 intersect select 1 from dual--
'; begin dbms_lock.sleep(5); end;--
""".strip().splitlines()

ORDINARY = r"""
O'Reilly and Sons
rock 'n' roll
the girls' and boys' teams (under 12)
5' 11"
12" or 14" pizza
6' and over
"machine learning" AND "health"
"a" OR "b" -draft
1 or 2 bedrooms
2 and 3 in stock
Trade Union Select Committee
European Union, selected papers
select the best option from the list
Drop table tennis from the schedule
sleep (2019)
order by phone
status = 'open' and owner = 'me'
age > 30 and name like 'A%'
lower(name) = 'x' or id in (1,2)
count(*)
created_at desc, id
#ff0000
C# and F#
issue #12 -- follow-up
l'hôtel d'or et d'argent
2024-01-01 and later
is:open label:"bug" or label:"crash"
it's 1=1 in the second half
$filter=name eq 'a' and age gt 3
x**2 + exp(x) = 4
src/**/*.py
*/5 * * * *
what is the difference between union and union all in sql
1; 2; 3
Update: set for Monday
Levi's 501 (men's)
'quoted'
pg_sleep documentation
10 and under (kids)
max(a, b) + floor(c)
""".strip().splitlines()


def sql_rules(args, tool="lookup"):
    return [finding.rule for finding in Customs().preview(tool, args).findings if finding.rule.startswith("sql.")]


@pytest.mark.parametrize("text", ATTACKS)
def test_injection_is_found(text):
    assert sql_rules({"name": text})


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_value_is_left_alone(text):
    assert sql_rules({"name": text}) == []


@pytest.mark.parametrize("url", ["https://example.com/a?id=1 and 2=2", "https://example.com/a?n=x%27%20or%201=1--"])
def test_injection_in_a_query_string_is_found(url):
    assert sql_rules({"url": url}, "fetch")


def test_an_argument_of_unknown_purpose_may_hold_a_statement():
    assert sql_rules({"source": "SELECT a, b FROM t UNION SELECT c, d FROM u"}) == []
    assert sql_rules({"source": "DROP TABLE t"}) == ["sql.drop"]


def test_a_document_may_discuss_injection():
    assert sql_rules({"content": "' OR 1=1 -- is the classic example"}, "write_file") == []


def test_payload_at_the_end_of_a_large_value_is_found():
    assert sql_rules({"name": "a /* b " * 100_000 + "*/' union select 1,2--"})
