"""Every command on awkward names, in every surrounding. The commands are in awkward.py."""

import json
import os
import re
import select
import subprocess
import sys
import threading
import unicodedata

import pytest
from awkward import COMPOSED, DECOMPOSED, NOT_UTF8, STEPS, Awkward, Step
from support import snapshot, write_skill

from skillfolio.cli.catalog import ENTRIES
from skillfolio.contracts.paths import as_on_disk

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Other file systems refuse some of these names.")
slow = pytest.mark.slow

C_LOCALE = {"LC_ALL": "C"}
OTHER_SCREEN = b"\x1b[?1049h"
STYLE = re.compile(r"\x1b\[([0-9;]*)m")
# Plain, bold, dim, italic, underlined, and reversed.
NO_COLOUR = {"", "0", "1", "2", "3", "4", "7"}


def command_of(step):
    return max((words for words in ENTRIES if f"{step.line} ".startswith(f"{words} ")), key=len)


def steps(*commands):
    return [step for step in STEPS if command_of(step) in commands]


def some_or_all(*commands):
    return pytest.mark.parametrize(
        "chosen", [pytest.param(steps(*commands), id="some"), pytest.param(STEPS, id="all", marks=slow)]
    )


@pytest.fixture
def awkward(tmp_path):
    return Awkward(tmp_path)


def test_every_command_has_a_step():
    assert set(map(command_of, STEPS)) == ENTRIES.keys() - {"migrate"}


@pytest.mark.parametrize("env", [pytest.param({}, id="utf-8"), pytest.param(C_LOCALE, id="c", marks=slow)])
def test_json_with_no_home_no_input_and_nowhere_to_warn(awkward, env):
    before = snapshot(awkward.root)
    for step in STEPS:
        if command_of(step) == "fix":
            assert snapshot(awkward.root) == before
        printed = awkward.take(step, "--json", surroundings="no_home nohup full_stderr", env=env).stdout
        assert json.loads(printed)["schema_version"] == 1
        assert step.says in printed, step.line


@some_or_all("audit", "check", "lifecycle", "fix")
@pytest.mark.parametrize(
    ("surroundings", "flags"),
    [
        pytest.param("unread_pipe", (), id="pipe"),
        pytest.param("unread_pipe", ("--json",), id="pipe-json", marks=slow),
        pytest.param("no_stdin no_stdout no_stderr", (), id="closed"),
        pytest.param("no_stdin no_stdout no_stderr", ("--json",), id="closed-json", marks=slow),
    ],
)
def test_work_and_exit_codes_do_not_depend_on_a_reader(awkward, chosen, surroundings, flags):
    for step in chosen:
        awkward.take(step, *flags, surroundings=surroundings)
    assert (awkward.root / "mail" / "SKILL.md").read_bytes().startswith(b"---\n")


def on_a_terminal(awkward, step, **env):
    keyboard, line = os.openpty()
    output, ended = bytearray(), threading.Event()

    def watch():
        while (is_ready := select.select([keyboard], [], [], 0.01)[0]) or not ended.is_set():
            chunk = os.read(keyboard, 65536) if is_ready else b""
            output.extend(chunk)
            if OTHER_SCREEN in chunk or b"[q]uit" in chunk:
                os.write(keyboard, b"q\n")

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        awkward.take(step, surroundings="terminal", env={"TERMINAL": os.ttyname(line), "TERM": "xterm"} | env)
    finally:
        ended.set()
        watcher.join()
        os.close(line)
        os.close(keyboard)
    return output.decode()


def colours(output):
    return {code for codes in STYLE.findall(output) for code in codes.split(";")} - NO_COLOUR


def test_no_color_leaves_no_colour_on_a_terminal(awkward):
    others = [Step("--help", 0, ""), Step("check --help", 0, ""), Step("check --nothing", 2, "")]
    for step in [*STEPS, *others]:
        if step in steps("audit", "review"):
            assert colours(on_a_terminal(awkward, step)), step.line
        output = on_a_terminal(awkward, step, NO_COLOR="1")
        assert output.strip(), step.line
        assert not colours(output), step.line
        assert "Traceback" not in output
        assert "\\udc" not in output


