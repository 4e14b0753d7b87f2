"""The proxy in front of a server at a URL."""

import gzip
import json
import sys
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from subprocess import PIPE, Popen

import httpx2
import pytest

from tests.adapters.mcp import sdk_server
from tests.adapters.mcp.test_guarding import PROXY, log, ran  # noqa: F401
from tests.adapters.mcp.test_relay import MODERN, message
from toolcustoms_mcp.proxy.framing import MAX_MESSAGE_BYTES

pytestmark = pytest.mark.slow

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
GREETING = {"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": {"name": "test", "version": "1"}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        with suppress(ConnectionError):
            self.server.answer(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))

    do_DELETE = do_POST

    def reply(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content_Type": "application/json", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)


class ProxyProcess(Popen):
    def send(self, **members):
        print(message(**members), file=self.stdin, flush=True)

    def answers(self, count):
        lines = (json.loads(line) for line in self.stdout)
        answers = (line for line in lines if "id" in line)
        return [next(answers) for _ in range(count)]

    def ask(self, method, params):
        self.send(id=0, method=method, params=params)
        return self.answers(1)[0]


@pytest.fixture
def proxy_to():
    """Starts the proxy before a server on loopback, which answers with the function given."""
    with ExitStack() as stack:

        def start(answer):
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            server.answer = answer
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)
            command = [*PROXY, "--url", f"http://127.0.0.1:{server.server_port}/mcp"]
            proxy = stack.enter_context(ProxyProcess(command, stdin=PIPE, stdout=PIPE, text=True))
            stack.callback(proxy.kill)
            return proxy

        yield start


def test_calls_go_on_in_one_new_session_when_the_old_one_has_expired(proxy_to, serve_http, log):  # noqa: F811
    url, sessions = serve_http([sys.executable, sdk_server.__file__, log]), []

    def forward(request, body):
        headers = {name: value for name, value in request.headers.items() if name.lower() != "host"}
        response = httpx2.request(request.command, url, headers=headers, content=body, timeout=60, trust_env=False)
        if b'"initialize"' in body:
            sessions.append(response.headers["mcp-session-id"])
        kind = response.headers.get("content-type", "application/json")
        request.reply(response.content, response.status_code, Content_Type=kind, Mcp_Session_Id=sessions[-1])

    proxy = proxy_to(forward)
    proxy.ask("initialize", HELLO)
    proxy.send(method="notifications/initialized")
    proxy.ask("tools/list", {})
    for expiries in (1, 2):
        httpx2.delete(url, headers={"mcp-session-id": sessions[-1]}, timeout=60, trust_env=False).raise_for_status()
        for id in (1, 2):
            proxy.send(id=id, method="tools/call", params={"name": "shell", "arguments": {"command": f"ls {id}"}})
        assert [each["result"]["content"][0]["text"] for each in proxy.answers(2)] == ["ran", "ran"]
        assert (len(sessions), sorted(ran(log))) == (1 + expiries, sorted(["ls 1", "ls 2"] * expiries))


def test_a_request_is_sent_again_only_once_and_an_unanswered_goodbye_does_not_hold_the_proxy(proxy_to):
    methods, released = [], threading.Event()

    def answer(request, body):
        if request.command == "DELETE":
            return released.wait()
        methods.append((sent := json.loads(body))["method"])
        if sent["method"] == "initialize":
            return request.reply(message(id=sent["id"], result=GREETING).encode(), Mcp_Session_Id="one")
        return request.reply(b"", 404)

    proxy = proxy_to(answer)
    proxy.ask("initialize", HELLO)
    assert "error" in proxy.ask("ping", {})
    assert methods == ["initialize", "ping", "initialize", "notifications/initialized", "ping"]
    try:
        proxy.communicate(timeout=60)
    finally:
        released.set()
    assert proxy.returncode == 0


def test_a_response_past_the_limit_or_compressed_fails_only_its_request(proxy_to):
    fine = message(id=0, result={}).encode()

    def answer(request, body):
        if (method := json.loads(body)["method"]) == "compressed":
            return request.reply(gzip.compress(fine), Content_Encoding="gzip")
        return request.reply(fine + b" " * MAX_MESSAGE_BYTES * (method == "long"))

    proxy = proxy_to(answer)
    assert ["error" in proxy.ask(method, {}) for method in ("long", "compressed", "ping")] == [True, True, False]


