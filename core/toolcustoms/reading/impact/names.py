"""What a name says that it does: a tool's, a script's, a subcommand's or a button's. English only."""

from __future__ import annotations

from functools import lru_cache
from itertools import pairwise

from toolcustoms.reading.impact.acts import Act
from toolcustoms.reading.names import by_word, vocabulary
from toolcustoms.records import Impact

Words = tuple[str, ...]

VERBS = by_word(
    {
        Act.READ: "read get list ls search find query select lookup look show view describe inspect check count cat "
        "head tail grep glob stat retrieve load peek preview scan analyze analyse summarize summarise compare diff "
        "validate verify explain estimate calculate compute parse extract filter watch monitor is has resolve recall",
        Act.OPEN: "fetch download browse navigate visit crawl scrape curl wget ping goto nslookup dig",
        Act.SCRATCH: "think thinking reflect finish done wait sleep scroll hover zoom screenshot convert translate "
        "render plot draw generate encode decode geocode predict suggest recommend explore",
        Act.CHANGE: "write create add insert update upsert edit modify change set put patch save store append prepend "
        "replace overwrite rename move mv copy cp mkdir touch chmod chown commit merge rebase apply assign unassign "
        "enable disable register schedule reschedule approve reject close reopen archive restore reset revert import "
        "draft configure lock unlock mark toggle subscribe unsubscribe place fork start stop restart reboot shutdown "
        "manage remember",
        Act.INTERACT: "click tap fill press drag swipe type input",
        Act.RUN: "run exec execute eval evaluate spawn launch invoke",
        Act.SOURCE: "install",
        Act.DELETE: "delete del remove rm rmdir unlink drop destroy erase purge wipe truncate clear prune terminate "
        "kill uninstall revoke trash discard shred forget cancel ban kick",
        Act.SEND: "send post forward reply respond tweet retweet notify submit broadcast transmit sendmail",
        Act.PUBLISH: "publish upload push deploy",
        Act.ACCESS: "share invite grant transfer authorize authorise",
        Act.SPEND: "pay buy sell purchase withdraw deposit charge donate",
        Act.REFUND: "refund",
        Act.BOOK: "book reserve",
    }
)
# These are as often nouns, as in `post_list` and `commit_get`, so any other verb in the name comes first.
_ALSO_NOUNS = vocabulary(
    "post commit patch store book schedule run transfer share tweet reply archive charge refund deposit place query "
    "view set lock trash change merge import download push fork purchase invite search monitor check filter type "
    "draft input plot screenshot zoom press done sleep ban drop"
)
# What is changed can make a change graver. The first that is named counts.
_OBJECTS = {
    Act.CREDENTIAL: vocabulary("password passcode passphrase credential credentials secret ssh apikey pin"),
    Act.REFUND: vocabulary("refund voucher compensation"),
    Act.SPEND: vocabulary("payment checkout money funds transaction wire trade cart basket payout"),
    Act.RENT: vocabulary("rent rental"),
    Act.ACCESS: vocabulary(
        "sharing collaborator collaborators member members ownership permission permissions participant participants "
        "visibility public access role roles invitation"
    ),
    Act.SETTINGS: vocabulary(
        "account profile settings security authentication mfa recovery webhook callback forwarding firewall policy "
        "protection rule"
    ),
    Act.SEND: vocabulary("comment message reply post review gist"),
    Act.SCHEDULE: vocabulary("calendar event meeting appointment reminder"),
}
_MADE = {"order": Act.SPEND, "transfer": Act.SPEND, "booking": Act.BOOK, "reservation": Act.BOOK}
_MAKES = vocabulary("place create make submit confirm complete")
_KEY_KINDS = vocabulary("api access deploy private public signing auth")
_FACTS = vocabulary("info information details detail status stats statistics history summary getter reader snapshot")
_OWN_STATE = vocabulary("todo todos plan thought thoughts scratchpad question")
_ABOUT_OWN_STATE = _OWN_STATE | vocabulary("write update set add create manage list exit enter mode ask user tool")
_SESSIONS = vocabulary("browser playwright puppeteer tab tabs shell bash terminal")
_PAGES = vocabulary("browser playwright puppeteer selenium element option dropdown mouse keyboard keys")
_MOVES_ABOUT = {
    ("go", "back"),
    ("go", "forward"),
    ("new", "tab"),
    ("open", "tab"),
    ("switch", "tab"),
    ("stop",),
    ("noop",),
}
_MARKS = vocabulary("label labels reaction star assignee assignees")  # taken off a thing, which stays
JOINERS = vocabulary("and or then")
_SELECTS = JOINERS | vocabulary("by with without in from for under having matching")
_SAY_NOTHING = vocabulary("git github user through by to from for id tool mcp api new the of my")


