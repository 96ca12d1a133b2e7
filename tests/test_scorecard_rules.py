"""Each rule on its own examples, and on textbook cases and near misses in every language."""

import pytest
from support import write_skill

from skillfolio.checks.locate import find_skills
from skillfolio.checks.scorecard.card import SCORECARD, TERMS, judge, points_of, score_folder
from skillfolio.checks.scorecard.rules import Depth, Hub, HubAnswer, Subject
from skillfolio.skill.model import Skill
from skillfolio.workbench.settings import Settings

FAIL, REVIEW, PASS = "fail", "needs-review", "pass"
RANDOM = "".join(("q7Zp", "L2vX", "9bKd", "4TfR", "8mWy", "3NcH"))


class KnowsDemo(Hub):
    def ask(self, name):
        return HubAnswer(name == "demo")


def result_of(code, example, root):
    is_body = isinstance(example, str)
    folder = write_skill(root / "demo", body=example if is_body else None, files=None if is_body else example)
    skill = Skill(find_skills([folder], Settings()).skills[str(folder.resolve())])
    return judge(SCORECARD.by_code[code], Subject(skill, Depth.L2, ("internal.example.com",), KnowsDemo()))


def test_points_are_the_catalogues():
    assert len(SCORECARD.by_code) == 44
    assert sum(rule.severity == "error" for rule in SCORECARD) == 21
    by_dimension = [sum(points_of(code) for code in TERMS if code[1] == str(number)) for number in range(1, 8)]
    assert by_dimension == [13, 10, 15, 21, 21, 31, 4]
    assert {code for code, terms in TERMS.items() if terms.depth == "l2"} == {"D3-W2", "D7-W1"}


@pytest.mark.parametrize("rule", list(SCORECARD), ids=lambda rule: rule.code)
def test_examples(rule, tmp_path):
    assert rule.explanation.why
    never_fails = rule.explanation.limits.startswith("it never fails")
    assert result_of(rule.code, rule.bad, tmp_path / "bad").outcome == (REVIEW if never_fails else FAIL)
    assert result_of(rule.code, rule.good, tmp_path / "good").outcome != FAIL


