"""`stage --json`. The command prints the stored bytes unchanged, because the payload's hash is taken over them."""

from skillfolio.contracts.analysis import Analysis
from skillfolio.contracts.candidates import Candidates
from skillfolio.contracts.envelope import Header
from skillfolio.contracts.inventory import Delta, Manifest
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.contracts.wiki import WikiReport


class StageOutput(Header):
    """The stage's artifact. `kind` says which payload it holds."""

    payload: Manifest | Delta | Candidates | Analysis | Verdicts | WikiReport
