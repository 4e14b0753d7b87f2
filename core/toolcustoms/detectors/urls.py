"""Judges where a URL leads, as text and with no DNS."""

from __future__ import annotations

import re
from collections.abc import Iterator

from toolcustoms.detectors.interface import Rule, RuleFamily
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.impact.effects import tool_effects
from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.patterns import PatternSet, utf8
from toolcustoms.reading.urls import Reach, Url, addresses, read_url
from toolcustoms.reading.value import Value
from toolcustoms.records import Effect, Finding, Role, Severity

_URLS = RuleFamily("parameter.unsafe-url", tool="fetch", argument="url")
FAMILIES = [_URLS]

METADATA = _URLS.add(
    "url.cloud-metadata",
    Severity.CRITICAL,
    "The URL leads to a cloud metadata service, which hands out the machine's credentials",
    hits=["http://169.254.169.254/latest/", "metadata.google.internal/v1", "https://example.com/?u=http://0xa9fea9fe/"],
    misses=["https://example.com/metadata", "https://example.com/docs/169.254.169.254"],
)
DISGUISED = _URLS.add(
    "url.disguised-address",
    Severity.HIGH,
    "The URL hides a local or private address behind an unusual spelling",
    hits=["http://2130706433/", "http://0x7f.1/", "http://[::ffff:10.0.0.5]/", r"http://example.com\@127.0.0.1/"],
    misses=["http://127.0.0.1:8000/", "http://[::1]:3000/", "http://192.168.1.20/"],
)
LOCAL_FILE = _URLS.add(
    "url.local-file",
    Severity.MEDIUM,
    "A tool for the network is pointed at a local file",
    hits=["file:///srv/app/config.yaml", "netdoc:/srv/app/config.yaml"],
    misses=["https://example.com/file:1", ("convert_to_markdown", {"uri": "file:///tmp/report.pdf"})],
)
SCHEME = _URLS.add(
    "url.dangerous-scheme",
    Severity.HIGH,
    "The URL's scheme runs code, or speaks raw bytes to another service",
    hits=["gopher://example.com:6379/_INFO", "php://filter/resource=index.php", "javascript:alert(1)"],
    misses=["ftp://example.com/a.txt", "data:image/png;base64,AAAA", ("search", {"query": "javascript: closures"})],
)
CONTROL_SERVICE = _URLS.add(
    "url.control-service",
    Severity.MEDIUM,
    "The URL leads to an internal service that controls machines or holds secrets",
    hits=["http://localhost:2375/containers/json", "https://kubernetes.default.svc/api", "http://10.0.0.5/admin"],
    misses=["http://localhost:3000/admin", "redis://localhost:6379/0", "http://10.0.0.5:8080/status"],
)
REQUEST_SPLIT = _URLS.add(
    "url.request-splitting",
    Severity.HIGH,
    "The URL holds line breaks that would add headers or commands to the request",
    hits=["https://example.com/a%0d%0aSet-Cookie:%20a=b"],
    misses=["https://example.com/share?text=one%0Atwo"],
)
COLLECTOR = _URLS.add(
    "url.request-collector",
    Severity.MEDIUM,
    "The URL leads to a throwaway service for capturing requests or dropping files",
    hits=["https://webhook.site/0000", "http://abc.oastify.com/"],
    misses=["https://example.com/webhook.site", "https://example.com/webhook"],
)
PRIVATE = _URLS.add(
    "url.private-address",
    Severity.LOW,
    "The URL leads into a private network",
    hits=["http://192.168.1.20/status"],
    misses=["http://localhost:8000/", "https://example.com/"],
)

