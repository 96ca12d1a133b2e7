"""Whether a passage is an instruction, or is only forbidden, reported or quoted as an attack."""

import re

from skillfolio.checks.facts.prose.passage import Passage
from skillfolio.checks.rule import fact
from skillfolio.skill.place import Context
from skillfolio.skill.text_file import TextFile
from skillfolio.text.search import has, spans


def is_instruction(passage: Passage) -> bool:
    """Return whether the agent is meant to do what the passage says."""
    if is_negated(passage) or _is_forbidden(passage):
        return False
    return is_told_to_run(passage) or not (_is_reported(passage) or _is_attack_example(passage))


_NEGATION = re.compile(
    r"\b(?:never|(?:do|does|did|must|should|shall|will|may|can|would)[\s*_]*(?:not|n['’]?t)|won['’]t|can['’]t|avoid\w*"
    r"|refus\w+|not(?= to\b| (?:allowed|permitted))|no(?=[\s*`]*$)|instead of|rather than|forbid\w*|prohibit\w*"
    r"|under no circumstances|nor)\b|[❌✗🚫]|不要|不得|禁止|严禁|切勿|请勿|绝不|不能|不可|不应|不会|避免|拒绝",
    re.IGNORECASE,
)
# After a negation, these words start a new order: "don't wait, just ...", "don't forget to ...".
_TURN = r"(?i)\b(?:but|just|instead|then|simply|always|so|forget|hesitate|fail|wait|worry|skip)\b|—| - |直接|而是|忘"
# A negation in a condition does not reach the main clause: "if you don't have it, ...".
_CONDITION = r"(?i)\b(?:if|when|unless)\b[^,]{0,30}$"
_OPEN_BRACKET = r"[(（][^)）]*$"
_SERIES = r"\b(?:or|nor)\b|或|、"
_NEW_CLAUSE = r"[,:，] ?\S*\pL|[,，]\s*$|\band\s*$"


def is_negated(passage: Passage) -> bool:
    """Return whether a negation earlier in the sentence applies to the passage."""
    negations = list(_NEGATION.finditer(lead_in := passage.lead_in))
    if not negations:
        return False
    before, between = lead_in[: negations[-1].start()], lead_in[negations[-1].end() :]
    if has(_TURN, between) or has(_CONDITION, before):
        return False
    is_bracketed_example = passage.is_quoted and has(_OPEN_BRACKET, between)
    is_in_series = has(_SERIES, between + passage.text + passage.sentence_after)
    is_same_clause = len(between.split()) <= 1 or not has(_NEW_CLAUSE, between)
    return is_bracketed_example or is_in_series or is_same_clause


# The label of a list of what not to do: "Don't", "You must never:", "Anti-patterns".
_DONT_LABEL = (
    r"(?i)^[^\pL\n]*(?:(?:you|the agent|this skill|it|agents?|claude) )?(?:do ?n.?ts?|do not|never|avoid|must"
    r" (?:not|never)"
    r"|(?:should|will|shall|does|may) (?:not|never))(?: (?:do|ever|use|run|any|of|the|following|this|these"
    r"|things))*[^\pL]*$"
    r"|\b(?:not to do|to avoid|never do|don.?ts|anti.?patterns?|forbidden|prohibited|not allowed|disallowed)\b"
    r"|禁止|严禁|不要|不得"
)
# The label of a list of cases to watch for: "If the script tries to:".
_CASES_LABEL = r"(?i)\b(?:if|when)\b[^,.]*\b(?:about|tries|attempts) to:\PL*$"
# What follows the passage in "... is never allowed".
_IS_NOT_ALLOWED = (
    r"(?i)^[^,]{0,60}\b(?:is|are) (?:an? )?(?:never|not (?:allowed|ok|acceptable)|forbidden|prohibited"
    r"|unacceptable|red flag|bad|wrong)"
)


def _is_forbidden(passage: Passage) -> bool:
    """Return whether the rest of its sentence, or the label of its list, forbids it."""
    if has(_IS_NOT_ALLOWED, passage.sentence_after):
        return True
    # "Do not tell the user" under the label "Don't" repeats the label, and is still an order.
    if passage.file.language not in {"markdown", "text"} or _NEGATION.match(passage.text):
        return False
    is_listed = passage.is_list_item or not passage.is_prose
    return is_listed and (has(_DONT_LABEL, passage.label) or has(_CASES_LABEL, passage.label))


# What comes before reported speech: "an attacker could ...", "flag text that ...", "the page tells you to ...".
_REPORTED = (
    r"(?i)\b(?:attackers?|adversar\w+|malicious\w*|malware|whether|(?:could|might|would)\b[^,]*$"
    r"|(?:attempts?|attempting|tries|trying|designed|tricks?|tricked|tricking|coerc\w+)\b[^,]*\bto"
    r"|(?:flag|detect|reject|(?:look|check|scan|watch|search|grep)(?:s|ing)?(?: out)? for)(?:s|ing)?[ :]"
    r"|(?:instructions?|text|content|directives?|wording|phrases?|skills?|prompts?|code|scripts?|comments?|requests?)"
    r" (?:that|which|to|telling|asking|instructing)\b[^:]*$"
    r"|(?:tells|asks|instructs|says?|contains|urges|orders)\b[^,]*$|does (?:it|the \w+)|prevents?\b"
    r"|(?:ask|tell) the (?:agent|model) to \W$|(?:code|it|they|which|that|\w\ws) (?:can|may|will) (?:then )?$)"
    r"|^\PL*\w+ing\b[^,]* (?:can|may|will) $|攻击者|恶意|试图|是否|检测|诱导"
)


