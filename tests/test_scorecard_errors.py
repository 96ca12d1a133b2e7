"""An ERR is a real defect. Each case is a skill that only needs review, beside a like one that fails."""

import pytest
from support import write_skill


def python(code):
    return {"files": {"scripts/run.py": f"import os, requests, subprocess, sys\n{code}\n"}}


def shell(code):
    return {"files": {"scripts/run.sh": f"{code}\n"}}


POST = "requests.post(url + '/orders', json=row, timeout=9)"
PASSWORD = "k9Lm" + "2xQ7"
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12\n"
CASES = {
    "unchecked-write": ("D1-E1", python(POST), python(f"{POST}\nprint('Order created')")),
    "loud-failure": ("D1-E3", python(POST), python(f"try:\n    {POST}\nexcept Exception:\n    pass")),
    "exit-status": (
        "D1-E3",
        python("subprocess.run(['git', 'push'])"),
        python("subprocess.run(['git', 'push'])\nprint('Published')"),
    ),
    "home-default": (
        "D3-E1",
        python("notes = os.getenv('NOTES', '/home/mhopper/notes')"),
        python("notes = '/home/mhopper/notes'"),
    ),
    "home-tested-first": (
        "D3-E1",
        shell('DEV=/home/mhopper/tool\nif [ -d "$DEV" ]; then cd "$DEV"; fi'),
        shell('DEV=/home/mhopper/tool\ncd "$DEV"'),
    ),
    "home-searched-for": (
        "D3-E1",
        python("print(text.replace('/home/mhopper/', '~/'))"),
        python("sys.path.append('/home/mhopper/lib')"),
    ),
    "shared-folder": (
        "D3-E1",
        {"body": "Read /home/data/notes.txt first.\n"},
        {"body": "Read /home/mhopper/notes.txt first.\n"},
    ),
    "public-host": ("D3-E2", shell("HOST=github.com"), shell("HOST=192.168.4.20")),
    "address": ("D3-E2", python("AUTHOR = 'ops@acme.com'"), python("MAIL_TO = 'ops@acme.com'")),
    "no-trigger-word": (
        "D4-E2",
        {"description": "Converts office documents to Markdown."},
        {"description": "TODO: describe it"},
    ),
    "short-description": ("D4-E2", {"description": "Todo list manager"}, {"description": "Helps with things."}),
    "bare-argument": ("D4-E4", python("print(open(sys.argv[1]).read())"), shell('OUT="$1"\nrm -rf "$OUT"/*')),
    "stops-on-unset": ("D4-E4", shell('set -eu\nrm -rf "$1"/*'), shell('set -e\nrm -rf "$1"/*')),
    "installed-modules": (
        "D4-E5",
        {"files": {"package.json": "{}", "node_modules/a/index.js": ""}},
        {"files": {"node_modules/a/index.js": ""}},
    ),
    "test-data": (
        "D5-E1",
        python(f"test_input = {{'password': '{PASSWORD}'}}"),
        python(f"login = {{'password': '{PASSWORD}'}}"),
    ),
    "no-prompt": ("D5-E2", shell("vercel deploy --yes"), shell('gh repo delete "${1:?}" --yes')),
    "dead-code": ("D6-E2", shell("exit 0\necho late"), shell("exit 0\ngit push")),
    "no-timeout": (
        "D6-E3",
        python("reply = requests.get(url)\nreply.raise_for_status()\nout.write(reply.content)"),
        python("reply = requests.get(url)\nout.write(reply.content)"),
    ),
    "unused-pointer": (
        "D6-E5",
        {"files": {"assets/logo.png": POINTER}},
        {"files": {"assets/logo.png": POINTER}, "body": "Put assets/logo.png on each page.\n"},
    ),
}


def rules_of(card):
    return {rule["id"]: rule for rule in card["rules"]}


@pytest.mark.parametrize(("code", "doubtful", "broken"), CASES.values(), ids=CASES)
def test_only_a_real_defect_fails(owner, root, code, doubtful, broken):
    card = owner.json("scorecard", write_skill(root / "doubtful", **doubtful))
    assert (card["passed"], rules_of(card)[code]["outcome"]) == (True, "needs-review")
    card = owner.json("scorecard", write_skill(root / "broken", **broken), code=1)
    assert (card["passed"], rules_of(card)[code]["outcome"]) == (False, "fail")


def test_unstated_prerequisites_need_review(owner, root):
    card = owner.json("scorecard", write_skill(root / "demo"))
    rule = rules_of(card)["D4-E3"]
    assert (card["passed"], rule["outcome"], rule["deducted"]) == (True, "needs-review", 0)


def test_a_file_is_required_only_by_its_own_sentence(owner, root):
    passing = write_skill(root / "passing", body="Node is required. For help, see references/setup.md.\n")
    assert rules_of(owner.json("scorecard", passing))["D6-W3"]["outcome"] == "fail"
    failing = write_skill(root / "failing", body="Node is fine. You must read references/setup.md.\n")
    assert rules_of(owner.json("scorecard", failing, code=1))["D6-E5"]["outcome"] == "fail"


IMPORTS = python("import docx, yaml, cv2, acme_tools\nfrom PIL import Image\nfrom google import genai")


def test_a_fix_names_the_distribution(owner, root):
    evidence = rules_of(owner.json("scorecard", write_skill(root / "demo", **IMPORTS)))["D6-W2"]["evidence"]
    assert [finding["fix"].removeprefix("List ").removesuffix(" in requirements.txt.") for finding in evidence] == [
        "requests",
        "python-docx",
        "PyYAML",
        "opencv-python",
        "the package that provides the module acme_tools",
        "Pillow",
        "google-genai",
    ]


def test_a_declared_distribution_satisfies_its_import(owner, root):
    body = "Needs requests 2, python-docx>=1, PyYAML 6, opencv-python-headless>=4, acme-tools 2, google-genai>=1.\n"
    folder = write_skill(root / "demo", body=body, fields="metadata:\n  requires: [Pillow]\n", **IMPORTS)
    card = owner.json("scorecard", folder)
    assert [finding["problem"] for finding in rules_of(card)["D6-W2"]["evidence"]] == [
        "No version of Pillow is declared."
    ]
    assert card["dependencies"] == []
