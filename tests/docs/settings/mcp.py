import os
import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

from mcp.client import client, stdio


def setting():
    """The reader has activated the environment that holds the proxy, and has a real standard error."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with (
        patch.dict(os.environ, PATH=path),
        patch.object(stdio, "DEFAULT_INHERITED_ENV_VARS", [*stdio.DEFAULT_INHERITED_ENV_VARS, "PYTHONPATH"]),
        patch.object(client, "stdio_client", partial(stdio.stdio_client, errlog=sys.__stderr__)),
    ):
        yield {}
