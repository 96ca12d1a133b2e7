"""skillfolio providers"""

from skillfolio.cli import options, shell
from skillfolio.contracts.paths import to_text
from skillfolio.providers.agents import AGENTS
from skillfolio.providers.config_files import ConfigFiles
from skillfolio.providers.machine import Machine
from skillfolio.providers.places import places_of, resolve_agent
from skillfolio.report.screen import Screen


def providers(provider: options.Providers = None, as_json: options.AsJson = False) -> None:
    """Show where each agent looks for skills, and how well it is supported."""
    settings, machine, files = shell.read_settings(), Machine.current(), ConfigFiles()
    agents = [resolve_agent(name, settings.glm_host) for name in provider or AGENTS]
    found = [(agent, [place for place in places_of(agent, machine, files) if place.live]) for agent in agents]
    if as_json:
        listing = [
            {
                "name": agent.name,
                "tier": agent.tier,
                "facts_as_of": agent.facts_as_of,
                "note": agent.note,
                "roots": [
                    {"label": one.label, "path": to_text(one.path), "scope": one.scope, "exists": one.exists}
                    for one in places
                ],
            }
            for agent, places in found
        ]
        shell.print_json({"providers": listing, "problems": files.problems})
        return
    screen = Screen()
    for agent, places in found:
        screen.line((agent.name, "bold"), f" ({agent.tier}) ", (agent.note, "dim"))
        for place in places:
            screen.line(
                (f"{place.scope}: {place.path}", "" if place.exists else "dim"),
                "" if place.exists else " (not there)",
                indent=2,
            )
    for problem in files.problems:
        screen.line((problem.path, "yellow"), f": {problem.message}")
