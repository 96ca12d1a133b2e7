"""`python -m skillfolio.stages NAME` is one worker."""

import gc
import sys

if __name__ == "__main__":
    # A worker builds millions of acyclic objects and exits; tracing them costs a third of its time.
    gc.disable()
    from skillfolio.workers.serve import serve

    serve(f"skillfolio.stages.{sys.argv[1]}.stage")
