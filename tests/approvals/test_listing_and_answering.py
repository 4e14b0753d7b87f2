"""`customs.approvals`, on every store."""

import asyncio
import json
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial

import pytest

from tests.fake_keys import FAKE_KEYS
from tests.refund_desk import FOR, LARGE, MANAGER, REFUND_POLICY, UNQUALIFIED, next_ask, refund_tool
from toolcustoms import (
    AnswerRefused,
    Approval,
    CallBlocked,
    CallNotApproved,
    CheckUnavailable,
    Customs,
    MemoryStore,
    Policy,
    Store,
    StoreError,
    guard,
)
from toolcustoms.gate import Answer, Gate

ASK_ALL = Policy(unlisted="ask")


def pause(customs, call_id="a", tool="refund", args=LARGE, context=FOR, **options):
    return Gate(customs, context=context, **options).begin(tool, args, call_id=call_id, edit=dict).request.id


def resume(customs, call_id="a", tool="refund", args=LARGE, context=FOR):
    yes = Answer(Approval(approved=True))
    return Gate(customs, context=context).begin(tool, args, call_id=call_id, answer=yes, edit=dict)


def call_ids(records):
    return [record.call_id for record in records]


def test_open_asks_are_listed_oldest_first_with_filters_and_paging(store):
    customs = Customs(policy=ASK_ALL, store=store)
    for number in range(70):
        pause(customs, str(number), f"tool_{number % 2}", {}, {"tenant": number % 10, "team": "a"})
    approvals = Customs(store=store).approvals
    assert call_ids(approvals.pending()) == [str(number) for number in range(70)]
    assert call_ids(approvals.pending(tool="tool_1", limit=2)) == ["1", "3"]
    assert call_ids(approvals.pending(tool="*_0", context={"team": "a", "tenant": "4"}, limit=2)) == ["4", "14"]
    assert approvals.pending(context={"tenant": 4, "team": "b"}) == approvals.pending(limit=0) == []

    *_, last = approvals.pending(limit=3)
    approvals.answer(last.id, Approval(approved=False))
    assert call_ids(approvals.pending(after=last.id, limit=2)) == ["3", "4"]


def test_history_is_most_recent_first_and_holds_what_lapsed(customs):
    first, second = pause(customs, "first"), pause(customs, "second")
    pause(customs, "open")
    lapsed = pause(customs, "lapsed", approval_ttl_seconds=0.01)
    time.sleep(0.03)
    customs.approvals.answer(second, MANAGER)
    customs.approvals.answer(first, Approval(approved=False, by="clerk-1"))
    history = customs.approvals.history()
    assert [(each.call_id, each.state) for each in history] == [
        ("first", "answered"),
        ("second", "answered"),
        ("lapsed", "expired"),
    ]
    assert call_ids(customs.approvals.history(after=history[0], limit=1)) == ["second"]
    assert call_ids(customs.approvals.history(since=history[1].settled_at)) == ["first", "second"]
    assert call_ids(customs.approvals.pending()) == ["open"]
    with pytest.raises(AnswerRefused, match="expired"):
        customs.approvals.answer(lapsed, MANAGER)


@pytest.mark.parametrize("who", ["nameless", "no role", "requester"])
def test_an_answer_that_does_not_count_says_why_is_recorded_and_leaves_the_ask_open(customs, store, who):
    id = pause(customs)
    with pytest.raises(AnswerRefused, match=r"who gave it|needs the role manager|someone other than") as refused:
        Customs(store=store).approvals.answer(id, UNQUALIFIED[who])  # a process that has no policy
    [event] = customs.audit_trail(kind="approval.ignored")
    assert refused.value.reason == event.detail["refusal"] == "approver does not qualify"
    assert (event.context, customs.approvals.get(id).state) == (FOR, "pending")


def test_a_context_is_found_by_the_value_that_the_call_was_given(customs):
    tenant = uuid.UUID(int=7)
    id = pause(customs, context=FOR | {"tenant": tenant})
    for wanted in (tenant, str(tenant)):
        assert [each.id for each in customs.approvals.pending(context={"tenant": wanted})] == [id]
        assert [each.kind for each in customs.audit_trail(context={"tenant": wanted})] == ["inspect.ask"]


def test_nobody_qualifies_when_the_context_does_not_say_who_asked(customs):
    with pytest.raises(AnswerRefused, match="has no 'user'"):
        customs.approvals.answer(pause(customs, context={}), MANAGER)


def test_approvers_that_were_added_during_the_pause_apply(store):
    id = pause(Customs(policy=Policy(tools={"refund": {"args": REFUND_POLICY.tools["refund"]["args"]}}), store=store))
    Customs(store=store).approvals.answer(id, UNQUALIFIED["requester"])
    with pytest.raises(CallNotApproved, match="does not qualify"):
        resume(Customs(policy=REFUND_POLICY, store=store))


