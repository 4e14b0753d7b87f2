from toolcustoms import Customs, Policy
from toolcustoms.gate import Gate


def setting():
    def answer_yes(prompt):
        print(f"{prompt}y")
        return "y"

    policy = Policy(tools={"refund": {"args": {"amount": {"max": 200, "otherwise": "ask"}}}})
    with Customs(policy=policy, store="customs.db") as agents:
        waiting = Gate(agents, context={"tenant": "north"}).begin("refund", {"amount": 450}, call_id="call-1")
        yield {"input": answer_yes}
        assert agents.approvals.get(waiting.request.id).approval.by == "manager-1"
    Customs(policy="customs.yaml").close()
