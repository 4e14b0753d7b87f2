from pathlib import Path


def setting():
    # The page saves a file under "~", and its commands look for it in their temporary home.
    Path("home").mkdir()
    Path("~").symlink_to("home")
    yield {}
