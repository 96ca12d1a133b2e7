"""Recognize values that look like credentials and need not be kept secret: samples, public keys and signed links."""

import base64
import binascii
import json
import re
from typing import Any

from skillfolio.secrets.candidate import Candidate, Kind, Label
from skillfolio.secrets.values import is_sequential
from skillfolio.text.search import has

_MADE_UP = (
    r"(?i)dummy|sample|fake|foobar|replace|insert|invalid|expired|notreal|not[_-]a[_-]|deadbeef"
    r"|(?:^|[_.-])(?:demo|mock|my|your|xxx+)(?:[_.-]|$)"
)
# The name says that the value is meant to be seen, unless it also calls it a secret.
_PUBLIC_NAME = (
    r"(?i)(?:public|publishable|anon|site|idempotency|cache|partition|sort|primary|foreign|page|next|cursor|sync"
    r"|continuation|csrf|verification|project|storage|search|client[_-]?(?:token|key)|instrumentation"
    r"|\b(?:spl|erc\d*|mint|contract)_)[\w-]*\W*$"
)
_SECRET_NAME = r"(?i)(?:passw(?:or)?d|secret|admin|private|account|api_?key)[\w-]*\W*$"
_IDENTIFIER_OR_EXAMPLE = r"(?i)(?:token|secret|credential|[^s]_key)[_-]?id\W*$|\b(?:example|sample|e\.g\.)[ :,]"
# A publishable key, an address, a hash, an encrypted value, or an attribute in code.
_PUBLIC_VALUE = (
    r"^(?:pk[_.-]|phc_|pub[0-9a-f_-]|sb_publishable_|0x[0-9a-fA-F]{40}$|arn:|sha\d+[:-]|\$2[aby]\$|\$argon|ENC\["
    r"|[A-Za-z_]+\.[A-Za-z_]+[.(])"
)
# Google's keys for web pages and apps identify a project, and are published with the page.
_CLIENT_SETTINGS = r"authDomain|messagingSenderId|mobilesdk_app_id|googleapis\.com/maps/api/js|/maps/embed|PUBLIC_"
_LINK_TO_A_FILE = (
    r"(?i)^[^?]*\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp|mp[34]|mov|webm|wav|m3u8|pdf|woff2?|[ot]tf|css)\?"
    r"|[?&;]alt=media|^[^?]*/(?:images?|img|badges?|avatars?|thumbnails?)/"
)
_EXPIRING_LINK = r"(?i)[?&;](?:x-(?:amz|goog)-expires|expires|exp|se)="
# The permissions of an Azure shared access signature.
_WRITABLE_LINK = r"[?&;]sp=[a-z]*[wdca]"
_LINK_PARAMETER = r"(?i)(?:[?&;-]|u0026)(?:token|sig|signature|hmac|jwt|credential|key|(?:aws)?accesskeyid)=$"
_SHORTEST_SIGNATURE = 20
_SHORT_LIFE_SECONDS = 7 * 24 * 3600


def _from_base64(value: str) -> str:
    """Return the plain text that a value encodes, or nothing."""
    try:
        return base64.urlsafe_b64decode(value + "==").decode("ascii")
    except (ValueError, binascii.Error):
        return ""


def _is_public_jwt(value: str) -> bool:
    parts = value.split(".")
    if len(parts) == 3 and len(parts[2]) < _SHORTEST_SIGNATURE:
        return True
    try:
        claims: Any = json.loads(_from_base64([*parts, ""][1]))
        if claims.get("role") == "anon" or claims.get("iss") == "supabase-demo" or claims.get("sub") == "1234567890":
            return True
        # No clock is read: a token that lives for days has expired by the time that a skill is shared.
        return bool(claims["exp"] - claims.get("iat", claims.get("nbf")) <= _SHORT_LIFE_SECONDS)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return False


def _is_in_a_shared_link(before: str, after: str) -> bool:
    """Return whether the value only opens one file, or one link until it expires."""
    start = re.search(r"://[^\s\"'`<>]*+$", before[before.rfind("://") :])
    if not start or not has(_LINK_PARAMETER, start[0]):
        return False
    url = start[0] + re.split(r"[\s\"'`<>)]", after, maxsplit=1)[0]
    return (has(_LINK_TO_A_FILE, url) or has(_EXPIRING_LINK, url)) and not has(_WRITABLE_LINK, url)


def is_public(candidate: Candidate, value: str, before: str, after: str) -> bool:
    """Return whether a value is a sample or is meant to be seen. `before` and `after` are the text around it."""
    if candidate.kind is Kind.PRIVATE_KEY:
        return len(value) < 60 or len(set(value)) < 20
    is_short_password = candidate.label is Label.PASSWORD and len(value) < 12
    if has(_MADE_UP, value) or after.startswith(("...", "…")) or (is_sequential(value) and not is_short_password):
        return True
    if candidate.vendor in {"", "aws", "jwt"} and _is_in_a_shared_link(before, after):
        return True
    match candidate.vendor:
        case "jwt":
            return _is_public_jwt(value)
        case "stripe":
            # The keys that Stripe's manual prints.
            return value[8:14] in {"4eC39H", "BQokik", "26PHem"}
        case "gcp" | "google":
            return value.startswith("AIza") and has(_CLIENT_SETTINGS, before[-300:] + after[:300])
    if candidate.label is Label.NONE:
        return False
    name = before[-60:].rpartition("\n")[2]
    is_named_public = has(_PUBLIC_NAME, name) and not has(_SECRET_NAME, name)
    if is_named_public or has(_IDENTIFIER_OR_EXAMPLE, name) or has(_PUBLIC_VALUE, value):
        return True
    return has(r"(?i)^[ -~]*(?:user|pass|secret|admin|test|token|key)[ -~]*$", _from_base64(value))
