"""The reviewer's picks beside the simulation's."""

from typing import NamedTuple

from skillfolio.contracts.inventory import SkillRecord
from skillfolio.output.screen import Screen
from skillfolio.reviewer.consulting import Consulting
from skillfolio.reviewer.picking import picks
from skillfolio.route.simulation import Simulation
from skillfolio.text.display import counted, shorten

_MOST_SHOWN = 20


class Pick(NamedTuple):
    # Its place among the simulation's results.
    result: int
    prompt: str
    skill: SkillRecord | None
    simulated: SkillRecord | None
    # None where the request names no listed skill.
    right: bool | None

    @property
    def agrees(self) -> bool:
        return self.skill == self.simulated


def reviewers_picks(simulation: Simulation, consulting: Consulting) -> list[Pick]:
    skills = [entry.skill for entry in simulation.skills.entries]
    prompts = [result.request.prompt for result in simulation.results]
    chosen = picks(consulting, [(skill.name, skill.description) for skill in skills], prompts)
    found = []
    for at, (request, expected, ranking, _) in enumerate(simulation.results):
        if request.prompt in chosen:
            skill = None if (place := chosen[request.prompt]) is None else skills[place]
            right = any(entry.skill == skill for entry in expected) == request.wanted if expected else None
            found.append(Pick(at, request.prompt, skill, ranking[0].entry.skill if ranking else None, right))
    return found


def print_picks(found: list[Pick], asked: int, screen: Screen, *, everything: bool) -> None:
    differing, judged = (
        [pick for pick in found if not pick.agrees],
        [pick.right for pick in found if pick.right is not None],
    )
    screen.heading("The reviewer's picks")
    said = f"It answered {len(found):,} of {counted(asked, 'request')}, "
    said += f"and differs from the simulation on {len(differing):,}."
    screen.paragraph(said + f" It is right on {sum(judged):,} of {len(judged):,}." * bool(judged), indent=2)
    for pick in differing if everything else differing[:_MOST_SHOWN]:
        picked, simulated = (skill.id if skill else "no skill" for skill in (pick.skill, pick.simulated))
        screen.paragraph(f"“{shorten(pick.prompt, 80)}”: ", (picked, "cyan"), f", not {simulated}", indent=2)
    if not everything and len(differing) > _MOST_SHOWN:
        screen.line((f"and {len(differing) - _MOST_SHOWN:,} more; --all shows them.", "dim"), indent=2)