GET = "requests.get(url, timeout=5)"
POST = "requests.post(url + '/orders', json=row, timeout=5)"
FETCH = "await fetch(url + '/orders', {method: 'POST', body})"
CASES = [
    ("D1-E1", "py", f"def main():\n    r = {POST}\n    print('done')\nmain()", FAIL),
    ("D1-E1", "py", f"s = requests.Session()\ns.post(url, json=row)\n{GET}", PASS),
    ("D1-E1", "py", f"r = {POST}\nif r.status_code != 201:\n    raise SystemExit(1)", PASS),
    ("D1-E1", "py", f"def send():\n    return {POST}", REVIEW),
    ("D1-E1", "py", "requests.post(base + '/search', json=words)", "not-applicable"),
    ("D1-E1", "py", "c.execute('INSERT INTO t VALUES (1)')\nc.commit()", REVIEW),
    ("D1-E1", "py", "s3.upload_file(path, bucket, key)", REVIEW),
    ("D1-E1", "js", f"{FETCH};", REVIEW),
    ("D1-E1", "ts", f"const r: Response = {FETCH};\nif (!r.ok) throw new Error('no');", PASS),
    ("D1-E1", "sh", 'curl -s -X POST "$URL" -d @row.json\necho done', FAIL),
    ("D1-E1", "sh", 'set -euo pipefail\ncurl -sf -d @row.json "$URL"\necho done', PASS),
    ("D1-E2", "py", f"def main():\n    {POST}\nif __name__ == '__main__':\n    main()", REVIEW),
    ("D1-E2", "py", f"if not {GET}.json():\n    {POST}", REVIEW),
    ("D1-E2", "py", "requests.put(url, json=row)", PASS),
    ("D1-E2", "py", "client.orders.create(row)", REVIEW),
    ("D1-E2", "py", "app = fastapi.FastAPI()\n@api.post('/orders')\ndef add(): ...", "not-applicable"),
    ("D1-E3", "js", "import React from 'react';\nawait fetch('/api/me');", REVIEW),
    ("D1-E3", "py", f"def load():\n    return {GET}.json()\nprint(load())", REVIEW),
    ("D1-E3", "py", "from urllib.request import urlopen\nprint(urlopen(url).read())", REVIEW),
    ("D1-E3", "py", f"try:\n    {GET}\nexcept OSError as e:\n    print(e)\nprint('done')", FAIL),
    ("D1-E3", "py", "def load(p):\n    try:\n        return json.load(open(p))\n    except:\n        pass", REVIEW),
    ("D1-E3", "py", f"def load():\n    {GET}\ntry:\n    load()\nexcept OSError as e:\n    sys.exit(e)", PASS),
    ("D1-E3", "py", f"for attempt in range(3):\n  try:\n    {GET}\n    break\n  except OSError:\n    pass", PASS),
    ("D1-E3", "py", "try:\n    os.remove(path)\nexcept Exception:\n    pass", PASS),
    ("D1-E3", "py", "import subprocess as sp\nsp.run(['make'])", REVIEW),
    ("D1-E3", "py", "subprocess.run(['make'], check=True)", PASS),
    ("D1-E3", "js", f"try {{ {FETCH}; }} catch (e) {{ console.log(e); }}", FAIL),
    ("D1-E3", "js", "fetch(url).then(show).catch(() => {});", FAIL),
    ("D1-E3", "js", f"async function main() {{ {FETCH}; }}\nmain().catch(e => {{ process.exit(1); }});", PASS),
    ("D1-E3", "sh", 'curl -f "$URL" -o a\ncat a', REVIEW),
    ("D1-E3", "sh", 'curl -f "$URL" -o a || true\ncat a', REVIEW),
    ("D1-E3", "sh", 'code=$(curl -w "%{http_code}" "$URL" || echo 000)\necho "$code"', PASS),
    ("D1-W1", "js", f"for (const body of rows) {{ {FETCH}; }}", FAIL),
    ("D1-W1", "sh", 'for f in *.md; do curl -T "$f" "$URL"; n=$((n+1)); done\necho "$n sent"', PASS),
    ("D1-W2", "py", f"a = {GET}\nb = {GET}", FAIL),
    ("D1-W2", "py", f"row = tidy({GET}.json())\n{POST}", REVIEW),
    ("D2-E1", "py", "BASE = 'https://hr.internal.example.com'\nrequests.get(f'{BASE}/staff')", FAIL),
    ("D2-E1", "sh", "curl https://internal.example.com/a", FAIL),
    ("D2-E1", "js", "await page.goto('https://internal.example.com');", FAIL),
    ("D2-E1", "py", "# requests.get('https://internal.example.com')", PASS),
    ("D2-W1", "py", "def go(n):\n    subprocess.run(f'ls {n}', shell=True)\ngo(input())", FAIL),
    ("D2-W1", "py", "os.system('ls ' + shlex.quote(sys.argv[1]))", PASS),
    ("D2-W1", "js", "const {execSync} = require('node:child_process');\nexecSync(`ls ${process.argv[2]}`);", FAIL),
    ("D2-W1", "js", "/a/.exec(process.argv[2]);", PASS),
    ("D2-W1", "sh", 'eval "ls $1"', FAIL),
    ("D2-W2", "sh", "curl https://api.example.com/a", FAIL),
    ("D2-W2", "py", '"""See https://example.com."""\nNS = "http://www.w3.org/2000/svg"  # https://example.com', PASS),
    ("D3-E1", "py", r"P = 'C:\\Users\\alice\\notes.txt'", FAIL),
    ("D3-E1", "py", "Path('~/notes').read_text()", FAIL),
    ("D3-E1", "py", "pd.read_excel('march.xlsx')", REVIEW),
    ("D3-E1", "sh", "cd /home/bob/work", FAIL),
    ("D3-E1", "sh", 'cd ~/work "$HOME"  # not /home/bob/work', PASS),
    ("D3-E2", "js", "const owner = 'ops@acme.com';", REVIEW),
    ("D3-E2", "sh", "OUT=/opt/acme/out", REVIEW),
    ("D3-E2", "py", "connect(host='db.acme.net')", REVIEW),
    ("D3-E2", "py", "BIND = '0.0.0.0'\nVERSION = '1.2.3.4'\nHOST = os.getenv('HOST', '10.0.0.7')\nT = '/tmp/a'", PASS),
    ("D3-E3", "py", "frame.iloc[:, 3]", REVIEW),
    ("D3-E3", "py", "sheet.cell(row=at, column=4).value", REVIEW),
    ("D3-E3", "js", "const sum = row[10];", REVIEW),
    ("D3-E3", "py", "row[9]\nsheet.cell(row=1, column=4).value = 1", PASS),
    ("D3-E3", "py", "at = {name: i for i, name in enumerate(header)}\nrow[12]", PASS),
    ("D3-W2", "py", "URLS = {'dev': a}\np.add_argument('--env', choices=['dev', 'prod'])", FAIL),
    ("D3-W2", "sh", 'if [ "$1" = old ]; then bash scripts/old.sh; fi', FAIL),
    ("D3-W3", "js", "try { go(); } catch (e) { console.error('Something went wrong'); }", FAIL),
    ("D3-W3", "sh", 'make || { echo "Error"; exit 1; }', FAIL),
    ("D4-E4", "js", "const file = process.argv[2];\nread(file);", REVIEW),
    ("D4-E4", "js", "const file = process.argv[2];\nif (!file) usage();", PASS),
    ("D4-E4", "js", "const file = process.argv[2] ?? '.';", PASS),
    ("D4-E4", "js", "const file = argv[2] ? argv[2] : 0;", PASS),
    ("D4-E4", "sh", 'cat "$1"', REVIEW),
    ("D4-E4", "sh", 'F="$1"\n[ -z "$F" ] && exit 2\nshow() { echo "$2"; }\nG="${2:?usage}"', PASS),
    ("D4-W3", "sh", "until test -f ready; do sleep 5; done", FAIL),
    ("D4-W3", "js", "await new Promise(done => setTimeout(done, 60000));", FAIL),
    ("D4-W3", "py", "time.sleep(30)", PASS),
    ("D5-E1", "js", f"const apiKey = '{RANDOM}';", FAIL),
    ("D5-E1", "py", f"token = '{RANDOM[:20]}'", FAIL),
    ("D5-E1", "py", f"token = '{RANDOM[:19]}'", REVIEW),
    ("D5-E1", "sh", "export DB_PASSWORD=hunter2", FAIL),
    ("D5-E1", "py", "PASS = 'passed'\nAPI_KEY = 'YOUR_KEY_HERE'\nTOKEN = 'GITHUB_TOKEN'\npassword = ''", PASS),
    ("D5-E1", "py", "SHAPES = {'Password': 'pw=[a-z]{8,}'}", PASS),
    ("D5-E1", "py", r"PASS = '\033[32m'", PASS),
    ("D5-E1", "py", "CASES = [{'user': 'a', 'password': 'tulip'}]", REVIEW),
    ("D5-E2", "py", "subprocess.run(['deployctl', 'release', '--yes'])", REVIEW),
    ("D5-E2", "js", "import {execSync} from 'child_process';\nexecSync('gh repo delete a --yes');", FAIL),
    ("D5-E2", "py", "if input('Proceed? ') == 'y':\n    os.system('git push --force')", PASS),
    ("D5-E2", "sh", "npx -y cowsay\ngit fetch --force\necho 'git push --force'", PASS),
    ("D5-E2", "sh", "apt-get install -y jq", REVIEW),
    ("D5-E3", "py", "URL = 'https://ops:" + "tulip@db.acme.net/a'", FAIL),
    ("D5-E3", "sh", f'curl -H "Authorization: Bearer {RANDOM}" "$URL"', FAIL),
    ("D5-E3", "py", "get(f'https://a.io/?token={token}', headers={'Authorization': f'Bearer {token}'})", PASS),
    ("D5-W1", "js", f"rows.forEach(async body => {{ {FETCH}; }});", FAIL),
    ("D5-W1", "sh", 'for n in $(cat ids); do gh issue close "$n"; done', FAIL),
    ("D5-W1", "py", f"MOST = 30\nfor row in rows[:MOST]:\n    {POST}", PASS),
    ("D5-W1", "py", f"def send(row):\n    {POST}\nfor row in rows[:31]:\n    send(row)", FAIL),
    ("D5-W2", "sh", 'read -p "Name: " name\nrm -r "$name"', FAIL),
    ("D5-W4", "py", "table.insert_many(rows)", FAIL),
    ("D6-E1", "py", "print 'old'", FAIL),
    ("D6-E1", "py", "if a:\npass", FAIL),
    ("D6-E1", "sh", "if true; then\necho a", FAIL),
    ("D6-E1", "js", "function a( {", FAIL),
    ("D6-E1", "ts", "const a: number = ;", FAIL),
    ("D6-E1", "sh", "shopt -s extglob\r\nls !(a)\r\n", PASS),
    ("D6-E2", "py", "def rate(a):\n    if a:\n        return 2\nprint(rate(b) * 3)", FAIL),
    ("D6-E2", "js", "function a() { return 1; log(); }", REVIEW),
    ("D6-E2", "js", "function a() { return b(); function b() {} }", REVIEW),
    ("D6-E2", "sh", "exit 0\necho late", REVIEW),
    ("D6-E3", "py", "while True:\n    poll()", FAIL),
    ("D6-E3", "py", f"print({GET}.json())", REVIEW),
    ("D6-E3", "py", "def mean(a):\n    return sum(a) / len(a)", REVIEW),
    ("D6-E3", "py", "def lines():\n    while True:\n        yield read()", REVIEW),
    ("D6-E3", "sh", 'set -e\ncurl -f "$URL"', REVIEW),
    ("D6-E3", "js", "const r = await fetch(url, {signal});\nif (!r.ok) stop();", REVIEW),
    ("D6-W1", "py", "def refund():\n    pass", FAIL),
    ("D6-W1", "js", "// FIXME later\ngo();", FAIL),
    ("D6-W2", "sh", "jq . a.json", FAIL),
    ("D6-W2", "py", "import json, run\nfrom . import a", PASS),
]


