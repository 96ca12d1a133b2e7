"""The names of losses, and the owner's acceptance of them."""

from collections import Counter
from collections.abc import Iterable, Sequence

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.skill_ids import pack_of
from skillfolio.migration.plans.plan import GIVEN_UP, Filed, Loss
from skillfolio.secrets.redaction import redact
from skillfolio.text.display import listed, shorten
from skillfolio.text.purpose import slug

_MOST_NAMES = 4
_LONGEST_SLUG = 48
_LONGEST_TEXT = 400


def named(losses: Iterable[Loss], *, of_packs: bool) -> tuple[Loss, ...]:
    """Redacted, too. A skill's or a pack's name covers what it gives up, but never something that breaks."""
    taken: Counter[str] = Counter()
    found = []
    for loss in dict.fromkeys(losses):
        what, detail = (shorten(redact(text), _LONGEST_TEXT) for text in (loss.what, loss.detail))
        name = f"{loss.skill}#{loss.kind}-{slug(what)[:_LONGEST_SLUG]}".rstrip("-") if loss.skill else loss.kind
        taken[name] += 1
        if taken[name] > 1:
            name += f"~{taken[name]}"
        covered_by = _wider_names(loss, of_packs=of_packs)
        found.append(loss.model_copy(update={"what": what, "detail": detail, "name": name, "covered_by": covered_by}))
    return tuple(found)


def _wider_names(loss: Loss, *, of_packs: bool) -> tuple[str, ...]:
    if not loss.skill:
        return ()
    holders = (loss.skill, pack_of(loss.skill).removesuffix(":")) if of_packs else (loss.skill,)
    return holders if loss.kind in GIVEN_UP else tuple(f"{one}#{loss.kind}s" for one in holders)


def accepting(filed: Filed, names: Sequence[str]) -> Filed:
    accepted = set(filed.accepted)
    for name in map(str.strip, names):
        meant = [loss for loss in filed.plan.losses if name in (loss.name, *loss.covered_by)]
        meant = meant or [loss for loss in filed.plan.losses if name == loss.what]
        if not meant:
            open_names = names_to_accept(filed.regressions)
            remedy = f"Give {listed(open_names, 8)}." if open_names else "It has no regression left; drop the flag."
            raise SkillfolioError(f"The plan has no loss named “{redact(name)}”.", remedy)
        accepted.update(loss.name for loss in meant if loss.blocking)
    return filed.model_copy(update={"accepted": tuple(sorted(accepted))})


def names_to_accept(losses: Sequence[Loss]) -> list[str]:
    """The narrowest names that still make a short command."""
    names: list[str] = []
    for width in range(3):
        names = list(dict.fromkeys((loss.name, *loss.covered_by)[: width + 1][-1] for loss in losses))
        if len(names) <= _MOST_NAMES:
            break
    return names