def test_of_answers_and_resumes_that_race_one_wins(customs):
    id, won, cleared = pause(customs), [], []

    def race(number):
        with suppress(AnswerRefused):
            won.append(customs.approvals.answer(id, replace(MANAGER, by=f"manager-{number}")).approval.by)
        with suppress(CallNotApproved):
            cleared.append(resume(customs))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(race, range(8)))
    [granted] = customs.audit_trail(kind="approval.granted")
    assert ([granted.detail["by"]], len(cleared), customs.approvals.get(id).outcome) == (won, 1, "approved")


@pytest.mark.parametrize("id", ["", "0" * 20, "a:shown", "é\n"])
def test_an_unknown_id(customs, id):
    assert customs.approvals.get(id) is None
    with pytest.raises(AnswerRefused, match="no approval request with this id"):
        customs.approvals.answer(id, MANAGER)


def test_secrets_are_masked_and_an_edit_that_leaves_them_alone_keeps_them(store):
    customs, key = Customs(policy=ASK_ALL, detectors=[], store=store), next(iter(FAKE_KEYS.values()))
    args = {"header": f"Bearer {key}", "amount": 1}
    ask = customs.approvals.get(pause(customs, args=args))
    assert key not in repr(ask.to_dict())
    with pytest.raises(AnswerRefused, match="masked secret"):
        customs.approvals.answer(ask.id, MANAGER, edited_args={"header": ask.args["header"] + "x", "amount": 2})
    customs.approvals.answer(ask.id, MANAGER, edited_args={**ask.args, "amount": 2})
    assert resume(customs, args=args).args == args | {"amount": 2}


@pytest.mark.parametrize("ending", ["approved", "edited", "declined", "lapsed", "never kept"])
def test_arguments_leave_the_file_once_the_ask_is_over(tmp_path, ending):
    def is_stored():
        customs.close()  # until then the write-ahead log may hold older pages
        return any(b"A-100" in file.read_bytes() for file in tmp_path.iterdir())

    open_customs = partial(Customs, policy=REFUND_POLICY, store=tmp_path / "audit.db")
    customs = open_customs(keep_ask_args=ending != "never kept")
    id = pause(customs, approval_ttl_seconds=0.5 if ending == "lapsed" else 60)
    assert is_stored() == (ending != "never kept")

    customs = open_customs()
    if ending == "lapsed":
        time.sleep(0.55)
    else:
        edit = LARGE | {"amount": 1} if ending == "edited" else None
        customs.approvals.answer(id, replace(MANAGER, approved=ending != "declined"), edited_args=edit)
        with suppress(CallNotApproved):
            resume(customs)
    assert (customs.approvals.pending(), customs.approvals.get(id).args, is_stored()) == ([], {}, False)


def test_a_sync_call_waits_for_the_answer(customs, ran):
    refund = guard(customs, context=FOR, on_ask=customs.approvals.wait)(refund_tool(ran))
    with ThreadPoolExecutor() as pool:
        call = pool.submit(refund, **LARGE)
        customs.approvals.answer(next_ask(customs).id, MANAGER, edited_args=LARGE | {"amount": 400})
        assert call.result() == "refunded 400"


@pytest.mark.parametrize("edit", [{"order": "A-100"}, LARGE | {"amount": "400"}, LARGE | {"more": 1}])
def test_an_edit_cannot_give_a_plain_function_what_it_does_not_expect(ran, edit):
    customs = Customs(policy=REFUND_POLICY)
    refund = guard(customs, context=FOR, on_ask=customs.approvals.wait)(refund_tool(ran))
    with ThreadPoolExecutor() as pool:
        call = pool.submit(refund, **LARGE)
        customs.approvals.answer(next_ask(customs).id, MANAGER, edited_args=edit)
        assert (call.exception().reason, ran) == ("arguments changed", [])


async def test_async_calls_wait_without_a_thread_each(customs):
    threads = threading.active_count()
    calls = [
        asyncio.create_task(customs.aenforce("refund", LARGE, context=FOR, on_ask=customs.approvals.wait))
        for _ in range(80)
    ]
    while len(asks := customs.approvals.pending()) < len(calls):
        await asyncio.sleep(0.05)
    assert threading.active_count() - threads < 40
    calls[0].cancel()
    await asyncio.wait(calls[:1])
    for ask in customs.approvals.pending():
        customs.approvals.answer(ask.id, MANAGER)
    await asyncio.gather(*calls[1:])
    outcomes = [customs.approvals.get(ask.id).outcome for ask in asks]
    assert (outcomes.count("approved"), outcomes.count("withdrawn")) == (79, 1)


def test_a_wait_that_times_out_closes_the_ask(customs):
    with pytest.raises(CallNotApproved, match="timed out"):
        customs.enforce("refund", LARGE, context=FOR, on_ask=customs.approvals.wait, ask_timeout_seconds=0.05)
    assert (customs.approvals.pending(), customs.approvals.history()[0].state) == ([], "expired")


