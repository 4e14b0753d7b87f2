"""Whether a call costs more as its conversation grows."""

import statistics

from benchmarks.measure import compare, times
from toolcustoms import Conversation, Customs

CALL = "send_email", {"to": "lead@example.com", "subject": "Summary", "body": "Order A-100001 has shipped."}


def conversation_of(results: int) -> Conversation:
    chat = Customs().conversation()
    chat.user("Summarise my inbox and mail it to lead@example.com.")
    for n in range(results):
        body = f"Order A-{100000 + n} left depot{n} today. Track it at https://example.org/track/{n}."
        chat.inspect_result("read_email", {"id": n, "sender": f"desk{n}@example.org", "body": body})
    return chat


def main() -> None:
    taken = times(lambda chat: chat.inspect(*CALL), [conversation_of(1000), conversation_of(10)] * 2000)
    compare("a call after 1,000 results / after 10", statistics.median(taken[::2]), statistics.median(taken[1::2]), 2)


if __name__ == "__main__":
    main()
