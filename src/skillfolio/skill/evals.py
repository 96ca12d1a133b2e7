"""Where a skill keeps the requests that test it."""

import re

# Deeper folders hold an eval's inputs and results.
_EVALS_FILE = re.compile(
    r"(?:(?:evals?|evaluations|tests)/[^/]*(?:eval|trigger|prompts|queries|requests)[^/]*|(?:trigger[-_])?evals?)"
    r"\.(?:jsonl?|ya?ml|[ct]sv)",
    re.IGNORECASE,
)
_NOT_REQUESTS = re.compile("result|report|schema|config", re.IGNORECASE)


def is_evals_file(name: str) -> bool:
    """Return whether a posix name within a skill is that of a list of requests."""
    return bool(_EVALS_FILE.fullmatch(name)) and not _NOT_REQUESTS.search(name)
