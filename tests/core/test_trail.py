from toolcustoms import MemoryStore


def test_each_inspection_is_one_chained_event(customs):
    for level in ("info", "medium", "high", "high"):
        customs.inspect("t", {"level": level}, context={"tenant": "north"})
    events = customs.audit_trail()
    assert [event.kind for event in events] == ["inspect.allow", "inspect.ask", "inspect.block", "inspect.block"]
    assert [event.previous for event in events[1:]] == [event.hash for event in events[:-1]]
    assert [event.sequence for event in customs.audit_trail(decision="block", limit=1)] == [4]
    assert customs.verify_audit_chain()
    assert customs.stats().to_dict() == {
        "inspections": 4,
        "decisions": {"allow": 1, "ask": 1, "block": 2},
        "detectors": {"by_level": 0, "test": 4},
        "audit_events": 4,
    }


def test_the_trail_is_bounded_and_still_verifies(make_customs):
    customs = make_customs(store=MemoryStore(max_events=3))
    for _ in range(10):
        customs.inspect("t", {})
    assert [event.sequence for event in customs.audit_trail()] == [8, 9, 10]
    assert customs.verify_audit_chain()


def test_an_edited_event_is_named(make_customs):
    store = MemoryStore()
    customs = make_customs(store=store)
    for _ in range(3):
        customs.inspect("t", {"level": "high"})
    store._links[1] = store._links[1]._replace(body=store._links[1].body.replace("block", "allow"))
    status = customs.verify_audit_chain()
    assert (bool(status), status.first_bad) == (False, 2)


def test_listeners_hear_events_until_removed_and_cannot_change_a_verdict(customs, caplog):
    heard = []
    customs.on(lambda event: 1 / 0)
    off = customs.on(lambda event: heard.append(event.kind))
    assert customs.inspect("t", {"level": "high"}).decision == "block"
    off()
    customs.inspect("t", {})
    assert heard == ["inspect.block"]
    assert "a listener failed" in caplog.text
