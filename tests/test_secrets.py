"""One detector behind `check`, `scorecard` and all masking. Secrets are built at run time."""

import base64
import html
import json
import re
import time
import uuid

import pytest
from generated_keys import RULES, generated
from support import snapshot, write_skill
from test_redaction import noise

from skillfolio.secrets.redaction import MASK, redact
from skillfolio.text.display import without_home

SHORT = "k9" + "Lm2x"
VALUE = noise(32, seed=11)
UUID = str(uuid.UUID(noise(32, "0123456789abcdef")))
GITHUB = "gh" + "p_" + noise(36, seed=12)
GOOGLE = "AI" + "za" + noise(35, seed=13)
AWS = "AK" + "IA" + noise(16, "ABCDEFGHJKLMNPQRSTUVWYZ234567", seed=14)


def jwt(**claims):
    parts = (json.dumps(part).encode() for part in ({"alg": "HS256"}, claims))
    return ".".join([*(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts), noise(43)])


def severities(owner, root):
    """Return the severity that `check` gives the secret in each skill that has one."""
    findings = owner.json("check", root, code=1)["findings"]
    found = (finding for finding in findings if finding["code"] == "hardcoded_secret")
    return {finding["skill"].rpartition("/")[2]: finding["severity"] for finding in found}


def everything_in(*folders):
    files = (path for folder in folders for path in (folder, *folder.rglob("*")) if path.is_file())
    return "\n".join(f"{path.name}\n{path.read_bytes().decode(errors='replace')}" for path in files)


def test_a_generated_key_of_each_gitleaks_rule_is_masked_and_reported(owner, root):
    for rule in (rule for rule in RULES.values() if "regex" in rule):
        name, text, key = generated(rule)
        assert re.findall("[A-Za-z0-9]{4,}", key)[-1][-12:] not in redact(text), rule["id"]
        # Where the vendor's name is the evidence, the name says too that it is a key.
        text = text.replace("=", "_KEY=", 1) if "{0,50}?" in rule["regex"] and "path" not in rule else text
        write_skill(root / rule["id"], files={name: text})
    write_skill(root / "pkcs12-file").joinpath("client.p12").write_bytes(b"0\x82\0\0" + bytes(range(256)))
    write_skill(root / "control", files={"settings.env": "AIRTABLE_KEY=YOUR_KEY_HERE\n"})
    found = severities(owner, root)
    public = {name for name in RULES if re.search("-id$|-pub(lic)?-|browser|delivery|mapbox", name)}
    # These know no vendor, or the shortest text that fits them is no usable key.
    broad = {"generic-api-key", "curl-auth-header", "curl-auth-user", "private-key", "jwt", "sourcegraph-access-token"}
    assert {name: found.get(name) for name in RULES.keys() - public - broad if found.get(name) != "error"} == {
        "pkcs12-file": "warning"
    }
    assert found.keys().isdisjoint({"control", *public})


def test_gitleaks_allowlists_paths_and_entropy_are_followed(owner, root):
    allowed = RULES["gcp-api-key"]["allowlists"][0]["regexes"][1]
    _, freemius, _ = generated(RULES["freemius-secret-key"])
    commit = noise(40, "0123456789abcdef")
    cases = {
        "key": ("a.txt", GOOGLE),
        "allowed-value": ("a.txt", allowed),
        "allowed-line": ("a.txt", f"{GOOGLE}  # gitleaks:allow"),
        "allowed-path": ("yarn.lock", GOOGLE),
        "low-entropy": ("a.txt", "da" + "pi" + "a1" * 16),
        "for-its-path": ("a.php", freemius),
        "commit": ("a.txt", f"Search with Sourcegraph.\n\nPinned at {commit}."),
    }
    for name, (file, text) in cases.items():
        write_skill(root / name, files={file: text})
    assert severities(owner, root) == {"key": "error", "for-its-path": "error"}
    assert [name for name, (_, text) in cases.items() if redact(text) == text] == ["low-entropy", "commit"]


