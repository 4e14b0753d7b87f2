import sys
from pathlib import Path

import pytest


def setting():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path.cwd())  # as in the reader's own Python session
        try:
            yield {}
        finally:
            if assistant := sys.modules.pop("assistant", None):
                assistant.customs.close()