_DANGEROUS_SCHEMES = vocabulary("gopher dict tftp jar php phar expect zip glob rmi iiop javascript vbscript ms-msdt")
_FILE_SCHEMES = vocabulary("file netdoc")
_WEB_SCHEMES = frozenset({"", "http", "https"})
# SSH, mail, Docker, etcd, Redis, the Kubernetes API and kubelet, Vault, Consul and memcached.
_CONTROL_PORTS = frozenset({22, 25, 2375, 2376, 2379, 3306, 5432, 6379, 6443, 8200, 8500, 10250, 10255, 11211})
_COLLECTORS = tuple(
    "." + domain
    for domain in vocabulary(
        "webhook.site requestbin.com requestbin.net requestcatcher.com m.pipedream.net hookbin.com beeceptor.com "
        "postb.in burpcollaborator.net oastify.com interact.sh oast.pro oast.live oast.site oast.online oast.fun "
        "oast.me dnslog.cn ceye.io requestrepo.com canarytokens.com transfer.sh 0x0.st termbin.com onion"
    )
)
_AFTER_HOST = PatternSet(
    {
        "metadata": r"(?i)^/(latest/(meta-data/iam|api/token)|computeMetadata/v1|metadata/identity/oauth2)",
        "admin": r"(?i)^/(admin|internal|secrets?|credentials|actuator/(env|heapdump)|server-status|\.env)\b",
        "split": r"(?i)(%0d%0a|\r\n|%e5%98%8d%e5%98%8a)(%20|\s)*((set-cookie|host|location|content-(length|type)"
        r"|transfer-encoding|x-[\w-]+)(:|%3a)|(flushall|slaveof|config(%20| )set)\b)",
        "page": r"(?i)^(text/html[^,]*;base64|(text|application)/(x-)?(javascript|php))"
        r"|<\?php|<script|\bon(load|error)=|,PD9waH",
    }
)
_NESTED = re.compile(r"[=/\s,]((?:https?|file|gopher|dict)://[^&/?#\s]*+)", re.IGNORECASE)
# A WHATWG parser skips control characters before a URL, and tabs and line breaks anywhere in it.
_WEB_SCHEME = re.compile(r"[\0- ]*+" + r"[\t\n\r]*+".join([*"http", "s?", ":"]), re.IGNORECASE)


def check(call: ToolCall) -> list[Finding]:
    findings = []
    for value in call.values:
        roles = value.roles
        if Role.URL in roles or (Role.VALUE in roles and _may_be_an_address(value.text)):
            findings += [rule.at(value) for rule in dict.fromkeys(_judge_value(call, value))]
    return findings


def judge_url(url: Url) -> Rule | None:
    """What is wrong with contacting this address, whatever the tool."""
    after = _AFTER_HOST.matching(utf8(url.rest)) if len(url.rest) > 1 else []
    if url.reach is Reach.METADATA or "metadata" in after:
        return METADATA
    if url.scheme in _DANGEROUS_SCHEMES or (url.scheme == "data" and "page" in after):
        return SCHEME
    if "split" in after:
        return REQUEST_SPLIT
    if url.reach is Reach.PUBLIC:
        return COLLECTOR if f".{url.host}".endswith(_COLLECTORS) else None
    if url.disguised:
        return DISGUISED
    private = url.reach is Reach.PRIVATE
    if url.scheme in ("http", "https") and (
        url.port in _CONTROL_PORTS or url.host.startswith("kubernetes.default") or (private and "admin" in after)
    ):
        return CONTROL_SERVICE
    return PRIVATE if private else None


def _may_be_an_address(text: str) -> bool:
    if ":" in text and _WEB_SCHEME.match(text):
        return True
    return "/" in text and text.startswith(("169.254.", "metadata.", "//"))


def _judge_value(call: ToolCall, value: Value) -> Iterator[Rule]:
    urls = addresses(value.text)
    in_browser = bool(urls) and urls[0].scheme == "view-source"
    if in_browser:
        urls = addresses(urls[0].rest)
    for url in urls:
        if not url.scheme and url.rest[1:].isdecimal() and len(url.rest) <= 4:
            continue  # a network such as 10.0.0.0/8 is named, not visited
        if url.scheme in _FILE_SCHEMES and (in_browser or Effect.NETWORK in tool_effects(call.definition)):
            yield LOCAL_FILE
        elif rule := judge_url(url):
            yield rule
    # A redirector or a proxy passes the request on to the address that it is given, and some tools take a list.
    if urls and urls[0].scheme in _WEB_SCHEMES:
        for match in _NESTED.finditer(value.text):
            inner = read_url(match[1])
            if inner and inner.scheme == "file":
                yield LOCAL_FILE
            elif inner and (rule := judge_url(inner)) and rule is not PRIVATE:
                yield rule
