"""Usage for each agent's own view of the machine."""

from collections.abc import Sequence

from skillfolio.contracts.paths import to_text
from skillfolio.providers.machine import Machine
from skillfolio.providers.standing import Standing
from skillfolio.providers.usage.counting import Counted, count_usage
from skillfolio.providers.usage.matching import Owned, plugin_name
from skillfolio.providers.view import View


def id_in(view: View, skill: Standing) -> str:
    return f"{view.agent.name}:{to_text(skill.path)}"


def count_in_views(views: Sequence[View], *, given: bool) -> Counted:
    """Only a live skill can answer to its name. `given`: the owner named the folders."""
    owned = []
    for view in views:
        for skill in (skill for skill in view.skills if skill.state == "live" and not skill.single_file):
            plugin = plugin_name(skill.place.plugin.label) if skill.place.plugin else ""
            name, folders = skill.name.removeprefix(f"{plugin}:"), (str(skill.path), skill.real)
            root = skill.place.label if given else ""
            owned.append(Owned(id_in(view, skill), name, folders, (view.agent.name,), plugin, root))
    return count_usage(owned, Machine.current())
