"""Credentials that ship with the skill."""

from collections.abc import Iterator

from skillfolio.checks.facts.secrets import Secret, secrets
from skillfolio.checks.place import Context
from skillfolio.checks.rule import Confidence, Hit, Severity
from skillfolio.checks.static.rules import STATIC, Checked
from skillfolio.text.search import has
from skillfolio.text.secret_shapes import Kind

_WHAT = {
    Kind.PRIVATE_KEY: "A private key",
    Kind.URL: "A password in a URL",
    Kind.HEADER: "A credential for a request",
    Kind.ASSIGNMENT: "A password, key or token",
}
_FOR_SHOW = r"(?i)test|example|sample|fixture|template|eval"
_FIX = "Revoke it, since everyone with a copy of the skill has it, and read the new one from an environment variable."
# In pieces, so that no scanner takes it for a leak.
_EXAMPLE_KEY = "_".join(("ghp", "Zq7Lm2Xv9Rk4" + "Tb8Wn3Hc6Jd1" + "Fy5Gs0PaUe7K"))


def _is_in_use(secret: Secret) -> bool:
    return secret.place.context in {Context.CODE, Context.DATA} and not has(_FOR_SHOW, secret.place.file)


def _is_given_to_the_agent(secret: Secret) -> bool:
    return secret.place.file.lower() == "skill.md" and secret.place.context is not Context.EXAMPLE


def _is_sure(secret: Secret) -> bool:
    """Reference pages show made-up and expired values in their examples, and only a vendor's shape outweighs that."""
    if secret.kind is Kind.PRIVATE_KEY or (secret.kind is Kind.VENDOR_KEY and secret.vendor != "jwt"):
        return True
    if _is_in_use(secret) and not secret.stock:
        return True
    in_reference = secret.place.context is Context.EXAMPLE and secret.place.file.lower() != "skill.md"
    return secret.generated and not in_reference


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
    Limits: the value is judged by its shape and never tried. Placeholders and vendors' sample keys pass. A stock
    password such as Secret123 passes in examples and reference pages, and is a warning elsewhere. Outside scripts and
    settings, a password that a person chose is only a warning, as is an unknown kind of key in a reference page's
    example.
    """
    for secret in secrets(checked.skill):
        what = _WHAT.get(secret.kind) or f"A key or token ({secret.vendor})"
        if _is_sure(secret):
            yield Hit(secret.place, f"{what} is written out here.", _FIX)
        elif not secret.stock or _is_in_use(secret) or _is_given_to_the_agent(secret):
            fix = f"If it is made up, write a placeholder such as YOUR_KEY_HERE. If not: {_FIX}"
            yield Hit(secret.place, f"{what} seems to be written out here.", fix, Confidence.MEDIUM, Severity.WARNING)
