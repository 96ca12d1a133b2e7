"""Rules for the description: its form, and whether it lets an agent choose the skill for the right requests."""

import re
from collections.abc import Iterator

from skillfolio.checks.facts.package.frontmatter import is_manual, text_of
from skillfolio.checks.rule import Confidence, Hit, Severity, fact
from skillfolio.checks.static.rule_set import (
    DESCRIPTION,
    STATIC,
    CheckedSkill,
    Surface,
    example,
    on_claude_code,
    quoted,
)
from skillfolio.checks.static.rules.metadata import TAG, how_to_add, is_absent, wrong_type
from skillfolio.skill.model import Skill
from skillfolio.text.purpose import FRAME, split_purpose, stated_terms
from skillfolio.text.search import has
from skillfolio.text.words import terms

MAX_DESCRIPTION = 1024

_TEMPLATE = "What it does. Use when …"
_BLANK = re.compile(r"""description: +(["'])(?:\s|\\[nt])+\1""")
_COMMENTED = re.compile(r"description: +[^\s\"'|>#].*? (#\S.*)")
_QUOTATION = re.compile(r"\"[^\"]{0,300}\"|“[^”]{0,300}”|`[^`]{0,300}`|(?<!\w)['‘].{0,200}?['’](?!\w)")
_SPEAKS = re.compile(
    r"(?:^|[.!] )((?:I(?:'ll|'m| (?:can|will|am|help|[a-z]{3,}))|You(?:'re|'ll| (?:can|are|will|may|get)))\b[^.]{0,40})"
)
# Past "use when", another "I" may be the user's, in a trigger without quotes.
_OFFERS = re.compile(r"(?:^|[.!] )((?:I(?:'ll| can| will| help)|You can use) [^.]{0,40})")
_ADDRESSES = re.compile(r"\b(?:[Hh]elps?|[Ll]ets?|[Aa]llows?|[Ee]nables?|[Gg]ives?|[Ss]hows?) you\b[^.]{0,30}")
_CONDITION = re.compile(r"\b(?:when(?:ever)?|triggers?|phrases|says?|asks?)\b", re.IGNORECASE)


def _is_blank(checked: CheckedSkill) -> bool:
    skill = checked.skill
    line = skill.entry.lines[(skill.field_place("description").line or 1) - 1]
    return checked.surface is Surface.AGENT_API and bool(_BLANK.match(line))


@STATIC.rule(
    "missing_description",
    "metadata",
    Severity.ERROR,
    bad={"SKILL.md": "---\nname: demo\n---\n\nExport it.\n"},
    good=example(),
)
def missing_description(checked: CheckedSkill) -> Iterator[Hit]:
    """The frontmatter has no description.

    Why: most agents choose a skill by its name and this alone, and several skip one without it.
    Limits: a warning on claude-code, which falls back on the first line of the body.
    """
    skill = checked.skill
    if is_absent(skill, "description") and not _is_blank(checked):
        yield Hit(
            skill.field_place("description"),
            "It has no description, so an agent cannot tell when to use it.",
            how_to_add(skill, "description", _TEMPLATE),
            severity=on_claude_code(checked, Severity.WARNING),
        )


@STATIC.rule("empty_description", "metadata", Severity.ERROR, bad=example(description='" "'), good=example())
def empty_description(checked: CheckedSkill) -> Iterator[Hit]:
    """The description is nothing but white space.

    Why: the API refuses it.
    Limits: on agent-api alone; on claude-code it counts as missing.
    """
    if is_absent(checked.skill, "description") and _is_blank(checked):
        fix = f"Write `description: {_TEMPLATE}`."
        yield Hit(checked.skill.field_place("description"), "The description is only white space.", fix)


@STATIC.rule(
    "invalid_description_type", "metadata", Severity.ERROR, bad=example(description="[invoices, CSV]"), good=example()
)
def invalid_description_type(checked: CheckedSkill) -> Iterator[Hit]:
    """YAML reads the description as a list, a mapping, a number or a date.

    Why: a loader that expects text skips the skill, or lists it without a description.
    """
    return wrong_type(checked.skill, "description")