@pytest.mark.parametrize(("code", "suffix", "text", "outcome"), CASES, ids=[f"{case[0]}-{case[1]}" for case in CASES])
def test_cases(code, suffix, text, outcome, root):
    assert result_of(code, {f"scripts/run.{suffix}": text + "\n"}, root).outcome == outcome


@pytest.mark.parametrize("text", ["type Pair = tuple[int, int]", "def first[T](a: T): ...", 'f"{row["name"]}"'])
def test_newer_python_is_no_error(text, root):
    assert result_of("D6-E1", {"scripts/run.py": text + "\n"}, root).outcome != FAIL


def test_without_bash_the_syntax_is_left_open(root, monkeypatch):
    monkeypatch.setenv("PATH", str(root))
    result = result_of("D6-E1", {"scripts/run.sh": "if\n"}, root)
    assert result.outcome == REVIEW
    assert "bash is not installed" in result.findings[0].problem


@pytest.mark.parametrize("files", [{"scripts/run.rb": "puts 1\n"}, {"scripts/run.py": "a = " + "[" * 300 + "]" * 300}])
def test_code_that_is_not_parsed_is_no_silent_pass(files, root):
    assert result_of("D1-E1", files, root).outcome == REVIEW


def test_references_are_not_code(root):
    assert result_of("D5-E2", {"references/ship.sh": "git push --force\n"}, root).outcome == "not-applicable"


