"""The entry point. What it sets must be set before anything else is imported."""

import gc
import os
import sys

from skillfolio.contracts.paths import NO_HOME

_INTERRUPTED = 130


def main() -> None:
    _settle_home()
    # A command builds acyclic values and exits, so tracing them would only cost time.
    gc.disable()
    # Or pydantic searches every installed package for plugins. Workers inherit this.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    try:
        from skillfolio.cli.app import run

        run()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    finally:
        # Python collects once more as it exits.
        gc.freeze()


def _settle_home() -> None:
    """A container's user may have no home folder. That is then a home with nothing in it."""
    if os.environ.get("HOME") == "":
        del os.environ["HOME"]
    if os.path.expanduser("~") == "~":
        os.environ["USERPROFILE" if sys.platform == "win32" else "HOME"] = NO_HOME