GRADED = {
    "script": ("scripts/a.py", f'password = "{SHORT}"', "error"),
    "word": ("scripts/a.py", 'DB_PASSWORD = "tulip"', "error"),
    "default": ("scripts/a.py", f'import os\nkey = os.environ.get("SHOP_API_KEY", "{VALUE}")', "error"),
    "shell": ("scripts/a.sh", f"export DB_PASSWORD={SHORT}", "error"),
    "settings": ("config.yaml", f"password: {SHORT}", "error"),
    "xml": ("settings.xml", f"<password>{SHORT}</password>", "error"),
    "netrc": (".netrc", f"machine shop.net login ada password {SHORT}", "error"),
    "query": ("scripts/a.py", f'URL = "https://api.shop.net/orders?token={VALUE}"', "error"),
    "key-in-an-image-link": ("notes.md", f"![](https://shop.net/a.png?token={GITHUB})", "error"),
    "service-role": ("scripts/a.js", f"const key = '{jwt(role='service_role', iat=1, exp=10**9)}';", "error"),
    "server-key": ("scripts/a.js", f"const apiKey = '{GOOGLE}';", "error"),
    "page": ("notes.md", f"Sign in with password: {SHORT}", "warning"),
    "test": ("tests/test_a.py", f'password = "{SHORT}"', "warning"),
    "writable-link": ("notes.md", f"https://a.blob.core.windows.net/b?sp=rw&se=2030-01-01&sig={VALUE}", "warning"),
    "variable": ("scripts/a.py", "password = read_password2()", None),
    "placeholder": ("scripts/a.py", 'password = "<your password>"', None),
    "image-link": ("notes.md", f"![](https://files.shop.net/o/a%2Fb.png?alt=media&token={UUID})", None),
    "stored-file": ("notes.md", f'<a href="https://files.shop.net/o/a?alt=media&amp;token={UUID}">', None),
    "badge": ("notes.md", f"![](https://cover.net/gh/a/b/graph/badge.svg?token={VALUE})", None),
    "read-only-link": ("notes.md", f"https://a.blob.core.windows.net/b?sp=r&se=2030-01-01&sig={VALUE}", None),
    "presigned": (
        "notes.md",
        f"https://b.s3.amazonaws.com/a?X-Amz-Credential={AWS}%2F20240101&X-Amz-Expires=300&X-Amz-Signature={VALUE}",
        None,
    ),
    "anonymous-role": ("scripts/a.js", f"const key = '{jwt(role='anon', iat=1, exp=10**9)}';", None),
    "short-lived": ("scripts/a.js", f"const key = '{jwt(sub='ada', iat=1000, exp=4600)}';", None),
    "web-key": ("scripts/a.js", f"init({{apiKey: '{GOOGLE}',\n authDomain: 'shop.firebaseapp.com'}});", None),
    "publishable": ("scripts/a.js", f"const STRIPE_PUBLISHABLE_KEY = 'pk_live_{VALUE}';", None),
    "called-an-example": ("notes.md", f"An example token: {VALUE}", None),
}


def test_check_and_scorecard_agree_and_each_finding_is_masked(owner, root):
    for name, (file, text, _) in GRADED.items():
        write_skill(root / name, files={file: text + "\n"})
    assert severities(owner, root) == {name: grade for name, (_, _, grade) in GRADED.items() if grade}
    for name, (_, text, grade) in GRADED.items():
        done = owner.run("scorecard", root / name, "--json", code=(0, 1))
        rules = json.loads(done.stdout)["rules"]
        outcomes = {rule["outcome"] for rule in rules if rule["id"] in {"D5-E1", "D5-E3", "D5-W3"}}
        expected = {"error": {"fail"}, "warning": {"needs-review"}, None: set()}[grade]
        assert outcomes - {"pass", "not-applicable"} == expected, name
        assert not grade or MASK in redact(text), name


LEAKS = [
    'password = "@@"',
    "The password is @@.",
    "https://api.shop.net/v1?id=4&key=@@@&page=2",
    "https://a.blob.core.windows.net/b?sv=2022&amp;sig=@@@",
    "https://b.s3.amazonaws.com/a?X-Amz-Signature=@@@",
    "https://shop.net/back#access_token=@@@",
    "https://fn.azurewebsites.net/api/run?code=@@@",
    "<password>@@</password>",
    '<wsse:Password Type="text">\n  @@\n</wsse:Password>',
    "<apiKey><![CDATA[@@@]]></apiKey>",
    '<add key="DbPassword" value="@@"/>',
    '<property name="password">@@</property>',
    "<key>Password</key>\n<string>@@</string>",
    "- name: DB_PASSWORD\n  value: @@",
    "machine shop.net login ada password @@",
    "machine shop.net\n  login ada\n  password @@",
    "machine shop.net password @@ login ada",
    "| Password | @@ |",
    "| **API key** | `@@@` | for the shop |",
    "| User | Password |\n|---|---|\n| kim | none |\n| ada | @@ |",
    "user,password\nada,@@",
    "<tr><td>Password</td><td>@@</td></tr>",
    "Passwort: @@",
    "Mot de passe : @@",
    "Contraseña: @@",
    "Пароль: @@",
    "数据库密码：@@，请保存",
    "密码是@@",
    "パスワード: @@",
    "비밀번호: @@",
    "| 密钥 | @@@ |",
]


