"""The five patterns that are looked for across a collection. Each is reported, if only to say that it is absent."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from skillfolio.checks.ratings.collection import Rated
from skillfolio.checks.ratings.rating import Determinism
from skillfolio.text.display import counted, listed


class Pattern(NamedTuple):
    category: str
    finding: str
    affected: tuple[Rated, ...]
    impact: str
    recommendation: str


def cross_cutting(skills: Sequence[Rated]) -> list[Pattern]:
    found = [detect(skills) for detect in (_output_gaps, _judgment, _coupling, _state, _interfaces)]
    return [
        one if one.affected else one._replace(impact="None here.", recommendation="Nothing to do.") for one in found
    ]


def _share(some: Sequence[Rated], skills: Sequence[Rated]) -> str:
    return f"{len(some):,} of {counted(len(skills), 'skill')}"


def _output_gaps(skills: Sequence[Rated]) -> Pattern:
    loose = tuple(one for one in skills if not (one.output.machine_readable or one.output.shown))
    data = sum(one.output.machine_readable for one in skills)
    return Pattern(
        "Structured output gaps",
        f"No data format or strict template is given for the output of {_share(loose, skills)}."
        f" Machine-readable output: {data:,}. A template: {len(skills) - len(loose) - data:,}.",
        loose,
        "A later step has to interpret free text, whose shape changes from run to run.",
        "Add an Output section with a JSON sample or a fixed template, first to the skills that others build on.",
    )


def _judgment(skills: Sequence[Rated]) -> Pattern:
    varying = tuple(one for one in skills if one.ratings["determinism"].level in {Determinism.MIXED, Determinism.NON})
    free = sum(one.ratings["determinism"].level is Determinism.NON for one in varying)
    return Pattern(
        "LLM judgment as hidden variable",
        f"The model's reasoning shapes the result of {_share(varying, skills)}, with no guardrail in {free:,}."
        f" A model, seed or temperature is fixed in {sum(one.pinned for one in varying):,} of them.",
        varying,
        "The same request can get another answer tomorrow, or from another model, with no change to the skill.",
        "Give each judgment a rubric, move mechanical steps into scripts, and name the model that it was tried with.",
    )


def _coupling(skills: Sequence[Rated]) -> Pattern:
    bound = tuple(one for one in skills if one.effects.tools)
    tools = Counter(name for one in bound for name in one.effects.tools)
    commonest = listed([f"{name} ({count:,})" for name, count in tools.most_common(5)], 5)
    wrapped = sum("scripts" in one.supplementary for one in bound)
    detail = (
        f" Most used: {commonest}. Scripts that could hide the tool come with {wrapped:,} of them." if bound else ""
    )
    return Pattern(
        "Tool coupling",
        f"An outside program or MCP server is called by name in {_share(bound, skills)}.{detail}",
        bound,
        "Such a skill fails midway wherever its tool is missing, signed out or of another version.",
        "Declare each tool under compatibility, check for it in the first step, and call it from one script.",
    )


def _state(skills: Sequence[Rated]) -> Pattern:
    changing = tuple(one for one in skills if one.effects.change)
    return Pattern(
        "Statefulness vs. purity",
        f"Files or outside systems are changed by {_share(changing, skills)}, and a second run may repeat the change in"
        f" {sum(one.effects.compounds for one in changing):,}."
        f" No change was seen in the other {len(skills) - len(changing):,}.",
        changing,
        "A pipeline cannot safely retry or reorder a step that changes something.",
        "Say what each skill changes, look before creating, and offer a dry run.",
    )


def _interfaces(skills: Sequence[Rated]) -> Pattern:
    styles = Counter(one.input_style for one in skills if one.input_style)
    usual = styles.most_common(1)[0][0] if styles else "argument-hint"
    ways = [f"{count:,} by {style}" for style, count in styles.most_common()]
    ways += [f"{silent:,} not at all"] if (silent := len(skills) - styles.total()) else []
    return Pattern(
        "Interface inconsistency",
        f"How the skills declare their inputs: {listed(ways) or 'there are none'}.",
        tuple(one for one in skills if one.input_style != usual),
        "A caller has to read each skill through to learn what to give it.",
        f"Declare inputs and their defaults in one way throughout, such as by {usual}.",
    )
