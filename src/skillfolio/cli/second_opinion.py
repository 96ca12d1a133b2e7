"""A second opinion as the owner asked for it on the command line."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import chdir, contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from skillfolio.audit.layout import contains, root_folders
from skillfolio.cli import common
from skillfolio.cli.reviewer_flags import CAP, TIMEOUT_SECONDS
from skillfolio.contracts.decisions import Pair
from skillfolio.contracts.failures import Failure, RefusedLayout, SkillfolioError
from skillfolio.contracts.inventory import Problem, Scope
from skillfolio.contracts.opinions import Consultation
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.reviewer.cache import OpinionCache
from skillfolio.reviewer.consulting import Consulting, draw_up
from skillfolio.reviewer.judging import picked_pairs, reviews_of, skill_lists
from skillfolio.reviewer.packet import Packet
from skillfolio.reviewer.pair_packets import asked_pairs, candidate_pairs, pair_packets
from skillfolio.reviewer.program import Reviewer
from skillfolio.skill.discovery import Discovery
from skillfolio.skill.folders import PathFilter, is_skill
from skillfolio.workbench.judgments import add_judgments
from skillfolio.workbench.settings import Settings, real_path, user_file, workbench_path
from skillfolio.workbench.workbench import Workbench
from skillfolio.workers.programs import argv_of

# Each command loads only its own rules.
if TYPE_CHECKING:
    from skillfolio.checks.ratings.collection import Collection
    from skillfolio.checks.scorecard.results import Scorecard
    from skillfolio.checks.static.results import SkillReport

_LONGEST_TIMEOUT = 86_400


class SecondOpinion:
    def __init__(
        self,
        command: str | None,
        configured: bool,
        packets: str | None,
        cap: int | None,
        timeout: float | None,
        settings: Settings,
    ) -> None:
        if packets is not None and (command is not None or configured):
            raise SkillfolioError("--packets calls no reviewer.", "Give it alone, or leave it out to ask one.")
        if timeout is not None and not 0 < timeout <= _LONGEST_TIMEOUT:
            raise SkillfolioError(f"--reviewer-timeout is {timeout:g}.", f"Give more than 0, up to {_LONGEST_TIMEOUT}.")
        self._settings = settings
        self._cap, self._folder = cap, None if packets in {None, "-"} else _folder(packets or "")
        self._reviewer = Reviewer(_argv(command, settings), timeout or TIMEOUT_SECONDS) if packets is None else None

    def require_outside(self, roots: Iterable[Path]) -> None:
        if self._folder and (root := _holder(self._folder, roots)):
            cause = f"{to_text(self._folder)} is inside {to_text(root)}, and an audit writes nothing among skills."
            raise RefusedLayout(cause, "Pass --packets with a folder outside it, or - to print them.")

    def on_pairs(self, findings: VerifiedAnalysis, workbench: Workbench, *, widen: bool) -> Consultation:
        """Ask about the audit's questions, or with `widen` about every candidate, and keep the judgments."""
        roots = root_folders(findings.manifest.scope)

        def packets(picked: Iterable[Pair]) -> Iterator[Packet | Problem]:
            return pair_packets(findings, candidate_pairs(findings, picked) if widen else asked_pairs(findings))

        if self._reviewer is None:
            lists = (packet for packet, _ in skill_lists(findings)) if widen else ()
            return self._on(chain(lists, packets(())), workbench, roots)
        with self.consulting(workbench, roots) as consulting:
            opinions = consulting.on(packets(picked_pairs(findings, consulting) if widen else ()))
        add_judgments(workbench, list(reviews_of(opinions, findings)))
        return consulting.result

    def on_areas(
        self, reports: Sequence["SkillReport"], scope: Scope, found: Discovery, workbench_flag: Path | None
    ) -> Consultation:
        from skillfolio.reviewer.check_packets import area_packets

        roots = _roots_around(Path(from_text(root.path)) for root in scope.roots)
        self.require_outside(roots)
        workbench = Workbench(workbench_path(workbench_flag, self._settings))
        return self._on(area_packets(reports, found.skills, PathFilter(scope).excludes), workbench, roots)

    def on_rules(self, card: "Scorecard", link_roots: Sequence[Path], workbench: Workbench) -> Consultation:
        from skillfolio.reviewer.check_packets import rule_packets

        roots = _roots_around([Path(from_text(card.folder))])
        self.require_outside(roots)
        return self._on(rule_packets(card, self._settings, link_roots), workbench, roots)

    def on_ratings(
        self, collection: "Collection", found: Discovery, workbench_flag: Path | None
    ) -> tuple["Collection", Consultation]:
        from skillfolio.reviewer.ratings import rating_packets, settled

        self.require_outside(roots := _roots_around([Path(collection.root)]))
        workbench = Workbench(workbench_path(workbench_flag, self._settings))
        result = self._on(rating_packets(collection, found.skills), workbench, roots)
        return settled(collection, result.opinions), result

    def _on(self, packets: Iterable[Packet | Problem], workbench: Workbench, roots: Sequence[Path]) -> Consultation:
        """The command's own work is done by now, so whatever goes wrong here is a problem and no error."""
        if self._reviewer is None:
            try:
                self.require_outside(roots)
                return draw_up(packets, self._folder, self._cap)
            except (RefusedLayout, OSError) as error:
                code = Failure.PERMISSION_BLOCKED if isinstance(error, OSError) else Failure.SECURITY_BLOCKED
                message = f"The packets were not written: {to_text(str(error))}"
                problem = Problem(path=to_text(self._folder or ""), code=code.value, message=message)
                return Consultation(None, self._cap, problems=[problem])
        with self.consulting(workbench, roots) as consulting:
            consulting.on(packets)
        return consulting.result

    def with_progress(self, workbench: Workbench | None, progress: Callable[[str], None]) -> Consulting:
        """Without a workbench, nothing is cached."""
        if self._reviewer is None:
            raise SkillfolioError("--packets calls no reviewer.", "Pass --reviewer instead.")
        opinion_cache, cap = OpinionCache(workbench) if workbench else None, CAP if self._cap is None else self._cap
        return Consulting(self._reviewer, opinion_cache, cap, progress, common.warn)

    @contextmanager
    def consulting(self, workbench: Workbench, roots: Sequence[Path] = ()) -> Iterator[Consulting]:
        root = _holder(workbench.path, roots)
        with common.progress_on_long_work() as progress:
            yield (consulting := self.with_progress(None if root else workbench, progress))
        if root and consulting.result.opinions:
            message = f"No opinion was kept: the workbench is inside {to_text(root)}. Pass another --workbench."
            problem = Problem(path=to_text(workbench.path), code="reviewer-not-cached", message=message)
            consulting.result.problems.append(problem)


