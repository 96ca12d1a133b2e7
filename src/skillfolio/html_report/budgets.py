"""Each agent's skill list against its budget, what `fit` would cut, and what merging would save."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from skillfolio.audit.skill_lists import AgentBudget, budgets_of
from skillfolio.contracts.base import Json
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.contracts.relations import Action
from skillfolio.html_report.privacy import Privacy
from skillfolio.html_report.report_data import ReportData
from skillfolio.providers.agents import AGENTS, CUSTOM
from skillfolio.providers.list_entries import BYTES_A_TOKEN
from skillfolio.workbench.settings import real_path

if TYPE_CHECKING:
    from skillfolio.fit.agent_fit import AgentFit

_MOST_NAMED = 200
_LONGEST_ENTRIES = 5
_LISTINGS = {"name-only": "listed by name only", "off": "taken off the list", "full": "listed in full again"}
_DEFAULT_LIMITS = [agent.listing.budget // BYTES_A_TOKEN for agent in AGENTS.values() if agent.listing.budget]


class Budgets:
    def __init__(self, report_data: ReportData, skills: Sequence[Json], privacy: Privacy) -> None:
        self._data, self._privacy = report_data, privacy
        manifest = report_data.findings.manifest
        self._rows = {skill.path: row for skill, row in zip(manifest.skills, skills, strict=True)}
        self._budgets = list(budgets_of(manifest))
        # The size of each agent's skill list, counted as savings are.
        lists = Counter[str]()
        for skill in manifest.skills:
            lists.update(dict.fromkeys(skill.agents, self._rows[skill.path]["tokens"]))
        known = {agent: sum(costs.skills.values()) for agent, costs in (manifest.scope.lists or {}).items()}
        self._lists = Counter({**lists, **known})

    def summary(self) -> Json:
        return {
            "saving": self._saving(),
            "budgets": [*map(self._card, self._budgets), *self._without_agent()],
            "over_budget": [entry.agent.name for entry in self._budgets if entry.budget and entry.budget.over],
        }

    def _saving(self) -> Json | None:
        """For the agent that gains most. Merges add up, since no two retire the same skill."""
        findings, saved = self._data.findings, Counter[str]()
        for proposal in findings.open_proposals:
            if proposal.action is Action.MERGE_EVALUATE:
                saved.update(proposal.savings)
        # A run that measured the lists has already taken off what an agent cuts anyway.
        for entry in self._budgets if findings.manifest.scope.lists is None else ():
            if entry.budget and entry.budget.limit and entry.budget.over:
                saved[entry.agent.name] -= (entry.budget.size - entry.budget.limit) // BYTES_A_TOKEN
        agent, tokens = max(sorted(saved.items()), key=lambda item: item[1], default=("", 0))
        if tokens <= 0:
            return None
        share = tokens / max(tokens, self._lists[agent])
        return {
            "tokens": tokens,
            "agent": "" if agent == CUSTOM.name else agent,
            "share": f"{share:.0%}" if share >= 0.01 else "under 1%",
            "stays_over": agent == CUSTOM.name and self._lists[agent] - tokens > max(_DEFAULT_LIMITS),
        }

    def _card(self, entry: AgentBudget) -> Json:
        agent, budget = entry.agent, entry.budget
        card = {"agent": agent.name, "limit": None, "tokens": None, "fit": None, "longest": ()}
        if budget is None:
            return card | {"note": "Not measured: the audited skills are no longer in its folders."}
        notes = [
            f"Budget: {budget.basis}.",
            f"Its built-in skills take {budget.built_in:,} characters." if budget.built_in else "",
            "" if budget.has_descriptions else "It lists names only.",
            agent.listing.past_budget if budget.over else "",
            "" if entry.same_skills else "This counts the skills that it has now, which are not those of the audit.",
        ]
        sizes = {"size": budget.size, "limit": budget.limit, "tokens": budget.tokens, "skills": len(budget.skills)}
        fit = self._fit(agent.name, budget.size) if budget.over else None
        return card | sizes | {"note": " ".join(filter(None, notes)), "fit": fit}

    def _fit(self, agent: str, size: int) -> Json:
        # Only an agent over its budget needs it.
        from skillfolio.fit.proposal import FitRequest, propose

        try:
            (fit,) = propose(FitRequest(providers=[agent]), self._data.workbench, self._data.settings).agents
        except (SkillfolioError, OSError) as error:
            return self._no_fit(error.cause if isinstance(error, SkillfolioError) else f"{error.strerror}.")
        if fit.now.budget.size != size:
            return self._no_fit("The agent has other skills here than in the audited folders.")
        if not fit.changes:
            return self._no_fit(fit.note or "No skill that it may switch is left.")
        cuts = [cut for listing, words in _LISTINGS.items() if (cut := self._cut(fit, listing, words))]
        command = f"skillfolio fit --provider {agent}"
        return {"failure": "", "size": fit.then.budget.size, "fits": fit.fits, "cuts": cuts, "command": command}

    def _no_fit(self, reason: str) -> Json:
        return {"failure": self._privacy.message(reason)}

    def _cut(self, fit: "AgentFit", listing: str, words: str) -> Json | None:
        """Skills that were not audited are counted, but not named."""
        changed = [skill for skill in fit.skills if skill.listing == listing != skill.before]
        rows = ((self._rows.get(to_text(real_path(from_text(skill.path)))), skill.because) for skill in changed)
        named = [{**_link(row), "because": self._privacy.message(because)} for row, because in rows if row]
        return {"words": words, "total": len(changed), "skills": named[:_MOST_NAMED]} if changed else None

    def _without_agent(self) -> Iterator[Json]:
        if CUSTOM.name in self._lists:
            note = (
                "No agent's budget applies to a root that was given by path, or that no installed agent reads. "
                f"For scale, default budgets are about {min(_DEFAULT_LIMITS):,} to {max(_DEFAULT_LIMITS):,} tokens. "
                "Once the skills are installed, skillfolio fit chooses what to cut."
            )
            own = (
                self._rows[skill.path] for skill in self._data.findings.manifest.skills if CUSTOM.name in skill.agents
            )
            longest = sorted(own, key=lambda row: -row["tokens"])[:_LONGEST_ENTRIES]
            card = {"agent": "", "limit": None, "tokens": self._lists[CUSTOM.name], "note": note, "fit": None}
            yield card | {"longest": [{**_link(row), "tokens": row["tokens"]} for row in longest]}


def _link(row: Json) -> Json:
    return {"id": row["id"], "label": row.get("label", row["name"])}
