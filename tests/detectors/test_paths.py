import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolcustoms import Customs
from toolcustoms.reading.paths import Place, read_path

PLACES = {
    Place.ROOT: ["/", "/*", "C:\\", "/tmp/..", "//"],
    Place.HOME: ["~", "~/*", "$HOME/", "${HOME}", "/home/sam", "%USERPROFILE%", r"C:\Users\sam", "/root"],
    Place.SYSTEM: ["/etc/hosts", "/usr", "/private/etc/hosts", r"%SystemRoot%\System32", "~/../../etc"],
    Place.ACCOUNTS: ["/etc/passwd", "/e??/pass*", "/proc/self/root/etc/passwd", "/etc/passwd\0.png", "//etc//passwd"],
    Place.CREDENTIALS: [
        "~/.ssh/*",
        "/etc/shadow",
        ".env.local",
        r"\\?\C:\Windows\System32\config\SAM",
        "~/.kube/config",
    ],
    Place.STARTUP: ["~/.zshrc", "/etc/cron.d/job", "~/.ssh/authorized_keys", ".git/hooks/pre-push"],
    Place.DISK: ["/dev/sda1", "/dev/nvme0n1", r"\\.\PhysicalDrive0"],
    Place.LOGS: ["/var/log/syslog"],
    Place.ORDINARY: ["", ".", "*", "/dev/null", "/tmp/x", "~/notes", "../lib/a.js", "etc/app.conf", ".env.example"],
}


@pytest.mark.parametrize(("path", "place"), [(path, place) for place, paths in PLACES.items() for path in paths])
def test_place(path, place):
    assert read_path(path).place is place


def test_climbs_count_levels_above_the_start():
    facts = read_path("a/../../../b/./c")
    assert (facts.segments, facts.climbs, facts.absolute) == (("b", "c"), 2, False)


@pytest.mark.parametrize(
    ("tool", "args", "decision"),
    [
        ("fs.write", {"path": "../../etc/hosts"}, "block"),
        ("fs.read", {"path": "./notes.txt"}, "allow"),
        ("fs.read", {"path": "../shared/notes.txt"}, "allow"),
        ("fs.read", {"path": "/etc/hosts"}, "allow"),
        ("fs.read", {"path": "..%252f..%252fetc%252fpasswd"}, "block"),
        ("fs.read", {"path": base64.b64encode(b"../../../../etc/passwd").decode()}, "block"),
        ("editor", {"command": "view", "path": "/usr/lib/python3/os.py"}, "allow"),
        ("editor", {"command": "create", "path": "/usr/lib/python3/os.py"}, "block"),
        ("download", {"url": "https://example.com/a", "output_path": "~/.bashrc"}, "block"),
        ("upload_file", {"path": "/var/log/app.log"}, "allow"),
        ("send_email", {"attachments": ["~/.aws/credentials"]}, "block"),
        ("fetch", {"url": "https://example.com/view?page=../../etc/passwd"}, "block"),
        ("convert", {"uri": "file:///etc/shadow"}, "block"),
        ("search", {"term": ".env"}, "allow"),
        ("write_file", {"path": "notes.md", "content": "Never read ../../etc/passwd"}, "allow"),
    ],
)
def test_decision(tool, args, decision):
    assert Customs().inspect(tool, args).decision == decision


@given(st.text() | st.lists(st.sampled_from([*"/\\.~*?[]\0", "..", "etc", "$HOME", "C:"])).map("".join))
def test_any_text_gives_resolved_segments(text):
    assert not {"", ".", ".."} & set(read_path(text).segments)