def _roots_around(folders: Iterable[Path]) -> list[Path]:
    """For a command that is given skills and no roots: those, and any folder called `skills` that holds one."""
    given = list(folders)
    return [*given, *{folder.parent for folder in given if folder.parent.name == "skills"}]


def _holder(folder: Path, roots: Iterable[Path]) -> Path | None:
    skills = (path for path in (folder, *folder.parents) if is_skill(str(path)))
    return next((root for root in roots if contains(real_path(root), folder)), None) or next(skills, None)


def _folder(given: str) -> Path:
    folder = real_path(given)
    if not given or given.startswith("--") or (folder.exists() and not folder.is_dir()):
        raise SkillfolioError(f"--packets “{to_text(given)}” is not a folder.", "Give a folder, or - to print them.")
    return folder


def _argv(command: str | None, settings: Settings) -> list[str]:
    if command is not None:
        return _anchored(argv_of(command, "--reviewer"))
    if settings.reviewer_command is None:
        remedy = f"Pass --reviewer COMMAND, or put reviewer_command = 'claude' in {user_file()}."
        raise SkillfolioError("--second-opinion has no program to ask.", remedy)
    # Relative to the owner's file, never to the working folder, which may be a downloaded pack.
    with chdir(user_file().parent):
        return _anchored(argv_of(settings.reviewer_command, "reviewer_command"))


def _anchored(argv: list[str]) -> list[str]:
    """The program starts in an empty folder, where `python review.py` would find no script."""

    def anchor(word: str) -> str:
        path = os.path.expanduser(word)
        looks_like_one = os.path.dirname(path) or os.path.splitext(path)[1]
        return os.path.abspath(path) if looks_like_one and os.path.isfile(path) else word

    return [argv[0], *map(anchor, argv[1:])]