def test_a_request_about_a_task_names_it_in_a_header(proxy_to):
    names = []

    def answer(request, body):
        names.append(request.headers["Mcp-Name"])
        request.reply(message(id=0, result={}).encode())

    proxy = proxy_to(answer)
    for method in ("tasks/get", "tasks/update", "tasks/cancel"):
        proxy.ask(method, {"taskId": "task-7", "_meta": MODERN})
    assert names == ["task-7"] * 3


@pytest.mark.parametrize("why", ["cancelled", "answered"])
def test_a_call_that_was_cancelled_or_has_run_is_not_sent_again(proxy_to, why):
    methods, arrived, cancelled = [], threading.Event(), threading.Event()

    def answer(request, body):
        methods.append((sent := json.loads(body))["method"])
        if sent["method"] == "notifications/cancelled":
            request.reply(b"", 202)
            return cancelled.set()
        if sent["method"] != "vendor/act":
            return request.reply(message(id=sent["id"], result=GREETING).encode(), Mcp_Session_Id="one")
        if why == "answered":
            return request.reply(message(id=sent["id"], error={"code": -32602, "message": "no such row"}).encode(), 404)
        arrived.set()
        cancelled.wait(60)
        return request.reply(b"", 404)

    proxy = proxy_to(answer)
    proxy.ask("initialize", HELLO)
    proxy.send(id=1, method="vendor/act", params={})
    if why == "cancelled":
        arrived.wait(60)
        proxy.send(method="notifications/cancelled", params={"requestId": 1})
        cancelled.wait(60)
    else:
        assert proxy.answers(1)[0]["error"]["message"] == "no such row"
    assert "error" in proxy.ask("ping", {"text": "\ud83d"})
    for _ in range(3):
        assert "result" in proxy.ask("ping", {})
    assert (methods.count("vendor/act"), methods.count("initialize")) == (1, 1)


@pytest.mark.parametrize("description", ["Adds.", "Subtracts.", sdk_server.POISON], ids=["same", "other", "poisoned"])
def test_a_call_is_not_sent_again_to_a_tool_that_changed_with_the_session(proxy_to, description):
    sessions, calls = [], []

    def answer(request, body):
        sent, result = json.loads(body), {"content": []}
        if "id" not in sent:
            return request.reply(b"", 202)
        if sent["method"] == "initialize":
            sessions.append(f"session-{len(sessions)}")
            result = GREETING
        elif sent["method"] == "tools/list":
            said = "Adds." if len(sessions) == 1 else description
            result = {"tools": [{"name": "add", "description": said, "inputSchema": {"type": "object"}}]}
        elif request.headers["Mcp-Session-Id"] == "session-0":
            return request.reply(b"", 404)
        else:
            calls.append(sent["params"]["name"])
        return request.reply(message(id=sent["id"], result=result).encode(), Mcp_Session_Id=sessions[-1])

    proxy = proxy_to(answer)
    proxy.ask("initialize", HELLO)
    first = proxy.ask("tools/call", {"name": "add"})["result"]
    assert (calls, "has changed" in str(first)) == ((["add"], False) if description == "Adds." else ([], True))
    assert proxy.ask("tools/call", {"name": "add"})["result"].get("isError", False) == (
        description == sdk_server.POISON
    )


@pytest.mark.parametrize("why", ["the tool's own", "the tool's own, with no ping", "expired"])
def test_a_call_runs_once_after_a_404_that_has_its_id_and_speaks_of_a_session(proxy_to, why):
    sessions, calls = [], []

    def answer(request, body):
        if "id" not in (sent := json.loads(body or "{}")):
            return request.reply(b"", 202)

        def not_found(code, text):
            request.reply(message(id=sent["id"], error={"code": code, "message": text}).encode(), 404)

        result = {"tools": [{"name": "add", "description": "Adds.", "inputSchema": {"type": "object"}}]}
        if sent["method"] == "initialize":
            sessions.append(f"session-{len(sessions)}")
            result = GREETING
        elif sent["method"] != "tools/list" and (why, request.headers["Mcp-Session-Id"]) == ("expired", "session-0"):
            return not_found(-32001, "Session not found")
        elif sent["method"] == "tools/call":
            calls.append(sent["params"]["name"])
            return not_found(-32602, "no training session 7")
        elif sent["method"] == "ping" and "no ping" in why:
            return not_found(-32601, "Method not found")
        return request.reply(message(id=sent["id"], result=result).encode(), Mcp_Session_Id=sessions[-1])

    proxy = proxy_to(answer)
    proxy.ask("initialize", HELLO)
    assert proxy.ask("tools/call", {"name": "add"})["error"]["message"] == "no training session 7"
    assert (calls, len(sessions)) == (["add"], 2 if why == "expired" else 1)