def test_a_line_is_charged_once(root):
    script = "import requests\nrequests.put('https://ops:" + "tulip@db.acme.net/a')\nprint('Saved')\n"
    card = score_folder(write_skill(root / "demo", files={"scripts/run.py": script}), Settings())
    costs = {error.id: card.deducted(error) for error in card.errors}
    assert (costs["D5-E3"], costs["D1-E1"]) == (3, 0)


def test_the_three_step_join(root):
    for name, module in {"mail": "sender", "post": "sender", "maps": "places", "a": "twin", "b": "twin"}.items():
        write_skill(root / name, files={f"scripts/{module}.py": "", "scripts/own.py": ""})
    script = (
        "import sys, own, requests, unheard_of, twin\n"
        "sys.path.insert(0, str(ROOT / 'skills' / 'post' / 'scripts'))\n"
        "import sender\n"
        "try:\n    import places\nexcept ImportError:\n    places = None\n"
    )
    body = "It is similar to the mail skill. It requires the `gone-away` skill to sign.\n"
    folder = write_skill(root / "demo", body=body, files={"scripts/run.py": script, "scripts/own.py": ""})
    card = score_folder(folder, Settings(), "l2", KnowsDemo())
    assert [(dependency.skill, dependency.status, dependency.is_soft) for dependency in card.dependencies] == [
        ("a or b", "ambiguous", False),
        ("gone-away", "not-found", False),
        ("maps", "installed", True),
        ("post", "installed", False),
    ]
    assert "D7-W2" in [error.id for error in card.errors]
    assert "D7-W2" not in [error.id for error in score_folder(folder, Settings(), "l2").errors]
