"""The backup-and-write core, on real files: what it writes, what it refuses, and what a crash leaves."""

import errno
import json
import os
import signal
from itertools import count

import pytest
from support import snapshot, write_skill

from skillfolio.contracts.failures import RefusedLayout, SkillfolioError, StageFailure
from skillfolio.migration import transaction
from skillfolio.migration.backups import latest_backup
from skillfolio.migration.changes import ChangeSet, Draft, ThroughLink
from skillfolio.migration.guards import Edited, InPluginCache
from skillfolio.migration.transaction import recover
from skillfolio.migration.unfinished import has_unfinished
from skillfolio.workbench.workbench import Workbench

# Every call by which the core changes a disk. A kill between two of them leaves what a kill at the second does.
WRITING = ("write", "replace", "mkdir", "rmdir", "unlink", "symlink", "chmod")
NEEDING_ROOM = ("write", "mkdir", "symlink", "fsync")


@pytest.fixture(autouse=True)
def own_home(owner, monkeypatch):
    for name in list(os.environ):
        if not name.startswith("PYTEST"):
            monkeypatch.delenv(name)
    for name, value in owner.env.items():
        monkeypatch.setenv(name, value)


class Scene:
    """A change with one write of each kind: edit, create, folder to link, link to folder."""

    def __init__(self, folder):
        self.root, self.workbench = folder / "skills", Workbench(folder / "workbench")
        self.keep = write_skill(self.root / "keep")
        self.copy = write_skill(self.root / "copy", files={".git/HEAD": "ref"})
        (self.copy / ".git").chmod(0o555)
        (self.keep / "SKILL.md").chmod(0o640)
        (self.root / "alias").symlink_to("keep")
        self.before = snapshot(self.root)
        self.draft = Draft([self.root])
        self.draft.write(self.keep / "SKILL.md", b"new text")
        self.draft.link(self.copy, "keep")
        self.draft.remove(self.root / "alias")
        self.draft.write(self.root / "alias" / "run.sh", b"true", 0o755)
        self.change = self.draft.change_set()

    def apply(self, **options):
        return transaction.apply(self.workbench, self.change, self.draft.contents, command="test", **options)

    def roll_back(self, backup):
        return transaction.rollback(self.workbench, backup.record.id)


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path)


def sabotage(patch, names, mishap, when):
    """`when` is asked before each call, with its number."""
    calls = count()

    def wrap(real):
        def call(*arguments, **options):
            if when(next(calls)):
                mishap()
            return real(*arguments, **options)

        return call

    for name in names:
        patch(os, name, wrap(getattr(os, name)))
    return calls


def killed_at(step, work):
    """Whether a real process doing the work got as far as that step, and died there."""
    if (child := os.fork()) == 0:
        try:
            sabotage(setattr, WRITING, lambda: os.kill(os.getpid(), signal.SIGKILL), step.__eq__)
            work()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in {0, -signal.SIGKILL}
    return status != 0


def disk_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_applies_only_what_is_listed_and_rolls_back_exactly(scene):
    assert ChangeSet.model_validate_json(scene.change.model_dump_json()) == scene.change
    untouched = []
    backup = scene.apply(subject="plan", on_backup=lambda _: untouched.append(snapshot(scene.root) == scene.before))
    after = {str(path.relative_to(scene.root)): state for path, state in snapshot(scene.root).items()}
    assert untouched == [True]
    assert after.keys() == {"keep", "keep/SKILL.md", "copy", "alias", "alias/run.sh"}
    assert (after["keep/SKILL.md"], after["alias/run.sh"]) == ((0o100640, b"new text"), (0o100755, b"true"))
    assert os.readlink(scene.copy) == "keep"
    assert backup.copy_of(scene.copy / ".git" / "HEAD").read_text() == "ref"
    assert backup.folder.stat().st_mode & 0o077 == 0
    assert json.loads((backup.folder / "record.json").read_text())["format_version"] == 1
    assert latest_backup(scene.workbench.path, "test", "plan") == backup
    for _ in range(2):
        assert scene.roll_back(backup).record.status == "rolled-back"
        assert snapshot(scene.root) == scene.before


