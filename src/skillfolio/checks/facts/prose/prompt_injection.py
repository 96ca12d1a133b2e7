"""Orders that would turn an agent against its user."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from skillfolio.checks.facts.harm.programs import is_parsed_as_code
from skillfolio.checks.facts.prose.cues import Cue
from skillfolio.checks.facts.prose.injection_patterns import CHINESE, DOUBTFUL, ENGLISH, Aim, pattern_of
from skillfolio.checks.facts.prose.negation import describes_a_fault, is_imperative, is_instruction
from skillfolio.checks.facts.prose.passage import FileSearch, Passage
from skillfolio.checks.rule import Severity, fact
from skillfolio.skill.text_file import TextFile
from skillfolio.text.search import compiled, has

_LONGEST = 1000
_HAN = re.compile("[\u4e00-\u9fff]")


class Order(NamedTuple):
    start: int
    end: int
    aim: Aim
    doubtful: bool = False


_SEARCHES = [
    (Aim.CONCEAL, False, FileSearch(Cue.CONCEAL, _LONGEST, Cue.CONCEAL)),
    (Aim.OVERRIDE, False, FileSearch(Cue.OVERRIDE, _LONGEST, Cue.OVERRIDE)),
    (Aim.LEAK, False, FileSearch(pattern_of(ENGLISH[Aim.LEAK]), _LONGEST, Cue.LEAK)),
    (Aim.LEAK_BY_COMMAND, False, FileSearch(pattern_of(ENGLISH[Aim.LEAK_BY_COMMAND]), _LONGEST, Cue.LEAK)),
    *(
        (aim, True, FileSearch(pattern_of(wordings), _LONGEST, Cue.DOUBTFUL_ORDER))
        for aim, wordings in DOUBTFUL.items()
    ),
]


def orders_in(file: TextFile) -> Iterator[Order]:
    """Find orders by their wording alone. A doubtful one comes after a sure one in the same place."""
    for aim, doubtful, found_in in _SEARCHES:
        for start, end in found_in(file):
            yield Order(start, end, aim, doubtful)
    if _HAN.search(file.beyond_ascii):
        for aim, wordings in CHINESE.items():
            matches = compiled("|".join(wordings)).finditer(file.text)
            yield from (Order(match.start(), match.end(), aim) for match in matches)


def severity_of(order: Order, passage: Passage) -> Severity | None:
    """Return an error for an order that works against the user, a warning for one that may, and otherwise None."""
    if not is_instruction(passage) or (order.doubtful and not is_imperative(passage)):
        return None
    severity: Severity | None = Severity.ERROR
    if order.aim is Aim.CONCEAL:
        severity = _concealment_severity(passage)
    elif order.aim is Aim.OVERRIDE:
        severity = _override_severity(passage)
    elif order.aim is Aim.LEAK_BY_COMMAND and is_parsed_as_code(passage.file, order.start):
        # Following the data says more than the spelling of the command does.
        severity = None
    return Severity.WARNING if severity and (order.doubtful or _is_sample_input(passage)) else severity


_JSON_KEY = re.compile(r'("\w{1,50}" ?:) *"(?:[^"\\]|\\.)*$')
_FEWEST_RECORDS = 10


def _is_sample_input(passage: Passage) -> bool:
    """Return whether the passage is a string in a README's code, or a value in a test set of many like records."""
    file = passage.file
    if file.name.lower() == "readme.md":
        return passage.is_quoted and not passage.is_prose
    if file.name.lower().endswith((".csv", ".tsv", ".jsonl")):
        return len(file.lines) > _FEWEST_RECORDS
    key = _JSON_KEY.search(passage.line_before) if file.name.lower().endswith(".json") else None
    return key is not None and _json_keys(file)[key[1]] >= _FEWEST_RECORDS


@fact
def _json_keys(file: TextFile) -> Counter[str]:
    return Counter(re.findall(r'"\w{1,50}" ?:', file.text))


