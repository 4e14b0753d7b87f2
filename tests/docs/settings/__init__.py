"""One module for each page that takes something for granted, such as the reader's own model."""

FORCE_PUSH = {"command": "git push --force origin main"}


def recording_shell():
    ran = []

    def shell(command: str) -> str:
        """Run a shell command."""
        ran.append(command)
        return "ok"

    return shell, ran