def filled(line, seed=None):
    """Put a long key for `@@@` and a short password for `@@`."""
    short = SHORT if seed is None else f"k{seed}Lq{seed}x"
    value = noise(32, seed=seed or 0) if "@@@" in line else short
    return re.sub("@@@?", value, line), value


@pytest.mark.parametrize("line", LEAKS)
def test_only_the_value_is_masked(line):
    masked = re.sub("@@@?", MASK, line)
    assert (redact(filled(line)[0]), redact(masked)) == (masked, masked)
    placeholder = re.sub("@@@?", "YOUR_VALUE", line)
    assert redact(placeholder) == placeholder


@pytest.mark.parametrize(
    "text",
    [
        "The password is required, and the token is short-lived.",
        "Password: at least 12 characters, hashed with Argon2id.",
        "password: argon2id-hashed",
        "Das Passwort ist erforderlich. 密码：必填",
        "| password | string | The user's password |",
        "| Token | Value |\n|---|---|\n| color-blue-500 | #3b82f6 |",
        "| Model | Max tokens |\n|---|---|\n| a | 128000 |",
        '<input type="password" name="password">',
        "<Password>{password}</Password>",
        "https://shop.net/?key=price&code=en-US&sig=1",
        "A machine can reset the password later.",
        "  password: string\n  secret: true",
        "1password:s3-backup2",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


HOMES = {
    "/mnt/c/Users/mallory/notes": "~/notes",
    "/mnt/d/users/Mallory Doe/notes": "~/notes",
    "/c/Users/mallory/notes": "~/notes",
    "/cygdrive/c/Users/mallory/notes": "~/notes",
    r"c:\users\mallory\notes": r"~\notes",
    r"C:\Documents and Settings\mallory\notes": r"~\notes",
    r"\\wsl.localhost\Ubuntu\home\mallory\notes": r"~\notes",
    r"\\wsl$\Debian\home\mallory": "~",
    "/var/home/mallory/notes": "~/notes",
    "/Volumes/Old Disk/Users/mallory/notes": "~/notes",
    "file:///C%3A/Users/mallory/notes": "file:///~/notes",
    "open?path=%2FUsers%2Fmallory%2Fnotes": "open?path=~%2Fnotes",
    "~mallory/.config": "~/.config",
    "~/.claude/projects/-Users-mallory-shop": "~/.claude/projects/~-shop",
}


def test_each_form_of_a_home_folder_is_hidden():
    assert {path: without_home(path) for path in HOMES} == HOMES
    others = "https://shop.net/home/news, /api/users/42, /mnt/c/Windows, src/home/page.tsx and ~10/day"
    assert without_home(others) == others


def test_no_leak_reaches_a_page_an_output_or_the_workbench(owner, root, tmp_path):
    values = []
    for number, line in enumerate(LEAKS, 10):
        text, value = filled(line, number)
        values.append(value)
        for name in (f"shop-{number}", f"shop-{number}-copy"):
            write_skill(root / name, description=f"Orders part {number}.\n{text}", body=f"# Shop {number}\n\n{text}\n")
    for name in ("homes", "homes-copy", "password", "api-key", "token"):
        write_skill(root / name, description=f"Reads {', '.join(HOMES)}"[:900], body="\n\n".join(HOMES))
    outputs = [
        owner.run("audit", root, "--mode", "manual", "--wiki", tmp_path / "wiki", "--json"),
        owner.run("report", "--html", tmp_path / "report.html"),
        owner.run("show"),
        owner.run("check", root, code=(0, 1)),
    ]
    pages = html.unescape(everything_in(tmp_path / "wiki", tmp_path / "report.html"))
    seen = pages + everything_in(owner.workbench) + "".join(done.stdout + done.stderr for done in outputs)
    assert f"<password>{MASK}</password>" in pages
    assert [line for line, value in zip(LEAKS, values, strict=True) if value.lower() in seen.lower()] == []
    assert re.findall("(?i).{0,40}mallory", pages) == []


@pytest.mark.parametrize(("name", "secret"), [(GITHUB, GITHUB), (f"password={SHORT}", SHORT)], ids=["key", "password"])
def test_a_secret_in_a_name_is_not_shown_and_the_skill_can_be_migrated(owner, tmp_path, name, secret):
    root = tmp_path / f"skills {GOOGLE}"
    files = {f"references/{name}.md": "See [it](gone.md).\n", f"scripts/{name}.py": "print(\n"}
    for folder in ("deploy", name):
        write_skill(root / folder, name="deploy", files=files)
    before, shown = snapshot(root), []

    def run(*arguments):
        shown.append(owner.run(*arguments, code=(0, 1)))
        return shown[-1].stdout

    def run_json(*arguments):
        shown.append(owner.run(*arguments, "--json"))
        return json.loads(shown[-1].stdout)

    audit = run_json("audit", root, "--wiki", tmp_path / "wiki")
    assert sorted(re.sub("-[0-9a-f]{8}", "", skill["id"]).replace("password=", "") for skill in audit["skills"]) == [
        "skills redacted:deploy",
        "skills redacted:redacted",
    ]
    for command in (["audit"], ["check"], ["rate"], ["fix"], ["vet"]):
        run(*command, root)
        run(*command, root, "--json")
    for form in ("sarif", "github"):
        run("check", root, "--format", form)
    run("check", root, "--write-baseline", tmp_path / "baseline.json")
    run("scorecard", root / name, "--json")
    run("compare", root / name, root / "deploy")
    run("show", audit["proposals"][0]["id"])
    run("report", "--html", tmp_path / "report.html")
    keeper = next(skill["id"] for skill in audit["skills"] if skill["id"].endswith(":deploy"))
    choice = ("--decision", "accept", "--rationale", "A copy.", "--keep", keeper)
    decision = run_json("decide", audit["proposals"][0]["id"], *choice)
    run("decisions")
    run("migrate", "plan", decision["id"])
    plan = run_json("migrate", "plan", decision["id"])
    run("migrate", "apply", plan["id"], "--yes")
    assert [path.name for path in root.iterdir()] == ["deploy"]
    run("migrate", "rollback", plan["id"], "--yes")
    assert snapshot(root) == before
    written = (owner.workbench / "decisions", *(tmp_path / name for name in ("wiki", "report.html", "baseline.json")))
    texts = [everything_in(*written), *(done.stdout + done.stderr for done in shown)]
    parts = [part[-12:].lower() for part in (secret, GOOGLE)]
    assert re.findall(f"(?i).{{0,60}}(?:{'|'.join(parts)})", "\n".join(texts)) == []


HOSTILE = [
    *("token=a1", 'password="', "password:\n ", "<password ", "| password ", "|password|\n", "a,password\n", "://a:"),
    *("?key=", "curl -u a1b2c3d4e5 ", "machine a login ", "mysql ", "eyJa1b2c3d4e5", "sk-a1", "_key", "密码是"),
    *("-----BEGIN PRIVATE" + " KEY-----a1b2c3d4e5 ", "kind: secret data: a1b2c3d4e5 ", "cookie: a=", "auth('"),
    *(f"token={VALUE} ", "/mnt/c/Users", "C:\\", "/Volumes/a "),
]


@pytest.mark.parametrize("piece", HOSTILE, ids=range(len(HOSTILE)))
def test_hostile_text_takes_linear_time(piece):
    """A search that started over at each piece would take minutes."""
    started = time.process_time()
    without_home(redact(piece * (150_000 // len(piece))))
    assert time.process_time() - started < 5


@pytest.mark.parametrize(
    "line",
    [
        "Password (prod): VALUE",
        "The password for the staging box is VALUE.",
        "Sign in as admin / password `VALUE`",
        "CREATE USER app WITH PASSWORD 'VALUE';",
        "CREATE USER app IDENTIFIED BY 'VALUE';",
        "echo VALUE | docker login -u ci --password-stdin",
    ],
)
def test_a_value_is_masked_some_way_from_its_name(line):
    assert redact(line.replace("VALUE", "Zq81" + "vKt4Lw18")) == line.replace("VALUE", "[redacted]")
    assert redact(line.replace("VALUE", "$DB_PASSWORD")) == line.replace("VALUE", "$DB_PASSWORD")
