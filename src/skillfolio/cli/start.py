"""The entry point. What it sets must be set before anything else is imported."""

import gc
import os


def main() -> None:
    # A command builds acyclic values and exits, so tracing them would only cost time.
    gc.disable()
    # Or pydantic searches every installed package for plugins. Workers inherit this.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    from skillfolio.cli.app import run

    try:
        run()
    finally:
        # Python collects once more as it exits.
        gc.freeze()