@STATIC.rule(
    "description_contains_xml",
    "metadata",
    Severity.ERROR,
    bad=example(description="Exports <invoice> files. Use when asked for CSV."),
    good=example(description="Exports invoices of < 10 or > 100 pages. Use when asked for CSV."),
)
def description_contains_xml(checked: CheckedSkill) -> Iterator[Hit]:
    """The description holds a tag in angle brackets.

    Why: the API and claude.ai refuse the upload, since the description goes into a prompt that is marked up with tags.
    Limits: Claude Code loads such a skill, so on that surface it is a warning. Comparisons and arrows pass.
    """
    if tag := TAG.search(text_of(checked.skill, "description")):
        yield Hit(
            checked.skill.field_place("description"),
            f"The description holds {quoted(tag[0], 60)}, which the API and claude.ai refuse in an upload.",
            "Write it without the angle brackets.",
            severity=on_claude_code(checked, Severity.WARNING),
        )


@STATIC.rule(
    "description_too_long", "metadata", Severity.ERROR, bad=example(description=f"{DESCRIPTION} " * 15), good=example()
)
def description_too_long(checked: CheckedSkill) -> Iterator[Hit]:
    """The description has more than 1,024 characters.

    Why: the API and several agents refuse the skill, and others cut the text, triggers and all.
    """
    if (length := len(text_of(checked.skill, "description"))) > MAX_DESCRIPTION:
        yield Hit(
            checked.skill.field_place("description"),
            f"The description has {length:,} characters, over the limit of {MAX_DESCRIPTION:,}.",
            f"Cut {length - MAX_DESCRIPTION:,} or more: keep what it does and when, and move the rest to the body.",
        )


@STATIC.rule(
    "description_cut_short",
    "metadata",
    Severity.WARNING,
    bad=example(description="Posts invoices to #billing. Use when asked to share one."),
    good=example(description='"Posts invoices to #billing. Use when asked to share one."'),
)
def description_cut_short(checked: CheckedSkill) -> Iterator[Hit]:
    """An unquoted description holds a # after a space.

    Why: YAML takes the rest of the line for a comment, so the agent never sees it.
    Limits: a # with a space after it is taken for a comment that was meant.
    """
    skill = checked.skill
    place = skill.field_place("description")
    if text_of(skill, "description") and (lost := _COMMENTED.match(skill.entry.lines[(place.line or 1) - 1])):
        yield Hit(place, f"YAML drops the description from {quoted(lost[1], 50)} on.", "Put the value in quotes.")


@STATIC.rule(
    "description_pov",
    "metadata",
    Severity.WARNING,
    bad=example(description="I can help you export invoices."),
    good=example(description='Exports invoices. Use when you need CSV, or the user says "can I export this?"'),
)
def description_pov(checked: CheckedSkill) -> Iterator[Hit]:
    """The description speaks as "I" or to "you".

    Why: it goes into the system prompt, where "I" and "you" are no longer the skill and its user.
    Limits: quoted triggers and "use when you…" pass, and "helps you" costs nothing. English alone.
    """
    description = text_of(checked.skill, "description")
    if "I" not in description and "ou" not in description:
        return
    unquoted = _QUOTATION.sub("…", description)
    own = unquoted[: condition.start()] if (condition := _CONDITION.search(unquoted)) else unquoted
    place = checked.skill.field_place("description")
    fix = 'Say what the skill does in the third person, as in "Exports invoices. Use when …".'
    if speaks := _SPEAKS.search(own) or _OFFERS.search(unquoted):
        person = "first" if speaks[1].startswith("I") else "second"
        yield Hit(
            place, f"The description is in the {person} person: {quoted(speaks[1].rsplit(' ', 1)[0] + '…')}.", fix
        )
    elif addresses := _ADDRESSES.search(own):
        message = f"The description addresses the reader: {quoted(addresses[0].rsplit(' ', 1)[0] + '…')}."
        yield Hit(place, message, fix, Confidence.MEDIUM, Severity.INFO)


