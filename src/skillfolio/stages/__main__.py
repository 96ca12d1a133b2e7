"""`python -m skillfolio.stages NAME` is one worker."""

import sys

from skillfolio.workers.serve import serve

if __name__ == "__main__":
    serve(f"skillfolio.stages.{sys.argv[1]}.stage")