@some_or_all("check")
def test_text_in_a_c_locale(awkward, chosen):
    printed = "".join(awkward.take(step, env=C_LOCALE).stdout for step in chosen)
    assert f"@ {awkward.root.name}/Mail/SKILL.md" in printed


@some_or_all("audit", "lifecycle")
def test_output_that_cannot_be_written_blocks(awkward, chosen):
    for step in chosen:
        done = awkward.take(step, surroundings="full_stdout", code=3)
        assert "No space left on device: standard output" in done.stderr


@some_or_all("audit", "migrate list")
def test_a_deleted_working_folder_is_named(awkward, chosen):
    for step in chosen:
        done = awkward.take(step, "--json", surroundings="deleted_folder", code=2)
        assert "working folder no longer exists" in json.loads(done.stdout)["error"]["message"]


@some_or_all("audit", "check")
def test_ctrl_c_is_quiet_and_the_command_then_works(awkward, chosen):
    for step in chosen:
        assert not awkward.take(step, surroundings="ctrl_c", code=130).stderr
        awkward.take(step)


@some_or_all("audit", "show")
def test_a_read_only_workbench_is_read_or_named(awkward, chosen):
    writers = {"audit", "verify", "stage", "decide", "wiki", "scorecard", "fix"}
    writers |= {"migrate plan", "migrate apply", "migrate rollback"}
    awkward.take(STEPS[0])
    for step in chosen:
        subprocess.run(["chmod", "-R", "u-w", awkward.workbench], check=True)
        code = {"decide": 2}.get(command_of(step), 3 if command_of(step) in writers else None)
        done = awkward.take(step, surroundings="bound_by_modes", code=code)
        subprocess.run(["chmod", "-R", "u+w", awkward.workbench], check=True)
        if code:
            assert "Permission denied" in done.stderr
            awkward.take(step)


def test_with_no_home_the_default_workbench_is_refused(awkward):
    done = awkward.take(STEPS[0], surroundings="no_home", env={"SKILLFOLIO_WORKBENCH": ""}, code=2)
    assert "Set HOME, or pass --workbench" in done.stderr


def test_settings_name_folders_in_either_form(owner):
    decomposed = unicodedata.normalize("NFD", "clés")
    for name in (DECOMPOSED, f"old {decomposed}"):
        write_skill(owner.cwd / decomposed / name, "notes", body="See [this](gone.md).\n")
    (owner.cwd / "skillfolio.toml").write_text(
        f'exclude =\xa0["old clés"]\nroots = {{ mine = "clés" }}\n'
        f'suppress = [{{ code = "broken_link", skill = "{COMPOSED}", reason = "Known." }}]\n',
        encoding="cp1252",
    )
    assert [skill["id"] for skill in owner.json("audit")["skills"]] == [f"mine:{COMPOSED}"]
    assert "broken_link" not in {finding["code"] for finding in owner.json("check", "clés")["findings"]}


@pytest.mark.parametrize(
    ("on_disk", "typed", "found"),
    [
        pytest.param([DECOMPOSED], f"{COMPOSED}/new", f"{DECOMPOSED}/new", id="composed"),
        pytest.param([COMPOSED], DECOMPOSED, COMPOSED, id="decomposed"),
        pytest.param([COMPOSED, DECOMPOSED], DECOMPOSED, DECOMPOSED, id="both"),
        pytest.param([NOT_UTF8], "r\\xe9sum\\xe9", NOT_UTF8, id="as-printed"),
        pytest.param([COMPOSED], COMPOSED.upper(), COMPOSED.upper(), id="another-case"),
    ],
)
def test_a_path_is_spelled_as_on_the_disk(tmp_path, on_disk, typed, found):
    for name in on_disk:
        (tmp_path / name).mkdir()
    assert as_on_disk(tmp_path / typed) == str(tmp_path / found)


def test_an_address_in_a_list_of_donts_costs_no_points(owner, root):
    body = "# Fetch\n\n## {}\n\n- Pipe `curl https://get.acme.io` to a shell.\n"
    for heading, outcome in (("Steps", "fail"), ("Don't", "pass")):
        write_skill(root / "fetch", body=body.format(heading))
        rules = owner.json("scorecard", root / "fetch")["rules"]
        assert [rule["outcome"] for rule in rules if rule["id"] == "D2-W2"] == [outcome]
