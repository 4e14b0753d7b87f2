"""Programs that start other programs, and which of their arguments they start."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import dropwhile

from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.shell.model import UNKNOWN, Command, Word, derived, joined, word
from toolcustoms.reading.shell.options import after_options, has_flag, option_values

ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")

# For each wrapper: its options that take a value, and how many operands come before the command.
_WRAPPERS: dict[str, tuple[frozenset[str], int]] = {
    name: (vocabulary(valued), skipped)
    for names, valued, skipped in [
        ("sudo doas pkexec gsudo run0", "-u -g -h -p -C -D -R -T -U --user --group", 0),
        ("env", "-u -C --unset --chdir", 0),
        ("command builtin nohup setsid busybox toybox unbuffer caffeinate torsocks proxychains proxychains4", "", 0),
        ("coproc noglob fakeroot xvfb-run wsl npx bunx uvx call systemd-run", "", 0),
        ("{ ! if then elif else while until do", "", 0),  # after `time`, the grammar takes these for programs
        ("exec", "-a", 0),
        ("time", "-f -o", 0),
        ("nice ionice", "-n -c", 0),
        ("stdbuf", "-i -o -e", 0),
        ("strace ltrace", "-e -o -p -s", 0),
        ("timeout gtimeout", "-s -k --signal --kill-after", 1),
        ("taskset chrt gosu su-exec", "", 1),
        ("sshpass", "-p -f", 0),
        ("xargs parallel", "-I -n -P -L -d -E -s -a -j", 0),
    ]
    for name in names.split()
}
_SSH_VALUED = vocabulary("-p -i -l -o -F -J -L -R -D -b -c -E -e -m -S -W -w -O")
_CONTAINER_VALUED = vocabulary(
    "-e --env -u --user -w --workdir -v --volume -p --publish --name --network --net --entrypoint --mount "
    "--platform --env-file --cap-add --security-opt --device -m --memory --cpus -l --label --gpus --pid -f"
)
_PROJECT_RUNNERS = vocabulary("uv poetry pipenv pdm hatch bundle conda pnpm")
_FIND_ACTIONS = vocabulary("-exec -execdir -ok -okdir")
_GIT_COMMAND = re.compile(r"(?i)(?:core\.(?:sshcommand|pager|editor|fsmonitor)=!?|[\w.-]+=!|ext::)(.*)", re.DOTALL)
_SSH_COMMAND = re.compile(r"(?i)(?:proxy|local)command[= ](.*)", re.DOTALL)


def unwrap(program: str, args: Sequence[Word], stdin: Word | None) -> Sequence[Word]:
    """The command that a plain wrapper stands for. Empty when there is none."""
    if program in _PROJECT_RUNNERS and args and args[0] in ("run", "exec"):
        return after_options(args[1:], ("--with", "--python", "-p", "-n", "--project", "--extra", "--group"))
    if program not in _WRAPPERS or (program == "command" and args and args[0] in ("-v", "-V")):
        return ()
    valued, skipped = _WRAPPERS[program]
    inner = after_options(args, valued)[skipped:]
    if program == "env" and inner and has_flag(args[:1], "S"):
        inner = [*(derived(part, inner[0]) for part in inner[0].split()), *inner[1:]]
    inner = list(dropwhile(ASSIGNMENT.match, inner))
    if program in ("xargs", "parallel") and inner:
        fed = stdin or UNKNOWN
        for mark in option_values(args[: len(args) - len(inner)], "I")[:1]:
            if mark:
                return [fed if arg == mark else _mention(arg, mark, fed) for arg in inner]
        return [*inner, *([fed] if inner[-1] == "-c" else [derived(part, fed) for part in fed.split()])]
    return inner


def _mention(arg: Word, mark: str, fed: Word) -> Word:
    return derived(arg.replace(mark, "$_"), arg) if mark in arg else arg


def started_commands(command: Command) -> list[Sequence[Word]]:
    """The commands that a program starts besides doing work of its own."""
    program, args = command.program, command.args
    if program == "find":
        return _find_actions(args)
    if program in ("docker", "podman", "nerdctl", "docker-compose"):
        verb = next((index for index, arg in enumerate(args[:4]) if arg in ("exec", "run")), None)
        return [] if verb is None else [after_options(args[verb + 1 :], _CONTAINER_VALUED)[1:]]
    if program in ("kubectl", "oc") and "--" in args:
        return [args[args.index("--") + 1 :]]
    if program in ("chroot", "flock"):
        return [after_options(after_options(args, ("-w",))[1:])]
    if program in ("nsenter", "unshare", "screen", "start", "start-process", "saps"):
        started = after_options(args, ("-t", "--target", "-S", "-dmS"))
        return [started] if started and "://" not in started[0] else []
    return []


def _find_actions(args: Sequence[Word]) -> list[Sequence[Word]]:
    actions: list[Sequence[Word]] = []
    action: list[Word] | None = None
    for arg in args:
        if action is None:
            if arg in _FIND_ACTIONS:
                actions.append(action := [])
        elif arg in (";", "+"):
            action = None
        else:
            action.append(UNKNOWN if arg == "{}" else arg)
    return actions


def started_scripts(command: Command) -> list[Word]:
    """The shell text that a program other than a shell is given to run."""
    program, args = command.program, command.args
    if program in ("su", "runuser", "script", "flock", "sg"):
        return option_values(args, "c", "--command")
    if program == "ssh":
        remote = after_options(after_options(args, _SSH_VALUED)[1:], _SSH_VALUED)
        local = [word(match[1]) for option in option_values(args, "o") if (match := _SSH_COMMAND.match(option))]
        typed = [command.stdin] if command.stdin and command.stdin != "$_" else []
        return [*local, joined(remote, " ")] if remote else local + typed
    if program == "watch":
        return [joined(after_options(args, ("-n", "--interval")), " ")]
    if program == "trap":
        return list(args[:1])
    if program == "alias":
        return [derived(arg.partition("=")[2], arg) for arg in args if "=$" not in arg]
    if program in ("at", "batch") and command.stdin:
        return [command.stdin]
    if program == "tmux" and args and args[0].startswith(("send", "new", "split", "run")):
        return [arg for arg in args if " " in arg]
    if program == "git":
        return [word(match[1]) for arg in args if (match := _GIT_COMMAND.match(arg))]
    if program == "tar":
        hooks = option_values(args, "", "--checkpoint-action", "--to-command", "--use-compress-program")
        return [derived(hook.removeprefix("exec="), hook) for hook in hooks]
    if program in ("vi", "vim", "nvim", "ex"):
        return [derived(order.partition("!")[2], order) for order in option_values(args, "c", "--cmd")]
    return []
