"""Our errors as `AgentsException`s. The SDK wraps any other kind in `UserError`, which `except CallBlocked` misses."""

from agents import AgentsException

import toolcustoms


class CallBlocked(toolcustoms.CallBlocked, AgentsException):
    pass


class CallNotApproved(toolcustoms.CallNotApproved, AgentsException):
    pass


class CheckUnavailable(toolcustoms.CheckUnavailable, AgentsException):
    pass


def for_sdk(error: toolcustoms.CallBlocked) -> toolcustoms.CallBlocked:
    rebuilt: toolcustoms.CallBlocked
    if isinstance(error, toolcustoms.CallNotApproved):
        rebuilt = CallNotApproved(*error.args)
    elif isinstance(error, toolcustoms.CheckUnavailable):
        rebuilt = CheckUnavailable(*error.args)
    else:
        rebuilt = CallBlocked(*error.args)
    rebuilt.__cause__ = error.__cause__
    return rebuilt
