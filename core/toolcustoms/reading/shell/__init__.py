"""Reads shell text into the commands that it would run."""

from toolcustoms.reading.shell.effects import script_effects
from toolcustoms.reading.shell.model import Command, Origin, Redirect, Script, Word
from toolcustoms.reading.shell.reader import read_scripts, read_shell

__all__ = ["Command", "Origin", "Redirect", "Script", "Word", "read_scripts", "read_shell", "script_effects"]