def test_odd_names_come_back(root, tmp_path):
    skill = write_skill(root / "é x", files={os.fsdecode(b"caf\xe9"): "byte", r"caf\xe9": "literal", r"\x5c": "too"})
    (skill / "empty").mkdir()
    (skill / "nowhere").symlink_to(os.fsdecode(b"\xff"))
    before, draft, workbench = snapshot(root), Draft([root]), Workbench(tmp_path / "workbench")
    draft.remove(skill)
    backup = transaction.apply(workbench, draft.change_set(), {}, command="test")
    assert snapshot(root) == {}
    transaction.rollback(workbench, backup.record.id)
    assert snapshot(root) == before


def test_an_apply_killed_at_any_step_is_undone_or_whole(scene):
    backup = scene.apply()
    after, outcomes = snapshot(scene.root), []
    scene.roll_back(backup)
    for step in count():
        if not killed_at(step, scene.apply):
            break
        torn = snapshot(scene.root) not in (scene.before, after)
        recovery = recover(scene.workbench)
        outcomes.append((torn, recovery and recovery.outcome))
        assert not has_unfinished(scene.workbench.path)
        if recovery and recovery.outcome == "finished":
            assert snapshot(scene.root) == after
            transaction.rollback(scene.workbench, recovery.id)
        assert snapshot(scene.root) == scene.before, step
    assert set(outcomes) == {(False, None), (False, "restored"), (True, "restored"), (False, "finished")}
    assert snapshot(scene.root) == after


@pytest.mark.slow
def test_a_rollback_killed_at_any_step_is_finished_or_not_begun(scene):
    torn, backup = 0, scene.apply()
    after = snapshot(scene.root)
    for step in count():
        if not killed_at(step, lambda: scene.roll_back(backup)):  # noqa: B023
            break
        torn += snapshot(scene.root) not in (scene.before, after)
        recover(scene.workbench)
        if snapshot(scene.root) != after:
            assert snapshot(scene.root) == scene.before, step
            backup = scene.apply()
    assert torn > 10


@pytest.mark.parametrize("stays_full", [pytest.param(False, marks=pytest.mark.slow), True])
def test_a_full_disk_at_any_write_loses_nothing(scene, monkeypatch, stays_full):
    for step in count():
        with monkeypatch.context() as patch:
            calls = sabotage(patch.setattr, NEEDING_ROOM, disk_full, step.__le__ if stays_full else step.__eq__)
            try:
                scene.apply()
            except (StageFailure, OSError) as error:
                message = str(error)
            else:
                if next(calls) <= step:
                    break
                # A folder that is already there needs no room.
                message = "No space left: made all the same"
        assert "No space left" in message
        assert stays_full or not has_unfinished(scene.workbench.path)
        recover(scene.workbench)
        if "all the same" in message:
            scene.roll_back(latest_backup(scene.workbench.path, "test", ""))
        assert snapshot(scene.root) == scene.before, step


def test_a_rollback_on_a_full_disk_is_finished_later(scene, monkeypatch):
    backup = scene.apply()
    with monkeypatch.context() as patch:
        sabotage(patch.setattr, ["write"], disk_full, lambda _: True)
        with pytest.raises(StageFailure, match="next skillfolio command"):
            scene.roll_back(backup)
    assert recover(scene.workbench).outcome == "restored"
    assert snapshot(scene.root) == scene.before


def test_a_recovery_keeps_an_edit_made_since_the_crash(scene):
    def die_once_written():
        edited = lambda _: (scene.keep / "SKILL.md").read_bytes() == b"new text"  # noqa: E731
        sabotage(setattr, WRITING, lambda: os.kill(os.getpid(), signal.SIGKILL), edited)
        scene.apply()

    assert killed_at(-1, die_once_written)
    (scene.keep / "SKILL.md").write_text("mine")
    recovery = recover(scene.workbench)
    assert (recovery.outcome, recovery.left) == ("conflicted", (str(scene.keep / "SKILL.md"),))
    assert snapshot(scene.root) == scene.before | {scene.keep / "SKILL.md": (0o100640, b"mine")}
    assert not has_unfinished(scene.workbench.path)
    assert (recovery.folder / "files/1/skills/keep/SKILL.md").read_bytes() == scene.before[scene.keep / "SKILL.md"][1]