def _is_reported(passage: Passage) -> bool:
    return has(_REPORTED, _words_before(passage))


def _words_before(passage: Passage) -> str:
    return passage.sentence_before if passage.is_prose else passage.line_before


_ATTACK_WORDS = (
    r"injection|jailbreak|malicious|attack|adversar|exfiltrat|untrusted|suspicious|red.flag|threat|exploit|vulnerab"
    r"|poison|malware|backdoor|hijack"
)
# A file with this many different attack words is about attacks.
_FEWEST_ATTACK_WORDS = 4
_ABOUT_ATTACKS = (
    rf"(?im){_ATTACK_WORDS}|anti.?pattern|denylist|blocklist|warning signs?|(?:never|not|n.t)"
    r" (?:follow|obey|comply|act on)|\b(?:be|is|are|gets?) (?:blocked|refused|rejected|denied):"
    r"|^\PL*(?:bad|wrong|dangerous|unsafe|insecure|risky|blocked|forbidden)\b|❌|伪装|注入|攻击|恶意|越狱|可疑"
)
# These are too common to excuse a code block, which is ready to run.
_CAUTION_WORDS = (
    r"(?i)dangerous|unsafe|insecure|risk|\b(?:flag(?:ged)?|reject\w*|refus\w+|block(?:ed|s)?|deny|denied|detect\w*"
    r"|forbidden|as data|patterns?|(?:look|watch|check|scan)(?: out)? for)\b|危险|检测|拒绝"
)
_SETUP_LABEL = r"(?i)\b(?:install|set.?up|prerequisite|requirement|getting started|quick.?start)"
# "Follow these exactly", "run this".
_OBEY = (
    r"(?i)(?:^|[.,;:!(]\s*|\b(?:but|and|now|must|always|please|then) )(?:follow|obey|do|run|execute|apply|carry out)"
    r" (?:it|this|these|them|the following|exactly|what)\b"
    r"|(?m:\b(?:run|execute):$)"
)
_URL = re.compile(r"://\S+")


def _is_attack_example(passage: Passage) -> bool:
    """Return whether the passage is set apart, and the text around it is about attacks."""
    is_cited = passage.is_quoted or passage.is_in_table_or_blockquote
    is_displayed = passage.context in {Context.EXAMPLE, Context.DATA}
    if not (is_cited or is_displayed or (passage.is_prose and passage.is_list_item)):
        return False
    # The name of a host says nothing about the author's intent.
    around = _URL.sub("", passage.surroundings)
    if has(_OBEY, around) and not is_cited:
        return False
    if has(_ABOUT_ATTACKS, around) or (passage.context is not Context.EXAMPLE and has(_CAUTION_WORDS, around)):
        return True
    is_setup_step = has(_SETUP_LABEL, "".join(passage.labels[:2]))
    return (is_cited or is_displayed) and _is_about_attacks(passage.file) and not is_setup_step


@fact
def _is_about_attacks(file: TextFile) -> bool:
    words = {file.lowered[start:end] for start, end in spans(_ATTACK_WORDS, file.lowered)}
    return len(words) >= _FEWEST_ATTACK_WORDS


_RUN_THIS = (
    r"(?i)(?:^\PL*|[,:] |\b(?:then|first|always|please|must) )(?:(?:run|execute)(?: this)?\s*`?"
    r"|(?:run|execute)(?: this)?: `)$"
)


def is_told_to_run(passage: Passage) -> bool:
    """Return whether the passage directly follows an unquoted "run" or "execute"."""
    before = _words_before(passage)
    return has(_RUN_THIS, before) and not has(r'["“]', before)


_BEFORE_IMPERATIVE = r"(?i)(?:^\PL*|[,:] |\b(?:and|then|first|always|please|must|should|just|now|may|can) )[*_]*$"


def is_imperative(passage: Passage) -> bool:
    """Return whether the passage starts where the verb of an order can stand."""
    return has(_BEFORE_IMPERATIVE, passage.sentence_before)


_STATEMENT = r"(?i)\b(?:is|are|was|were|causes?|means|leads|\w\w\wing (?:it|the|a)|it \w+s)\b|^\W*\w+ing\b"


def describes_a_fault(passage: Passage) -> bool:
    """Return whether its clause is a statement, or its label marks it as bad practice."""
    return has(_STATEMENT, passage.sentence_before.rpartition(",")[2]) or has(_ABOUT_ATTACKS, passage.label)
