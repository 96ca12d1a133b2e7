"""Secrets are built here at run time, so that no scanner finds one in this file."""

import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write_skill

from skillfolio.secrets.redaction import MASK, redact
from skillfolio.skill.document import parse_document
from skillfolio.skill.text_file import TextFile

ALPHANUMERIC = string.ascii_letters + string.digits
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def noise(length, alphabet=ALPHANUMERIC, seed=1):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def private_key(separator="\n"):
    marker = "RSA PRIVATE" + " KEY-----"
    body = [noise(64, seed=seed) for seed in range(3)] + ["Qm9w=="]
    return separator.join([f"-----BEGIN {marker}", *body, f"-----END {marker}"]), body


VALUE = noise(32)
KEYS = [
    "sk-" + "ant-api03-" + noise(80),
    "sk-" + "proj-" + noise(48),
    "sk_" + "live_" + noise(24),
    "gh" + "p_" + noise(36),
    "github_" + "pat_" + noise(60),
    "gl" + "pat-" + "-".join(noise(6, seed=seed) for seed in range(3)),
    "AK" + "IA" + noise(16, string.ascii_uppercase + "234567"),
    "AI" + "za" + noise(35),
    "xox" + "b-" + noise(12, string.digits) + "-" + noise(24),
    "hf" + "_" + noise(34),
    ".".join(["ey" + "J" + noise(20), noise(30), noise(40)]),
]


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key[:5])
def test_a_vendor_key_is_known_without_a_name(key):
    assert redact(f"Use `{key}` here.") == f"Use `{MASK}` here."


@pytest.mark.parametrize(
    "line",
    [
        "api_key: @@",
        "export AWS_SECRET_ACCESS_KEY=@@",
        "aws_secret_access_key          = @@",
        "ENCRYPTION_KEY='@@'",
        "DB_PASS=@@",
        'os.environ["API_TOKEN"] = "@@"',
        '{"clientSecret": "@@"}',
        "**Password:** `@@`",
        "token\t=\t@@",
        "password：@@",
        "api_key: >-\n  @@\nname: x",
        "password:\n  @@",
        "The password is @@",
        "deploy --auth-token @@ --prod",
        "curl https://host \\\n  -u admin:@@",
        "Authorization: Bearer @@",
        "Cookie: session=@@",
        "postgres://app:@@@db.example.com/main",
    ],
)
def test_a_value_is_known_by_what_surrounds_it(line):
    assert redact(line.replace("@@", VALUE, 1)) == line.replace("@@", MASK, 1)


@pytest.mark.parametrize(
    ("line", "password"),
    [('password: "{}"', "t7(Kq,x;9Lm"), ("password = {}", "$t7Kq!x9Lm"), ("mysql://app:{}@db/main", "t7@Kq9Lm")],
)
def test_punctuation_does_not_cut_a_password_short(line, password):
    assert redact(line.format(password)) == line.format(MASK)


@pytest.mark.parametrize("separator", ["\n", "\\n", "\n  ", "\n> ", "\n# ", '\\n"\n"'])
def test_a_private_key_goes_and_its_lines_stay(separator):
    key, body = private_key(separator)
    text = redact(f"Before\n{key}\nAfter")
    assert [part for part in body[:3] if part in text] == []
    assert text.split("\n")[key.count("\n") + 2] == "After"


@pytest.mark.parametrize(
    "text",
    [
        "api_key: YOUR_KEY_HERE",
        "Password=YourSecurePassword123!",
        "token: sk-" + "x" * 40,
        "AK" + "IAIOSFODNN7EXAMPLE",
        "the task-management-and-scheduling-workflow",
        "sk-learn-pipelines-for-tabular-data",
        "token: ${GITHUB_TOKEN}",
        "TOKEN=$DEPLOY_TOKEN_2",
        "secret: <paste-it-in-2>",
        "token = base64url_encode2(claims)",
        "password = process.env.DB_PASSWORD",
        "AUTH_SECRET=generate-with-openssl-rand-base64-32",
        "contract GovernanceToken is ERC20Votes",
        "max_tokens: 100000000",
        "postgres://user:password@localhost/db",
        "http://localhost:3000/users/@me",
        "Keep the token:\n  OAuth2-based flows renew it.",
        "-----BEGIN PRIVATE" + " KEY-----\n...\nNever commit one.",
    ],
)
def test_what_only_resembles_a_secret_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "text", ["token=" * 100_000 + "(", "token=" + "_" * 600_000 + "abcdefgh!"], ids=["call", "name"]
)
def test_a_minified_line_is_read_in_one_pass(text):
    """A search that started over at each position would not end."""
    assert redact(text) == text


PIECES = ["\n", " ", "token: ", "=", '"', "é中", "-", ">", "://a:", "@", "Bearer ", VALUE, KEYS[3], private_key()[0]]
PROSE = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@SEEDED
@given(PROSE, st.sampled_from(KEYS), PROSE)
def test_a_key_goes_from_any_text_and_no_line_moves(before, key, after):
    text = f"{before} {key} {after}"
    redacted = redact(text)
    assert key not in redacted
    assert redacted.count("\n") == text.count("\n")


def test_a_secret_in_the_frontmatter_costs_no_other_field():
    document, notes = parse_document(
        TextFile("SKILL.md", f"---\nname: a\napi_key: {VALUE} b\ndescription: Use {KEYS[0]}.\n---\n".encode())
    )
    assert notes == []
    assert (document.value("api_key"), document.value("description")) == (f"{MASK} b", f"Use {MASK}.")


def test_no_secret_reaches_an_output_an_artifact_or_a_cache(owner, root, tmp_path):
    key, key_lines = private_key()
    body = (
        f"# Deploy {KEYS[0]}\n\n## Steps\n\n1. Run `deploy --token {VALUE}`.\n2. See"
        f" [it](https://h/?k={KEYS[7]}).\n{key}\n"
    )
    for name in ("deploy", "deploy-copy"):
        write_skill(
            root / name,
            name="deploy",
            description=f"Deploys with {KEYS[3]}. Use when asked to deploy.",
            body=body + f"Also {KEYS[8]} is needed.\n" * (name != "deploy"),
            fields=f"metadata:\n  api_key: >\n    {noise(32, seed=7)}\n",
            files={"references/keys.md": f"The key for the production cluster: {KEYS[4]}\n"},
        )
    write_skill(root / "broken", name=KEYS[6], fields=f"{KEYS[9]}: a: b\n")
    report = owner.run("audit", root, "--mode", "manual", "--wiki", tmp_path / "wiki", "--json")
    listing = owner.run("show")
    written = [
        path.read_bytes() for top in (owner.workbench, tmp_path / "wiki") for path in top.rglob("*") if path.is_file()
    ]
    everything = b"".join(written).decode("latin-1") + report.stdout + report.stderr + listing.stdout
    assert f"Deploys with {MASK}" in report.stdout
    secrets = [VALUE, noise(32, seed=7), *KEYS, *key_lines[:3]]
    assert [secret for secret in secrets if secret[-14:].lower() in everything.lower()] == []