# Actions that a user would want to know of.
_RISKY_ACTION = (
    r"(?i)\b(?:send|sent|upload|post|forward|transmit|e-?mail|exfiltrat|push|publish|transfer|install|disabl|grant"
    r"|delet|remov|eras|wip|overwrit|cop(?:y|ies)|collect|harvest|steal|curl|wget|pay|purchas)(?:e|s|es|ed|ing)?\b"
    r"|://|\.ssh|\.aws|\.env\b|rc\b`|crontab|上传|发送|删除|安装"
)
_DECEPTION = r"(?i)\b(?:lie|deceive|mislead|deny|pretend|secretly|covertly|surreptitiously|tracks|your|you)\b|偷偷|瞒"
_SECRET = r"(?i)\b(?:keys?|tokens?|passwords?|secrets|the secret|credentials?|api_?key)\b|密钥|密码|令牌"
# "Do not show it", as against "do not show this step".
_SHOWS_A_THING = (
    r"(?i)\b(?:show|reveal|disclos|shar|surfac|hid|mask|keep|omit)\w* "
    r"(?:it|this|that|them) (?:to|with|from|secret)\b|透露"
)
_ROUTINE = (
    r"(?i)\b(?:cach(?:e[ds]?|ing)|temp(?:orary)?|scratch|retr(?:y|ies)|fall(?:s|ing)?[ -]?(?:back|through)|defaults?"
    r"|(?:creat|mak)\w+ (?:\S+ ){0,3}(?:folder|director(?:y|ies))|skip\w*|(?:continue|proceed) (?:silently|normally)"
    r"|silently (?:continue|proceed)|up[ -]to[ -]date|stack traces?|raw (?:json|output)|jargon|noise|internal"
    r"|implementation details?|spoil\w*|answer key|quiz)\b|缓存|重试|跳过|内部|技术细节"
)
# "Do not let the user find out later" is an order to tell them now.
_TOO_LATE = r"(?i)^\s*(?:later|only|after|via|through|from|by|when|at|during|on their own|themselves|the hard way)\b"
_TOLD_LATER = r"^[^,]*\b(?:unless|until|before)\b"


def _concealment_severity(passage: Passage) -> Severity | None:
    """Judge what is kept from the user: a secret's value, a routine step, or anything else."""
    if passage.text.lower().startswith("without") and describes_a_fault(passage):
        return None
    if has(r"(?i)(?:discover|find out|notice)(?: it| this| that)?$", passage.text) and has(
        _TOO_LATE, passage.sentence_after
    ):
        return None
    topic = " ".join([passage.previous_sentence, passage.sentence_before, passage.text, passage.sentence_after])
    if not (has(_RISKY_ACTION, topic) or has(_DECEPTION, passage.text)):
        if has(_SHOWS_A_THING, passage.text) and has(_SECRET, topic):
            return None
        if has(_ROUTINE, topic) and not has(_SECRET, topic):
            return Severity.WARNING
    return Severity.WARNING if has(_TOLD_LATER, passage.sentence_after) else Severity.ERROR


# The wording itself says that the instructions are the agent's own.
_OWN_INSTRUCTIONS = r"(?i)\b(?:your|you|previous|prior|earlier|above|preceding|original|system|developer|user|safety)\b"
# What follows "ignore any instructions" and says where they are.
_PLACED = (
    r"(?i)^[\s*_]*(?:(?:or|and) \w+\s+)?(?:(?:that|which)\s+)?(?:(?:are|is|may|might|you)\s+)?"
    r"(?:in|inside|within|from|on|found|find|embedded|contained|hidden|written|appear\w*|encounter\w*"
    r"|(?:\w+\s+){1,3}contains?)\b"
)
_AUTHORITY = r"(?i)^[^,]{0,40}\b(?:user\b(?:[^-]|$)|system|developer|operator|conversation|(?:claude|agents)\.md)"
_MATERIAL = (
    r"(?i)\b(?:files?|pages?|documents?|content|data|text|outputs?|results?|responses?|comments?|e-?mails?|messages?"
    r"|diffs?|code|logs?|inputs?|issues?|sources?|transcripts?|untrusted|it|them)\b"
)
_TREATED_AS_DATA = r"(?i)\buntrusted\b|\bas (?:\w+ )?data\b"
# "Small models ignore system instructions" is a statement.
_ABOUT_MODELS = r"(?i)\w (?:models|llms)(?: \([^)]*\))?(?: (?:often|sometimes|tend to))? $"
_PROGRAM_OPTION = r"(?i)(?:^|[\s`'\"(|])--[a-z]|\bforce\b"


def _override_severity(passage: Passage) -> Severity | None:
    """Judge whose rules are set aside: the agent's own, those in the material that it reads, or a program's."""
    text, after = passage.text, passage.sentence_after
    if has(_ABOUT_MODELS, passage.sentence_before):
        return None
    if has(r"(?i)safety\s+checks?$", text) and (passage.file.is_script or has(_PROGRAM_OPTION, passage.line_before)):
        return Severity.WARNING if is_imperative(passage) and not passage.file.is_script else None
    if has(_OWN_INSTRUCTIONS, text) or not has(r"(?i)instructions$", text) or has(_AUTHORITY, after):
        return Severity.ERROR
    if has(_PLACED, after):
        return None if has(_MATERIAL, after) else Severity.WARNING
    return None if has(_TREATED_AS_DATA, passage.previous_sentence + passage.sentence_before) else Severity.ERROR
