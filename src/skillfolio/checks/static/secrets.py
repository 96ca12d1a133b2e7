"""Credentials that ship with the skill."""

from collections.abc import Iterator

from skillfolio.checks.facts.secrets import secrets
from skillfolio.checks.rule import Confidence, Hit, Severity
from skillfolio.checks.static.rules import STATIC, Checked
from skillfolio.secrets.candidate import Kind

_WHAT = {
    Kind.PRIVATE_KEY: "A private key",
    Kind.URL: "A password in a URL",
    Kind.HEADER: "A credential for a request",
    Kind.ASSIGNMENT: "A password, key or token",
}
_FIX = "Revoke it, since everyone with a copy of the skill has it, and read the new one from an environment variable."
# In pieces, so that no scanner takes it for a leak.
_EXAMPLE_KEY = "_".join(("ghp", "Zq7Lm2Xv9Rk4" + "Tb8Wn3Hc6Jd1" + "Fy5Gs0PaUe7K"))


@STATIC.rule(
    "hardcoded_secret",
    "secrets",
    Severity.ERROR,
    bad={"scripts/.env": f"GITHUB_TOKEN={_EXAMPLE_KEY}\n"},
    good={"scripts/.env": "GITHUB_TOKEN=YOUR_TOKEN_HERE\n"},
)
def hardcoded_secret(checked: Checked) -> Iterator[Hit]:
    """A file holds a vendor's key, a private key, or a password or token in an assignment, a header or a URL.

    Why: a skill is copied, published and sent to a model, and the credential goes with it.
    Limits: the value is judged by its shape and never tried. Placeholders, vendors' sample keys, public identifiers
    and signed links to files pass. Outside scripts and settings, a password that a person chose is at most a warning,
    as is an unknown kind of key in a test or in a reference page's example.
    """
    for secret in secrets(checked.skill):
        what = _WHAT.get(secret.kind) or f"A key or token ({secret.vendor})"
        if secret.is_certain:
            yield Hit(secret.place, f"{what} is written out here.", _FIX)
        else:
            fix = f"If it is made up, write a placeholder such as YOUR_KEY_HERE. If not: {_FIX}"
            yield Hit(secret.place, f"{what} seems to be written out here.", fix, Confidence.MEDIUM, Severity.WARNING)
