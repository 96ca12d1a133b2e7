"""An origin that is safe to show, and the one that `gh skill` writes into a skill's frontmatter."""

import re
from collections.abc import Mapping

from skillfolio.contracts.origin import Origin, Record
from skillfolio.secrets.redaction import redact

SOURCE_FIELDS = ("metadata.github-repo", "metadata.local-path")

_DIGEST = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_CREDENTIALS = re.compile(r"(?<=://)[^/]*@|\?.*")
_MOST_CHARACTERS = 500


def make_origin(recorded_in: Record, source: str, ref: str = "", path: str = "", digest: str = "") -> Origin:
    source, ref, path = (redact(_CREDENTIALS.sub("", text))[:_MOST_CHARACTERS] for text in (source, ref, path))
    usable = digest if _DIGEST.fullmatch(digest) else None
    return Origin(recorded_in=recorded_in, source=source, ref=ref or None, path=path or None, digest=usable)


def origin_in(fields: Mapping[str, str]) -> Origin | None:
    source = next(filter(None, map(fields.get, SOURCE_FIELDS)), None)
    if source is None:
        return None
    owner, ref, path = (fields.get(f"metadata.github-{key}", "") for key in ("owner", "ref", "path"))
    return make_origin("frontmatter", f"{owner}/{source}" if owner and "/" not in source else source, ref, path)
