"""The published JSON Schemas are current, and what each command prints follows its schema."""

import json
from pathlib import Path

import pytest
from json_schemas import FOLDER, OUTPUTS, schema_text
from jsonschema import Draft202012Validator
from released.record import PLACE, ROOT, at_the_fixed_place, play
from support import write_skill
from test_compatibility import on_linux, run, unpack
from test_reviewer import Mock

from skillfolio import __version__
from skillfolio.audit.single_stage import StageName
from skillfolio.cli.catalog import ENTRIES

# `migrate` prints nothing itself: its subcommands do.
NAMES = {words.replace(" ", "-") for words in ENTRIES} - {"migrate"} | {"error"}


def validator(name):
    return Draft202012Validator(json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8")))


def test_each_command_has_a_schema_and_no_other_is_published():
    assert set(OUTPUTS) == {path.stem for path in FOLDER.iterdir()} == NAMES


@pytest.mark.parametrize("name", OUTPUTS)
def test_the_schema_is_current(name):
    published = (FOLDER / f"{name}.json").read_text(encoding="utf-8")
    assert published == schema_text(name), ".venv/bin/python scripts/json_schemas.py"
    assert '"additionalProperties": false' not in published
    Draft202012Validator.check_schema(json.loads(published))


@pytest.mark.parametrize(
    ("error", "valid"),
    [
        pytest.param({"code": "usage", "message": "No."}, True, id="exact"),
        pytest.param({"code": "usage", "message": "No.", "hint": 1}, True, id="added-field"),
        pytest.param({"code": "usage"}, False, id="missing-field"),
        pytest.param({"code": 2, "message": "No."}, False, id="wrong-type"),
    ],
)
def test_a_schema_allows_only_additions(error, valid):
    assert validator("error").is_valid({"schema_version": 1, "error": error}) is valid


@on_linux
def test_each_command_prints_what_its_schema_describes():
    seen = set()

    def validated(*arguments):
        output = run(*arguments)
        name = "error" if "error" in output else "-".join(arguments[: 2 if arguments[0] == "migrate" else 1])
        assert name != "error" or arguments == ("show", "p-none"), output
        validator(name).validate(output)
        seen.add(name)
        return output

    with at_the_fixed_place():
        unpack("0.2.0", only="source")
        outputs = dict(play(validated, __version__))
        plan = validated("migrate", "show", outputs["migrate-apply-again"]["id"])
        Path(plan["path"]).unlink()
        assert "moves" not in validated("migrate", "rollback", plan["id"], "--yes")
        for stage in StageName:
            roots = [ROOT] if stage in {StageName.INVENTORY, StageName.DELTA} else []
            validated("stage", stage, *roots, "--wiki", PLACE / "wiki")

        write_skill(PLACE / "home/.claude/skills/wordy")
        fit = validated("fit", "--budget", "1", "--apply", "--yes")
        assert validated("migrate", "rollback", fit["id"], "--yes")["status"] == "rolled-back"

        (ROOT / "csv-cleanup").rename(ROOT / "csv-tidy")
        moved = validated("audit", ROOT, "--fail-on", "open")["delta"]["moved"]
        assert moved == [{"from": "skills:csv-cleanup", "to": "skills:csv-tidy"}]
        assert validated("check", ROOT, "--reviewer", Mock(PLACE)("good"))["second_opinion"]["opinions"]
        assert validated("check", ROOT, "--packets", "-")["second_opinion"]["packets"]

        write_skill(ROOT / "linking", body="See [the guide](guide.md).\n", files={"Guide.md": "Read this.\n"})
        assert validated("fix", "--undo", validated("fix", ROOT / "linking", "--apply")["id"])["restored"]

        write_skill(ROOT / "csv-tidy", fields="allowed-tools: Bash\n")
        validated("show", validated("audit", ROOT)["alerts"][0]["id"])
        assert validated("diff")["skills"]
        assert validated("restore", "csv-tidy", "--apply", "--yes")["id"]
    assert seen == NAMES
