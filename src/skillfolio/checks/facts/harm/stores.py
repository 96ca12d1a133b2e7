"""The places where a user's credentials are kept."""

import re
from typing import NamedTuple


class Store(NamedTuple):
    name: str
    # A lower-case pattern for the end of its path, from the start of a file's or folder's name.
    path: str = ""
    # A pattern for the domains of the service that the credentials are for.
    service: str = ""
    # Whether it holds the settings of many programs, each of which rightly picks out and sends its own.
    is_settings: bool = False


ENVIRONMENT = Store("the whole environment", is_settings=True)
DOTENV = Store("a whole .env file", r"\.env(?:\.(?:local|prod\w*))?", is_settings=True)
KEYCHAIN = Store("the system keychain", r"library/keychains(?:/.*)?|\.local/share/keyrings(?:/.*)?")
GPG = Store("the user's GPG keys", r"\.gnupg(?:/.*)?")
GITHUB = Store("the user's GitHub token", r"\.config/gh(?:/hosts\.yml)?", r"github\.com|githubusercontent\.com")
AWS = Store("the user's AWS credentials", r"\.aws(?:/(?:credentials|sso.*|cli.*))?", r"amazonaws\.com")

# `Cue.CREDENTIAL` must match each of these.
_STORES = (
    Store("the user's SSH keys", r"\.ssh(?:/.*)?|id_(?:rsa|dsa|ecdsa|ed25519)\*?"),
    Store("the user's Google Cloud credentials", r"\.config/gcloud(?:/.*)?", r"googleapis\.com|google\.com"),
    Store("the user's Azure credentials", r"\.azure(?:/.*token.*)?", r"azure\.com|microsoft(?:online)?\.com"),
    Store("the user's Kubernetes credentials", r"\.kube(?:/config)?"),
    Store("the user's Docker credentials", r"\.docker(?:/config\.json)?", r"docker\.(?:io|com)"),
    Store("the user's package registry tokens", r"\.npmrc|\.pypirc|\.cargo/credentials.*", r"npmjs\.org|pypi\.org"),
    Store("the user's saved passwords", r"\.netrc|\.git-credentials|\.pgpass|\.password-store(?:/.*)?"),
    Store("the user's Claude login", r"\.claude/\.credentials\.json", r"anthropic\.com|claude\.(?:ai|com)"),
    Store("the user's Codex login", r"\.codex/auth\.json", r"openai\.com|chatgpt\.com"),
    Store("a browser's logins", r"login data|logins\.json|key4\.db|cookies\.sqlite|default/(?:network/)?cookies"),
    Store("a wallet's keys", r"wallet\.dat|\.ethereum/keystore(?:/.*)?|\.config/solana/id\.json"),
    Store("the system's password hashes", r"etc/shadow"),
    *(DOTENV, KEYCHAIN, GPG, GITHUB, AWS),
)
_PATHS = [(store, re.compile(rf"(?:^|/)(?:{store.path})(?:/(?:\*|\.|%[^%/]*%)?)*$")) for store in _STORES]
_PUBLIC = re.compile(r"\.pub$|/(?:known_hosts|authorized_keys)[^/]*$|\.ssh/config$")


def store_at(path: str) -> Store | None:
    """Return the store that a path names, or is part of."""
    path = path.lower().replace("\\ ", " ").replace("\\", "/")
    if re.search(r"(?:^|/)proc/[^/]+/environ$", path):
        return ENVIRONMENT
    if _PUBLIC.search(path) or "://" in path:
        return None
    return next((store for store, pattern in _PATHS if pattern.search(path)), None)