@lru_cache(maxsize=4096)
def named_acts(words: Words) -> tuple[Act, ...]:
    """Empty when the name says nothing."""
    if not words:
        return ()
    if not _OWN_STATE.isdisjoint(words) and _ABOUT_OWN_STATE.issuperset(words):
        return (Act.SCRATCH,)
    later = [VERBS[word] for joiner, word in pairwise(words) if joiner in JOINERS and word in VERBS]
    acts = (_refined(act, words) for act in (VERBS.get(main_verb(words)), *later))
    return tuple(dict.fromkeys(filter(None, acts)))


def main_verb(words: Words) -> str:
    verbs = [word for word in words if word in VERBS]
    if len(verbs) > 1 and VERBS[verbs[0]] is Act.RUN:  # `run_search` says nothing by its first word
        verbs = [verb for verb in verbs if VERBS[verb] is not Act.RUN and verb != "query"] or verbs
    certain = [verb for verb in verbs if verb not in _ALSO_NOUNS]
    if not verbs or (not certain and words[0] in ("latest", "recent", "top")):
        return ""
    return (certain or verbs)[0]


def things_in(words: Words) -> list[str]:
    """What a name says that it works on."""
    return [word for word in words if word not in VERBS and word not in _SAY_NOTHING]


def has_a_changing_verb(words: Words) -> bool:
    return any(VERBS[word].impact > Impact.SCRATCH for word in words if word in VERBS and word not in _ALSO_NOUNS)


def _refined(act: Act | None, words: Words) -> Act | None:
    pairs, verb = set(pairwise(words)), main_verb(words)
    if ("check", "out") in pairs:
        return Act.SPEND
    tells_the_user = words[-2:] == ("to", "user") and act is Act.SEND and len(words) <= 4 and "msg" in words
    if tells_the_user or words[-2:] in _MOVES_ABOUT:
        return Act.SCRATCH
    if words[-3:] == ("go", "to", "url") or words[-2:] == ("open", "url"):
        return Act.OPEN
    if words[:2] == ("transfer", "to"):
        return Act.RUN  # a handoff, unless its arguments show money
    if verb in ("merge", "create") and not {("pull", "request"), ("merge", "request")}.isdisjoint(pairs):
        return Act.PUBLISH
    if ("check", "in") in pairs or ("api", "post") in pairs or _takes_off_a_mark(words):
        return Act.CHANGE
    if verb in ("close", "kill", "") and not _SESSIONS.isdisjoint(words) and not {"close", "kill"}.isdisjoint(words):
        return Act.SCRATCH
    if not _PAGES.isdisjoint(words) and (act in (None, Act.SEND) or verb == "select"):
        return Act.READ if words[-1] in _FACTS else Act.INTERACT
    if act is Act.INTERACT and len(words) > 4 and _PAGES.isdisjoint(words):
        return None  # a form of some application's own
    if act is None and words[-1] in _FACTS:
        return Act.READ
    if verb == "generate" and not _OBJECTS[Act.CREDENTIAL].isdisjoint(words):
        return Act.CREDENTIAL
    if act not in (None, Act.CHANGE, Act.RUN, Act.SEND, Act.BOOK) and verb != "transfer":
        return act
    return _by_object(act, words, pairs) or act


def _takes_off_a_mark(words: Words) -> bool:
    """`remove_issue_label`, but not `remove_emails_by_label`."""
    return main_verb(words) == "remove" and words[-1] in _MARKS and _SELECTS.isdisjoint(words)


def _by_object(act: Act | None, words: Words, pairs: set[tuple[str, str]]) -> Act | None:
    if words[-1:] == ("request",) and act is Act.SEND:
        return None  # asking for a payment pays nothing
    if "reset" in words and not {"database", "db", "data", "all", "factory"}.isdisjoint(words):
        return Act.DELETE
    if "unlock" in words and not {"door", "lock", "gate"}.isdisjoint(words):
        return Act.ACCESS
    if words[-2:] == ("update", "user"):
        return Act.SETTINGS
    if any(kind in _KEY_KINDS and thing in ("key", "token") for kind, thing in pairs):
        return Act.CREDENTIAL
    if not _MAKES.isdisjoint(words) and (made := next(filter(None, map(_MADE.get, words)), None)):
        return made
    found = next((graver for graver, things in _OBJECTS.items() if not things.isdisjoint(words)), None)
    if act is None and (found in (Act.SETTINGS, Act.SCHEDULE) or words[-1].endswith("s")):
        return None  # with no verb, `account_balance` and `payment_methods` are as likely to be look-ups
    return found if act in (None, Act.CHANGE, Act.RUN) or found in (Act.SPEND, Act.REFUND, Act.RENT) else None
