"""The wiki's pages. The templates' variables are the allowlist: nothing else of an artifact can reach a page."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from skillfolio.contracts.analysis import Analysis, Proposal
from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.inventory import Manifest, SkillRecord
from skillfolio.contracts.relations import Relation
from skillfolio.contracts.verdicts import MEANING, Verdicts
from skillfolio.text.display import printable, shorten, without_home
from skillfolio.text.redaction import redact

# Whatever Markdown, HTML, a template engine or an autolinker could act on.
_ACTIVE = re.compile(r"[\\`*\[\]<>|#!{}&~$%^=@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+]|^\d(?=\d*[.)])")


@cache
def sanitized(text: str) -> str:
    clean = without_home(redact(text))
    line = printable(clean)
    # Joining lines can put a value beside its name.
    return line if line == clean else without_home(redact(line))


def as_text(value: object) -> str:
    return _ACTIVE.sub(lambda match: f"&#{ord(match[0])};", sanitized(str(value)))


@cache
def page_name(skill_id: str) -> str:
    # The hash keeps apart ids that differ only in case or punctuation.
    words = re.findall(r"[a-z0-9]+", sanitized(skill_id).lower().rpartition("/")[2].rpartition(":")[2])
    return f"{'-'.join(words)[:60] or 'skill'}-{sha256(skill_id.encode())[:8]}"


def _link(skill: SkillRecord) -> dict[str, str]:
    return {"id": skill.id, "name": skill.name, "page": page_name(skill.id)}


def _summary(proposal: Proposal) -> dict[str, object]:
    return {name: getattr(proposal, name) for name in ("id", "action", "title", "reason", "advice", "tokens_saved")}


def render_pages(manifest: Manifest, analysis: Analysis, verdicts: Verdicts) -> dict[str, str]:
    templates = Environment(
        loader=PackageLoader(__package__),
        finalize=as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    skills, copies = manifest.by_id(), analysis.copies()
    proposals = [one for one in analysis.proposals if one.gain and verdicts.proposals[one.id] == "accepted"]
    related, proposed = _relations(skills, analysis, verdicts), defaultdict(list)
    pages = {}
    for proposal in proposals:
        members = [_link(skills[one]) | {"hash": skills[one].hash} for one in proposal.skills]
        page = templates.get_template("proposal.md.j2").render(_summary(proposal), members=members, meaning=MEANING)
        pages[f"proposals/{proposal.id}.md"] = page
        for one in proposal.skills:
            proposed[one].append(_summary(proposal))
    for skill in manifest.skills:
        first = copies.get(skill.id, (skill.id,))[0]
        pages[f"skills/{page_name(skill.id)}.md"] = templates.get_template("skill.md.j2").render(
            _link(skill),
            description=skill.description,
            hash=skill.hash,
            maturity=analysis.sources[skill.id].maturity,
            unavailable=analysis.unavailable_for(skill.id),
            copy_of=_link(skills[first]) if first != skill.id else None,
            related=related[skill.id] if first == skill.id else (),
            proposals=proposed[skill.id],
        )
    listing = [_link(skill) | {"description": shorten(sanitized(skill.description), 120)} for skill in manifest.skills]
    index = templates.get_template("index.md.j2").render(
        skills=listing, proposals=[*map(_summary, proposals)], meaning=MEANING
    )
    return pages | {"index.md": index}


def _relations(
    skills: Mapping[str, SkillRecord], analysis: Analysis, verdicts: Verdicts
) -> dict[str, list[dict[str, str]]]:
    related = defaultdict(list)
    for claim, outcome in zip(analysis.claims, verdicts.claims, strict=True):
        if outcome == "accepted" and claim.relation is not Relation.DISTINCT:
            for skill in claim.pair:
                other = _link(skills[claim.other(skill)])
                related[skill].append(other | {"relation": claim.relation, "reason": claim.reason})
    return related