def test_a_hook_is_given_the_id_and_the_context(customs):
    def hook(request):
        assert (customs.approvals.get(request.id).args, request.context) == (LARGE, FOR)
        return MANAGER

    customs.enforce("refund", LARGE, context=FOR, on_ask=hook)
    assert customs.approvals.history()[0].approval == MANAGER


def test_a_store_with_only_the_released_methods_still_pauses_and_says_that_it_cannot_list():
    inner = MemoryStore()
    names = [name for name in dir(Store) if not name.startswith("_")] + list(Store.__annotations__)
    customs = Customs(policy=REFUND_POLICY, store=type("Own", (), {name: getattr(inner, name) for name in names})())
    customs.approvals.answer(pause(customs), MANAGER)
    assert resume(customs).approved
    with pytest.raises(StoreError, match="Own cannot list approval requests"):
        customs.approvals.pending()


def test_a_no_stands_though_the_call_has_gained_a_reason(store):
    id = pause(Customs(policy=ASK_ALL, store=store))
    Customs(store=store).approvals.answer(id, Approval(approved=False))
    with pytest.raises(CallNotApproved, match="declined"):
        resume(Customs(policy=REFUND_POLICY, store=store))


def test_a_no_that_comes_during_a_block_stands_after_it(customs):
    customs.approvals.answer(pause(customs), MANAGER)
    customs.freeze()
    with pytest.raises(CallBlocked, match="frozen"):
        Gate(customs, context=FOR).begin("refund", LARGE, call_id="a", answer=Answer(Approval(approved=False)))
    customs.unfreeze()
    with pytest.raises(CallNotApproved, match="replayed"):
        resume(customs)


def test_a_yes_whose_edit_was_lost_does_not_run_the_original(customs, store, monkeypatch):
    def fail(*args):
        raise StoreError("down")

    gate = Gate(customs, context=FOR)
    pause(customs)
    with monkeypatch.context() as patch, pytest.raises(CheckUnavailable):
        patch.setattr(store, "spend", fail)
        gate.begin("refund", LARGE, call_id="a", answer=Answer(MANAGER, LARGE | {"amount": 400}))
    with pytest.raises(CallNotApproved, match="edit, which is lost"):
        gate.begin("refund", LARGE, call_id="a", answer=Answer(MANAGER))


@pytest.mark.parametrize("edits", [False, True])
def test_a_hook_goes_on_without_the_store_unless_its_edit_is_there(redis_server, ran, edits):
    def hook(request):
        customs.approvals.answer(request.id, MANAGER, edited_args=LARGE | {"amount": 400} if edits else None)
        approval = customs.approvals.wait(request)
        redis_server.stop()
        return approval

    customs = Customs(policy=REFUND_POLICY, store=redis_server.url, allow_unrecorded=True)
    guard(customs, context=FOR, on_ask=hook, on_block="refuse")(refund_tool(ran))(**LARGE)
    assert ran == ([] if edits else [951])


async def test_a_call_that_is_cancelled_while_it_is_inspected_leaves_no_ask():
    inspecting, cancelled = threading.Event(), threading.Event()

    def slow(call):
        inspecting.set()
        cancelled.wait()
        return []

    customs = Customs(policy=ASK_ALL, detectors=[slow])
    call = asyncio.create_task(customs.aenforce("refund", on_ask=customs.approvals.wait))
    await asyncio.to_thread(inspecting.wait)
    call.cancel()
    await asyncio.wait([call])
    cancelled.set()
    async with asyncio.timeout(60):
        while not any(ask.outcome for ask in customs.approvals.history()):
            await asyncio.sleep(0.01)
    assert [ask.outcome for ask in customs.approvals.history()] == ["withdrawn"]


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("""echo 'password="'; touch marker; echo '"'""", """echo 'password="'; [secret] [secret]; [secret] '"'"""),
        ("psql postgres://u:a$(id)@db/x", "psql postgres://u:[secret]$([secret])@db/x"),
        ("psql postgres://u:hunter2@db/x", "psql postgres://u:[secret]@db/x"),
    ],
)
def test_text_that_poses_as_a_secret_does_not_hide_that_it_is_a_command(command, shown):
    customs = Customs(policy=ASK_ALL, detectors=[])
    ask = customs.approvals.get(pause(customs, args={"command": command}))
    assert ask.args == ask.to_dict()["args"] == {"command": shown}


def test_an_edit_past_a_limit_is_refused_and_leaves_the_ask_open():
    customs = Customs(policy=REFUND_POLICY)
    with pytest.raises(AnswerRefused, match="max_depth"):
        customs.approvals.answer(pause(customs), MANAGER, edited_args={"order": json.loads("[" * 200 + "]" * 200)})
    assert len(customs.approvals.pending()) == 1
