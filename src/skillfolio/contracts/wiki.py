"""What the wiki stage gives."""

from skillfolio.contracts.base import Payload, Sha256

STAGING = "_staging"


class WikiReport(Payload):
    kind = "wiki"
    producer = "wiki"
    made_from = ("manifest", "analysis", "verdicts")

    # By posix path under the staging folder.
    pages: dict[str, Sha256]
    # Pages that a person added or edited, which were left as they are.
    left_alone: tuple[str, ...]