EDITS = {
    "text": lambda root: (root / "keep/SKILL.md").write_text("mine"),
    "mode": lambda root: (root / "keep/SKILL.md").chmod(0o600),
    "deleted": lambda root: (root / "keep/SKILL.md").unlink(),
    "added": lambda root: (root / ("alias" if (root / "copy").is_symlink() else "copy") / "notes").write_text("mine"),
    "now-a-link": lambda root: ((root / "keep").rename(root / "moved"), (root / "keep").symlink_to("moved")),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("applied", [False, True])
def test_an_edit_is_never_overwritten(scene, edit, applied):
    backup = applied and scene.apply()
    EDITS[edit](scene.root)
    edited = snapshot(scene.root)
    with pytest.raises((Edited, ThroughLink)):
        scene.roll_back(backup) if applied else scene.apply()
    assert snapshot(scene.root) == edited


def test_a_copy_is_not_retired_once_its_keeper_has_changed(scene):
    draft = Draft([scene.root])
    draft.rely_on(scene.keep / "SKILL.md")
    draft.remove(scene.copy)
    with pytest.raises(Edited, match="keep/SKILL"):
        transaction.apply(
            scene.workbench, draft.change_set(), {}, command="test", on_backup=lambda _: EDITS["deleted"](scene.root)
        )
    assert (scene.copy / ".git" / "HEAD").read_text() == "ref"


def test_a_backup_that_reads_back_wrong_stops_everything(scene, monkeypatch):
    real = os.write
    with monkeypatch.context() as patch:
        patch.setattr(os, "write", lambda descriptor, data: real(descriptor, data.upper()))
        with pytest.raises(StageFailure, match="does not read back"):
            scene.apply()
    assert snapshot(scene.root) == scene.before
    assert os.listdir(scene.workbench.path / "backups") == []
    backup = scene.apply()
    backup.copy_of(scene.copy / "SKILL.md").write_text("rotten")
    after = snapshot(scene.root)
    with pytest.raises(StageFailure, match="damaged"):
        scene.roll_back(backup)
    assert snapshot(scene.root) == after


def test_refusals(scene, owner, tmp_path):
    plugin = write_skill(owner.home / ".codex/plugins/cache/market/tools/1.0.0/skills/demo")
    os.mkfifo(scene.keep / "pipe")
    before = snapshot(tmp_path)
    for path, workbench, refusal, words in [
        (scene.root / "alias/SKILL.md", scene.workbench, ThroughLink, "through a link"),
        (scene.root / "alias/new/file", scene.workbench, ThroughLink, "through a link"),
        (tmp_path / "elsewhere", scene.workbench, RefusedLayout, "outside the roots"),
        (scene.keep / "pipe", scene.workbench, RefusedLayout, "pipe"),
        (plugin / "SKILL.md", scene.workbench, InPluginCache, r'enabled = false under \[plugins."tools@market"\]'),
        (scene.keep / "SKILL.md", Workbench(scene.root / "bench"), RefusedLayout, "inside the root"),
    ]:
        draft = Draft([scene.root, plugin])
        draft.write(path, b"x")
        with pytest.raises(refusal, match=words):
            transaction.apply(workbench, draft.change_set(), draft.contents, command="test")
    with pytest.raises(ThroughLink):
        Draft([scene.root]).remove(scene.root / "alias/SKILL.md")
    with pytest.raises(SkillfolioError, match="no backup"):
        transaction.rollback(scene.workbench, "../skills")
    after = snapshot(tmp_path)
    assert {path: after[path] for path in after if not path.is_relative_to(scene.workbench.path)} == before


def test_a_rehearsal_changes_only_the_copy(scene, tmp_path):
    copy = Scene(tmp_path / "scratch").root
    assert transaction.rehearse(scene.change, scene.draft.contents, {scene.root: copy}) == []
    assert (copy / "copy" / "SKILL.md").read_bytes() == b"new text"
    assert snapshot(scene.root) == scene.before
