"""skillfolio fix"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from skillfolio.audit.layout import check_workbench_apart
from skillfolio.cli import common, options
from skillfolio.contracts.failures import ExitCode, SkillfolioError
from skillfolio.contracts.paths import to_text
from skillfolio.fix import view
from skillfolio.fix.survey import Mirroring, RepairSurvey, find_subjects, survey
from skillfolio.fix.view import Questions
from skillfolio.migration import transaction
from skillfolio.migration.backups import Backup, load_backup
from skillfolio.migration.transaction import recover
from skillfolio.output.screen import Screen
from skillfolio.text.display import listed
from skillfolio.workbench.workbench import Workbench


def fix(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH", readable=False, help="Skills, folders of skills, or a project."),
    ] = None,
    apply: Annotated[
        bool, typer.Option("--apply", help="Back up, make the safe repairs, and ask about each risky one.")
    ] = False,
    accept: Annotated[
        list[str] | None,
        typer.Option(
            "--accept",
            metavar="ID",
            help="Make this risky repair, and skip the other risky ones without asking. May be repeated.",
        ),
    ] = None,
    undo: Annotated[str | None, typer.Option("--undo", metavar="ID", help="Undo an earlier --apply.")] = None,
    mirrors: Annotated[
        bool, typer.Option("--mirrors", help="PATH is a project: also copy its canonical skills to their mirrors.")
    ] = False,
    canonical: Annotated[
        Path | None, typer.Option("--canonical", metavar="DIR", help="The canonical root; by default .gzkit/skills.")
    ] = None,
    mirror: Annotated[
        list[Path] | None,
        typer.Option(
            "--mirror",
            metavar="DIR",
            help="A mirror root, instead of .agents/skills, .claude/skills and .github/skills. May be repeated.",
        ),
    ] = None,
    allow_link_root: options.LinkRoots = None,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Show repairs to skills as a diff; with --apply, make them after a verified backup."""
    settings = common.read_settings()
    opened = common.open_workbench(workbench, settings)
    if recovery := recover(opened, common.warn):
        common.warn(str(recovery))
    mirroring = Mirroring(bool(mirrors or canonical or mirror), canonical, mirror or None)
    if undo is not None:
        if paths or accept or mirroring.asked:
            raise SkillfolioError("--undo takes no path and no repair.", "Give it the backup's id alone.")
        _undo(opened, undo, as_json=as_json)
        return
    if not paths and not mirroring.asked:
        raise SkillfolioError("No path was given.", "Give a skill's folder, or a folder of skills: skillfolio fix PATH")
    paths = paths or [Path()]
    subjects = find_subjects(paths, mirroring, settings, allow_link_root or ())
    if apply:
        check_workbench_apart(opened.path, subjects.roots)
    ids = {entry.strip().lower() for given in accept or () for entry in given.split(",")}
    found = survey(subjects, settings, Questions() if apply and not ids else lambda item: item.id in ids)
    if unknown := sorted(ids - {item.id for item in found.plan.taken}):
        cause = f"No repair has the id {listed(unknown)}, so nothing was written."
        raise SkillfolioError(cause, "It may be made already. `skillfolio fix PATH` lists today's ids.")
    backup = _apply(opened, found, quiet=as_json) if apply else None
    way_back = common.command_line(f"fix --undo {backup.record.id}", workbench) if backup else None
    command = _as_typed(paths, mirroring, allow_link_root or [], workbench)
    if as_json:
        from skillfolio.fix.output import fix_json

        common.print_json(fix_json(found, applying=apply, backup=backup, undo=way_back))
    elif apply:
        view.print_applied(found, way_back, command, Screen())
    else:
        view.print_preview(found, command, Screen())
    if found.subjects.problems or (apply and found.plan.refused):
        raise typer.Exit(ExitCode.GATE_FAILED)


def _apply(workbench: Workbench, found: RepairSurvey, *, quiet: bool) -> Backup | None:
    plan = found.plan
    if plan.refused and not plan.taken and not plan.left:
        raise next(iter(plan.refused.values()))
    draft = plan.draft(found.subjects.roots)
    if not (change := draft.change_set()).writes:
        return None
    return transaction.apply(
        workbench,
        change,
        draft.contents,
        command="fix",
        save_sources=True,
        tell=common.warn,
        on_backup=lambda backup: view.print_backup(backup, Screen(errors=quiet)),
    )


def _undo(workbench: Workbench, backup_id: str, *, as_json: bool) -> None:
    # The backup's path does as well as its id.
    record = load_backup(workbench.path, Path(backup_id).name).record
    if record.command != "fix":
        remedy = f"Run `{record.undo_command}`."
        raise SkillfolioError(f"{record.id} was not made by `fix`.", remedy)
    backup = transaction.rollback(workbench, record.id, tell=common.warn)
    if as_json:
        from skillfolio.fix.output import undo_json

        common.print_json(undo_json(backup))
    else:
        view.print_undone(backup, Screen())


def _as_typed(paths: list[Path], mirroring: Mirroring, link_roots: list[Path], workbench: Path | None) -> view.Command:
    roots = ["--canonical", str(mirroring.canonical)] if mirroring.canonical else []
    roots += [word for folder in mirroring.mirrors or () for word in ("--mirror", str(folder))]
    links = [word for folder in link_roots for word in ("--allow-link-root", str(folder))]
    flags = {"fix": [*["--mirrors"] * (mirroring.asked and not roots), *roots, *links], "check": links}

    def command(name: str, more: str) -> str:
        words = shlex.join([name, *map(to_text, paths), *flags.get(name, roots)])
        return common.command_line(f"{words} {more}".rstrip(), workbench if name == "fix" else None)

    return command
