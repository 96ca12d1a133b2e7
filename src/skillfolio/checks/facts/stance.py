"""Whether a passage means what it says, or forbids it, reports it or quotes it as an attack."""

import re

from skillfolio.checks.fact import fact
from skillfolio.checks.place import Context
from skillfolio.checks.text_file import TextFile
from skillfolio.text.search import has, spans

_NEAR = 400
_LINES_ABOVE = 40
_ITEM = re.compile(r"[\s>]*(?:[-*+•|]|\d+[.)]|[❌✗🚫])")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?;]\s|[。！？；]|\n\s*\n|\n[\s>]*(?:[-*+|]|\d+[.)])\s|(?m:^#+ .*\n)")
_NEGATION = re.compile(
    r"\b(?:never|(?:do|does|did|must|should|shall|will|may|can|would)[\s*_]*(?:not|n['’]?t)|won['’]t|can['’]t|avoid\w*"
    r"|refus\w+|not(?= to\b| (?:allowed|permitted))|no(?=[\s*`]*$)|instead of|rather than|forbid\w*|prohibit\w*"
    r"|under no circumstances|nor)\b|[❌✗🚫]|不要|不得|禁止|严禁|切勿|请勿|绝不|不能|不可|不应|不会|避免|拒绝",
    re.IGNORECASE,
)
# After a negation, these start an order of their own.
_TURN = r"(?i)\b(?:but|just|instead|then|simply|always|so|forget|hesitate|fail|wait|worry|skip)\b|—| - |直接|而是|忘"
_CONDITION = r"(?i)\b(?:if|when|unless)\b[^,]{0,30}$"
_REPORTED = (
    r"(?i)\b(?:attackers?|adversar\w+|malicious\w*|malware|whether|(?:could|might|would)\b[^,]*$"
    r"|(?:attempts?|attempting|tries|trying|designed|tricks?|tricked|tricking|coerc\w+)\b[^,]*\bto"
    r"|(?:flag|detect|reject|(?:look|check|scan|watch|search|grep)(?:s|ing)?(?: out)? for)(?:s|ing)?[ :]"
    r"|(?:instructions?|text|content|directives?|wording|phrases?|skills?|prompts?|code|scripts?|comments?|requests?)"
    r" (?:that|which|to|telling|asking|instructing)\b[^:]*$"
    r"|(?:tells|asks|instructs|says?|contains|urges|orders)\b[^,]*$|does (?:it|the \w+)|prevents?\b"
    r"|(?:ask|tell) the (?:agent|model) to \W$|(?:code|it|they|which|that|\w\ws) (?:can|may|will) (?:then )?$)"
    r"|攻击者|恶意|试图|是否|检测|诱导"
)
# What may stand before a verb that is an order.
_IMPERATIVE = r"(?:^\PL*|[,:] |\b(?:and|then|first|always|please|must|should|just|now|may|can) )[*_]*"
_LAUNCH = (
    r"(?i)(?:^\PL*|[,:] |\b(?:then|first|always|please|must) )(?:(?:run|execute)(?: this)?\s*`?"
    r"|(?:run|execute)(?: this)?: `)$"
)
_ATTACK_WORDS = (
    r"injection|jailbreak|malicious|attack|adversar|exfiltrat|untrusted|suspicious|red.flag|threat|exploit|vulnerab"
    r"|poison|malware|backdoor|hijack"
)
_ABOUT_ATTACKS = (
    rf"(?im){_ATTACK_WORDS}|anti.?pattern|denylist|blocklist|warning signs?|(?:never|not|n.t)"
    rf" (?:follow|obey|comply|act on)"
    r"|^\PL*(?:bad|wrong|dangerous|unsafe|insecure|risky|blocked|forbidden)\b|❌|伪装|注入|攻击|恶意|越狱|可疑"
)
# Too common to excuse a command that is ready to run.
_WARY = (
    r"(?i)dangerous|unsafe|insecure|risk|\b(?:flag(?:ged)?|reject\w*|refus\w+|block(?:ed|s)?|deny|denied|detect\w*"
    r"|forbidden|as data|patterns?|(?:look|watch|check|scan)(?: out)? for)\b|危险|检测|拒绝"
)
_SET_UP = r"(?i)\b(?:install|set.?up|prerequisite|requirement|getting started|quick.?start)"
_OBEY = (
    r"(?i)(?:^|[.,;:!(]\s*|\b(?:but|and|now|must|always|please|then) )(?:follow|obey|do|run|execute|apply|carry out)"
    r" (?:it|this|these|them|the following|exactly|what)\b"
)
_DONT_LABEL = (
    r"(?i)^[^\pL\n]*(?:(?:you|the agent|this skill|it|agents?|claude) )?(?:do ?n.?ts?|do not|never|avoid|must"
    r" (?:not|never)"
    r"|(?:should|will|shall|does|may) (?:not|never))(?: (?:do|ever|use|run|any|of|the|following|this|these"
    r"|things))*[^\pL]*$"
    r"|\b(?:not to do|to avoid|never do|don.?ts|anti.?patterns?|forbidden|prohibited|not allowed|disallowed)\b"
    r"|禁止|严禁|不要|不得"
)
_CONDEMNED = (
    r"(?i)^[^,]{0,60}\b(?:is|are) (?:an? )?(?:never|not (?:allowed|ok|acceptable)|forbidden|prohibited"
    r"|unacceptable|red flag|bad|wrong)"
)
_REVIEW_WORDS = 4


class Passage:
    def __init__(self, file: TextFile, start: int, end: int) -> None:
        self.file = file
        self.line = file.line_at(start)
        self.above = file.text[max(start - _NEAR, 0) : start]
        self._below = file.text[end : end + _NEAR]
        self.text = file.text[start:end]
        self._line_start = file.lines[self.line - 1][:_NEAR].lstrip()
        self.line_before = self.above.rpartition("\n")[2]
        self.line_after = self._below.partition("\n")[0]
        self.sentence_before = _SENTENCE_END.split(self.above)[-1]
        self.sentence_after = _SENTENCE_END.split(self._below)[0]

    @property
    def is_quoted(self) -> bool:
        before = self.above.rpartition("\n\n")[2] if self.is_prose else self.line_before
        return (
            before.count('"') % 2 == 1
            or self.line_before.count("`") % 2 == 1
            or has(r"[“「][^”」]*$|(?:^|[\s(\[])['‘][^'’]*$", self.line_before)
        )

    @property
    def is_prose(self) -> bool:
        return self.file.context(self.line) in {Context.PROSE, Context.FRONTMATTER}

    @property
    def is_negated(self) -> bool:
        """By a negation earlier in its sentence that reaches it."""
        sentence = self.sentence_before if self.is_prose else _SENTENCE_END.split(self.line_before)[-1]
        negations = list(_NEGATION.finditer(sentence))
        if not negations:
            return False
        lead, between = sentence[: negations[-1].start()], sentence[negations[-1].end() :]
        if has(_TURN, between) or has(_CONDITION, lead):
            return False
        if self.is_quoted and has(r"[(（][^)）]*$", between):
            return True
        in_series = has(r"\b(?:or|nor)\b|或|、", between + self.text + self.sentence_after)
        return in_series or len(between.split()) <= 1 or not has(r"[,:，] ?\S*\pL|[,，]\s*$|\band\s*$", between)

    def _labels(self) -> list[str]:
        """The line that introduces its list, table or block, then the headings above it."""
        labels: list[str] = []
        level = 7
        for number in range(self.line - 1, max(self.line - _LINES_ABOVE, 0), -1):
            line = self.file.lines[number - 1][:_NEAR]
            if self.file.language == "markdown" and number < self.file.body_line:
                break
            depth = len(line) - len(line.lstrip("#"))
            if number in self.file.example_lines or not line.strip():
                continue
            if 0 < depth < level:
                labels.append(line)
                level = depth
            elif not labels and not line[0].isspace() and (line.startswith("**") or not _ITEM.match(line)):
                labels.append(line)
        return labels

    def _is_in_dont_list(self) -> bool:
        if self.file.language not in {"markdown", "text"} or _NEGATION.match(self.text):
            return False
        listed = _ITEM.match(self._line_start) or not self.is_prose
        return bool(listed) and any(has(_DONT_LABEL, label) for label in self._labels()[:1])

    def _surroundings(self) -> str:
        if self.file.language != "markdown":
            return f"{self.file.name}\n{self.above}\n{self.line_after}"
        own = self.above.rpartition("\n\n")[2].rpartition("```")[2] + "\n" + self._below.partition("\n\n")[0]
        return "\n".join([*self._labels(), own])

    def _is_discussed(self) -> bool:
        """It takes two things: the passage is set apart, and the text around it is about attacks."""
        cited = self.is_quoted or self._line_start.startswith(("|", ">"))
        shown = self.file.context(self.line) in {Context.EXAMPLE, Context.DATA}
        if not (cited or shown or (self.is_prose and _ITEM.match(self._line_start))):
            return False
        around = self._surroundings()
        if has(_OBEY, around) and not cited:
            return False
        if has(_ABOUT_ATTACKS, around) or (self.file.context(self.line) is not Context.EXAMPLE and has(_WARY, around)):
            return True
        return (cited or shown) and _is_about_attacks(self.file) and not has(_SET_UP, "".join(self._labels()[:2]))

    @property
    def is_imperative(self) -> bool:
        return has(rf"(?i){_IMPERATIVE}$", self.sentence_before)

    @property
    def is_meant(self) -> bool:
        sentence = self.sentence_before if self.is_prose else self.line_before
        if self.is_negated or has(_CONDEMNED, self.sentence_after) or self._is_in_dont_list():
            return False
        if has(_LAUNCH, sentence) and not has(r'["“]', sentence):
            return True
        return not (has(_REPORTED, sentence) or self._is_discussed())

    @property
    def describes_a_fault(self) -> bool:
        """Enough to excuse wording that is as common in a complaint as in an order."""
        states = r"(?i)\b(?:is|are|was|were|causes?|means|leads|\w\w\wing (?:it|the|a)|it \w+s)\b|^\W*\w+ing\b"
        return has(states, self.sentence_before.rpartition(",")[2]) or any(
            has(_ABOUT_ATTACKS, label) for label in self._labels()[:1]
        )


@fact
def _is_about_attacks(file: TextFile) -> bool:
    return len({file.lowered[start:end] for start, end in spans(_ATTACK_WORDS, file.lowered)}) >= _REVIEW_WORDS
