"""Alerts: changes that need the owner's look, with their evidence."""

from enum import StrEnum
from typing import NamedTuple

from skillfolio.contracts.base import Contract, Sha256

ALERT_PREFIX = "a-"
_MOST_NAMED = 4


class AlertKind(StrEnum):
    """Worst first."""

    DANGER = "danger"
    TOOLS = "wider-tools"
    HOOK = "new-hook"
    LOST_EDIT = "lost-edit"
    HOST = "new-host"
    SCRIPT = "new-script"
    NOT_LOADED = "not-loaded"
    DANGLING = "dangling-name"
    ERROR = "check-error"
    OVER_BUDGET = "over-budget"
    REQUESTS = "takes-requests"
    DUPLICATE = "near-duplicate"


GRAVE = frozenset({AlertKind.DANGER, AlertKind.TOOLS, AlertKind.HOOK, AlertKind.LOST_EDIT})
TITLES = {
    AlertKind.DANGER: "New danger",
    AlertKind.TOOLS: "Wider allowed-tools",
    AlertKind.HOOK: "New hook",
    AlertKind.LOST_EDIT: "An update dropped an edit",
    AlertKind.HOST: "Contacts a new host",
    AlertKind.SCRIPT: "New script",
    AlertKind.NOT_LOADED: "No longer loaded",
    AlertKind.DANGLING: "Names a skill that is gone",
    AlertKind.ERROR: "New check error",
    AlertKind.OVER_BUDGET: "The skill list went over budget",
    AlertKind.REQUESTS: "Takes other skills' requests",
    AlertKind.DUPLICATE: "New near-duplicate",
}


class Cause(NamedTuple):
    """One fact behind an alert. Its text is redacted."""

    # What it is recognised by in a later version of the skill.
    key: str
    text: str
    file: str = ""
    line: int | None = None
    # The start of that line. For a lost edit, the line is of the version that had the edit.
    quote: str = ""
    # The id of another skill that it concerns.
    other: str = ""


class Alert(Contract):
    id: str
    kind: AlertKind
    skill: str
    # The skill's folder, hash and roots, as they were when its causes were last found.
    path: str
    hash: Sha256
    roots: tuple[str, ...]
    # The plugin's label, if the causes lie outside its skills. `skill` is then the first of those.
    plugin: str = ""
    causes: tuple[Cause, ...]
    # The value before the change, where there is one.
    old: str = ""
    # The last run before the change, and the run that found it.
    since: str
    raised: str
    # Whether the hashes and quotes matched the files when they were read again.
    verified: bool = False

    @property
    def values(self) -> list[str]:
        return list(dict.fromkeys(cause.text.rstrip(".") for cause in self.causes))

    @property
    def new(self) -> str:
        values = self.values
        more = [f"and {len(values) - _MOST_NAMED:,} more"] * (len(values) > _MOST_NAMED)
        return ("; " if any(" " in value for value in values) else ", ").join([*values[:_MOST_NAMED], *more])

    @property
    def message(self) -> str:
        title = TITLES[self.kind] + f" in the plugin {self.plugin}" * bool(self.plugin)
        return f"{title}: {self.new}." + f" Before: {self.old.rstrip('.')}.".replace("….", "…") * bool(self.old)

    @property
    def summary(self) -> str:
        """The message for a page that may quote no instructions, and name no file or other skill."""
        if self.kind in {AlertKind.TOOLS, AlertKind.HOST, AlertKind.OVER_BUDGET}:
            return self.message
        # A finding's key begins with its rule's code, and that of an agent's failure is the agent's name.
        is_named = self.kind in {AlertKind.DANGER, AlertKind.ERROR, AlertKind.NOT_LOADED}
        names = ", ".join(dict.fromkeys(cause.key.partition(":")[0] for cause in self.causes if is_named))
        return f"{TITLES[self.kind]}: {names}." if names else TITLES[self.kind]

    @property
    def rank(self) -> tuple[int, str, str]:
        return list(AlertKind).index(self.kind), self.skill, self.id


class RunAlerts(Contract):
    """What a run hands to the next: each alert whose cause is still there, answered or not."""

    alerts: tuple[Alert, ...] = ()
    # Those of removed skills, which apply again if the skill comes back.
    dormant: tuple[Alert, ...] = ()
    # By the key of a plugin's root: the text of each of its hooks, by that cause's key.
    plugin_hooks: dict[str, dict[str, str]] = {}