_EMPTY_WORDS = FRAME | frozenset(
    terms(
        "help helpful handle use useful need needed thing stuff task work various general generic purpose user ask "
        "assist provide support misc miscellaneous utility everything anything something many different common job "
        "request necessary appropriate"
    )
)
_UNFILLED = re.compile(
    r"^\W*(?:todo\W*$|todo:|tbd\b|fixme\b|replace (?:this )?with (?:a |the |your )?description|lorem ipsum"
    r"|(?:(?:a|your|skill|brief|short) )*description(?: (?:goes )?here| of what this skill does|\W*$))",
    re.IGNORECASE,
)
_CATCH_ALL = re.compile(
    r"\b(?:use|invoke|trigger|activate|load|apply)[sd]?(?: this| it)?(?: skill)?(?: \w+)? "
    r"(?:for|on|in|with|before|starting) "
    r"(?:(?:any|every|all|each) (?:user )?(?:task|request|prompt|question|message|conversation|response)s?"
    r"|anything|everything)(?=\s*(?:[.,;!—–-]|$)| (?:and|or|regardless)\b)"
    r"|\balways (?:use|invoke|load|activate)(?: this| it)?(?: skill)?(?=\s*(?:[.!]|$))",
    re.IGNORECASE,
)
_SAYS_WHEN = (
    r"(?i)\b(?:when|whenever|if|for|before|after|during|while|trigger\w*|activat\w+|invok\w+|keywords?|asks?)\b"
    r"|\buse[ds]?\b|\""
)
_ENGLISH = re.compile(r"\b(?:the|and|of|with|from|to|into)\b")


@fact
def _chosen_by(skill: Skill) -> str:
    """What the agent reads when it chooses. Empty where only the user can call the skill."""
    description = text_of(skill, "description")
    if not description or is_manual(skill.value("disable-model-invocation")):
        return ""
    return f"{description} {skill.value('when_to_use')}".strip()


def _is_vague(text: str) -> bool:
    return bool(_UNFILLED.match(text)) or (len(text) < 200 and text.isascii() and stated_terms(text) <= _EMPTY_WORDS)


@STATIC.rule(
    "vague_description", "discovery", Severity.WARNING, bad=example(description="Helps with things."), good=example()
)
def vague_description(checked: CheckedSkill) -> Iterator[Hit]:
    """The description names no subject, or is a template's placeholder.

    Why: no request matches it better than any other, so the skill is chosen by accident or never.
    Limits: English alone. A skill that only the user can call passes.
    """
    if (text := _chosen_by(checked.skill)) and _is_vague(text):
        fix = "Name what it works on and what it produces, then add “Use when” with the words that a user would say."
        yield Hit(checked.skill.field_place("description"), f"The description, {quoted(text)}, names no subject.", fix)


@STATIC.rule(
    "catch_all_description",
    "discovery",
    Severity.WARNING,
    bad=example(description="Exports invoices. Use for any task."),
    good=example(description="Exports invoices. Use for any task that involves an invoice."),
)
def catch_all_description(checked: CheckedSkill) -> Iterator[Hit]:
    """The description asks to be chosen for every request.

    Why: the skill then fills the context of tasks that it cannot help with, and crowds out the one that can.
    Limits: English alone. A skill that is meant to be always on needs a suppression.
    """
    text = _chosen_by(checked.skill)
    if not has(r"(?i)\b(?:any|every|all |each |always)", text) or _is_vague(text):
        return
    if claim := _CATCH_ALL.search(split_purpose(text).stated):
        yield Hit(
            checked.skill.field_place("description"),
            f"The description claims every request: {quoted(claim[0])}.",
            "Name the requests that it is for. Put what must always hold in the agent's instruction file.",
            Confidence.MEDIUM,
        )


@STATIC.rule(
    "description_without_trigger",
    "discovery",
    Severity.INFO,
    bad=example(description="Converts invoices to CSV."),
    good=example(),
)
def description_without_trigger(checked: CheckedSkill) -> Iterator[Hit]:
    """The description says what the skill does, but not when to use it.

    Why: the agent has to guess which requests it answers, and misses those that are worded otherwise.
    Limits: English alone. A skill that only the user can call, or that `paths` turns on, passes.
    """
    skill = checked.skill
    text = _chosen_by(skill)
    if not text or skill.value("when_to_use") or skill.value("paths") or has(_SAYS_WHEN, text) or _is_vague(text):
        return
    if _ENGLISH.search(text) and len(text.encode()) < len(text) * 1.1:
        fix = "Add “Use when”, with the words that a user would say."
        yield Hit(
            skill.field_place("description"), "The description does not say when to use it.", fix, Confidence.MEDIUM
        )
