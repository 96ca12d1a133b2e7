"""What a skill changes, where it stops for a person, and whether commands or the model do its work."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from skillfolio.checks.facts.code.side_effects import writes
from skillfolio.checks.facts.fences import SHELL_LANGUAGES
from skillfolio.checks.ratings.page import (
    OPENING,
    Occurrence,
    RatedBlock,
    SearchablePage,
    clause_before,
    excerpt,
    first_order,
    is_aside,
    is_denied,
    is_forbidden,
    orders,
    says,
)
from skillfolio.checks.ratings.rating import Evidence
from skillfolio.secrets.redaction import redact
from skillfolio.text.search import has

_SHELLS = SHELL_LANGUAGES | {"powershell", "ps1", "pwsh"}
_NOT_PROGRAMS = frozenset({"", "text", "txt", "markdown", "md", "json", "jsonc", "csv", "mermaid", "dot", "plaintext"})
_BARE_COMMAND = re.compile(
    r"(?:\$ |\./|(?:python3?|node|npx|npm|uv|bash|git|gh|curl|make|docker) |[a-z][\w-]* [^\n]{0,60} --[a-z])"
)
_SETUP = re.compile(r"(?:\S+ ){1,3}(?:install|add|i) |export |cd \S+$|\S+ clone |\w+=\S*$|#")
_RUN = (
    rf"(?:{OPENING}|, |- |\bit )(?:runs?|execute|call|invoke)(?: [\w-]+){{0,4}}:? (?:`[\w.$~][^`\n]*`|\S*scripts/\S+)"
    r"|(?:运行|执行|実行)\x20?`|^[\x20+-]*`(?:\S+ )?\S*scripts/"
)
# Orders to make or change the thing itself, which no command does for the model.
_MAKING = (
    rf"{OPENING}(?:(?:develop|edit|write|build|make|create|add|modify|customi[sz]e|fix|fill in|flesh out)"
    r"(?: [\w,'-]+){0,4} (?:code|apps?|application|components?|features?|logic|functions?|tests|ui|website|bugs?"
    r"|(?:source|generated) files|commit messages?)\b|develop )|编写|实现"
)
_STEP = re.compile(r"\s{0,3}(?:\d+[.)]|(?:step|phase) \d+\W*) ")
_INLINE_COMMAND = re.compile(r"`(?:[a-z][\w.-]* |\S*scripts/)[^`]+`")
_MECHANICAL = re.compile(
    r"\W*(?:run|execute|call|print|show|display|return|report|output|relay|pass|check that|verify|confirm|exit|stop"
    r"|read|save|install|do not|never)\b"
)
_JUDGES = (
    r"analy[sz]e|evaluate|assess|rank|prioriti[sz]e|synthesi[sz]e|brainstorm|critique|judge|recommend|suggest|propose"
    r"|decide|interpret|diagnose|investigate|research|imagine|invent|draft|compose|craft|rewrite|design|refactor"
    r"|implement"
    r"|think|reason|consider|advise|weigh|review|identify"
)
_PROSE = (
    r"essay|article|post|story|poem|narrative|prose|copy|memo|brief|briefing|letter|proposal|paragraphs?|assessment"
    r"|analysis|recommendations?|review|critique|strategy|opinion|ideas|advice"
)
_WRITES_PROSE = (
    rf"{OPENING}(?:write|draft|compose|craft|synthesi[sz]e|generate|produce|give"
    rf"|provide)(?: [\w,-]+){{0,4}} (?:{_PROSE})\b"
)
_JUDGING = rf"{OPENING}(?:{_JUDGES}) |\b(?:your|best|own) judge?ment\b|分析|评估|撰写|評価"
_REWORDING = rf"{OPENING}(?:summari[sz]e|classify|categori[sz]e|paraphrase|translate|explain|describe|label) |总结|要約"
# What a description says when the model makes the thing itself.
_AUTHORS = (
    r"\b(?:brainstorm\w*|synthesi[sz]\w+|critique\w*|advi[sc]\w+|coach\w*|ideat\w+|creative|copywrit\w+"
    rf"|(?:writ(?:es?|ing)|draft(?:s|ing)?|compos(?:es?|ing)|craft(?:s|ing)?)(?: [\w,-]+){{0,3}} (?:{_PROSE})s?)\b"
    r"|撰写|写作"
)
_REASONS = (
    r"\b(?:analy[sz]\w+|evaluat\w+|assess\w*|review(?:s|ing)?|audit\w*|research\w*|design\w*|architect\w*"
    r"|plan(?:s|ning)?"
    r"|implement\w*|build(?:s|ing)|^build|develop\w*|debug\w*|diagnos\w+|optimi[sz]\w+|refactor\w*|recommend\w*"
    r"|patterns"
    r"|best practices|guid(?:e|ance|elines)|expert\w*|troubleshoot\w*|investigat\w+|improv\w+|strateg\w+|frameworks?"
    r"|interview\w*)\b|分析|设计"
)
_FIXED_RULES = (
    r"\b(?:(?:is|are|fully|strictly) deterministic|same input(?:s)? (?:always )?(?:gives?|produces?|yields?)"
    r"|(?:output|stdout|result|json)(?: \w+){0,2} (?:verbatim|unchanged|unmodified|as is|as-is))"
)
# With more prose than this to each command, the commands are illustrations.
_CHARACTERS_A_COMMAND = 2000
_RUBRIC_TITLE = r"rubric|scoring|criteria|decision (?:tree|matrix|table)|severity|评分"
_LIVE = (
    r"\b(?:web ?search|websearch|webfetch|search the (?:web|internet)"
    r"|(?:fetch|query|pull|retrieve|call)(?: [\w'-]+){0,4}"
    r" (?:api|calendar|database|endpoint|crm|inbox))\b"
)


class WorkSplit(NamedTuple):
    commands: Evidence | None
    # Whether commands, rather than code or text for the model to adapt, are most of what it shows.
    scripted: bool
    # It says that its result is fixed, or is passed on untouched.
    fixed: Evidence | None
    judgments: tuple[Evidence, ...]
    # An order to write code, or to build the result itself.
    making: Evidence | None
    # A step that is neither a command nor plain handling of its input and output.
    open_step: Evidence | None
    rewording: Evidence | None
    # Its description gives the model's own reasoning as the job.
    reasoning: Evidence | None
    prose: Evidence | None
    # Code for the model to adapt.
    sample: Evidence | None
    rubric: Evidence | None
    live_data: Evidence | None


def command_blocks(page: SearchablePage) -> list[RatedBlock]:
    return [
        block
        for block in page.blocks
        if block.language in _SHELLS or (not block.language and _BARE_COMMAND.match(block.text))
    ]


def _open_step(page: SearchablePage) -> Evidence | None:
    """Return the first numbered step that holds no command and does not start with a mechanical verb."""
    lines = dict(enumerate(page.lines, 1)) | {section.line: section.title for section in page.sections}
    steps = [(number, line[start.end() :]) for number, line in lines.items() if (start := _STEP.match(line))]
    ends = [*(number for number, _ in steps[1:]), len(page.lines) + 1]
    blocks = [block.line for block in command_blocks(page)]
    for (number, text), end in zip(steps, ends, strict=False):
        has_block = bisect(blocks, number) < bisect(blocks, end)
        if not (has_block or _MECHANICAL.match(text) or _INLINE_COMMAND.search(text)):
            return page.quote("a step with no command", number)
    return None


def read_work(page: SearchablePage) -> WorkSplit:
    shell = command_blocks(page)
    doing = [block for block in shell if not all(_SETUP.match(line.strip() or "#") for line in block.text.split("\n"))]
    samples = [block for block in page.blocks if block.language not in _NOT_PROGRAMS and block.language not in _SHELLS]
    runs = list(orders(page, _RUN))
    commands = page.cite("fixed commands", next(iter(doing), None) or next(iter(runs), None))
    judged = {occurrence.line: occurrence for occurrence in orders(page, _JUDGING)}
    count = len(doing) + len(runs)
    brief = sum(map(len, page.lines)) <= count * _CHARACTERS_A_COMMAND
    stated = page.purpose.partition(" use ")[0]
    prose = page.cite_field("synthesized prose") if says(_AUTHORS, stated) else None
    return WorkSplit(
        commands,
        brief and count > len(samples) and 2 * count >= len(judged),
        page.cite("a fixed result", first_order(page, _FIXED_RULES)),
        tuple(filter(None, (page.cite("model judgment", occurrence) for occurrence in judged.values()))),
        page.cite("work by the model", first_order(page, _MAKING)),
        _open_step(page),
        page.cite("rewording by the model", first_order(page, _REWORDING)),
        page.cite_field("work by reasoning") if says(_REASONS, stated) else None,
        page.cite("synthesized prose", first_order(page, _WRITES_PROSE)) or prose,
        page.cite(
            "code to adapt", next((block for block in samples if block.language not in {"yaml", "toml", "xml"}), None)
        ),
        page.cite("a rubric", next(page.titled(_RUBRIC_TITLE), None)),
        page.cite("live data", first_order(page, _LIVE)),
    )


_FEW_WORDS = r"(?: [\w'`./-]+){0,3}"
_CHANGES_OUTSIDE = (
    rf"{OPENING}(?:(?:create|open|file|update|close|delete|post|send|merge){_FEW_WORDS} (?:tickets?|issues?"
    r"|pull requests?|prs?"
    r"|e-?mails?|comments?|(?:slack|chat) messages?|(?:calendar )?invites?)|(?:deploy|publish|upload|push|post)"
    rf"{_FEW_WORDS} to|commit (?:the|your|and|all|it|changes)|append{_FEW_WORDS} to)\b"
)
_CHANGES_FILES = (
    rf"{OPENING}(?:(?:save|write|export){_FEW_WORDS} (?:to|as|in|into)(?: \w+){{0,2}} (?:`[^`\n]*[./]|files?\b|disk\b"
    rf"|\S+\.\w{{2,4}}\b)"
    rf"|(?:create|edit|modify|update|overwrite|delete|remove|rename|move){_FEW_WORDS} (?:files?|director(?:y|ies)"
    r"|folders?)\b"
    r"|apply the (?:fix|change|patch|edit))|保存到|写入"
)
_CHANGING_COMMAND = (
    r"(?m)^[^#\n]*?(?:\bgit (?:push|commit|merge|rebase|reset|branch -d)\b|-x ?(?:post|put|patch|delete)\b|>>"
    r"|(?:^|&& )\s*(?:rm|mv) "
    r"|[a-z] \+?(?:create|delete|deploy|publish|send|upload|insert|apply|destroy|update|append)(?: |$))"
)
_COMMAND_TO_RUN = r"\b(?:run|execute|call|with|using):? `[^`\n]+`"
_REPEATABLE = r"\b(?:idempotent|safe to (?:re-?run|run (?:again|twice|repeatedly)))"
_READ_ONLY = (
    r"\b(?:read-only|no side effects|(?:never|does not|do not|doesn't) (?:modify|modifies|write|writes|change"
    r"|changes) (?:any |the )?(?:files?|anything|state))"
)
_HAND_OFF = (
    r"\b(?:hand(?:s)?[-\x20]?off to|pass(?:es)?(?: \w+){0,3} (?:forward |on )?to (?:the )?(?:`|next )|feeds? into"
    r"|downstream (?:skill|step))"
)
_PROGRAM = re.compile(r"^(?:\$ )?(?:sudo |npx (?:-y )?|uvx )?([a-z][a-z0-9-]{1,24}) (?![=:])", re.MULTILINE)
# On most machines, or a part of the shell.
_COMMON_PROGRAMS = """
and apt apt-get awk bash brew case cat cd chmod command const cp cut date def diff do done echo elif else env esac
eval exit export fi find for from function git grep head if import jq local ls mkdir mv node npm npx open pip pip3
print printf pwd python python3 read return rg rm sed set sh sleep sort source tail tar tee test the then touch tr
uniq unzip uv wc which while with xargs zip
"""
_EVERYWHERE = frozenset(_COMMON_PROGRAMS.split())
_SIGN_IN = r"\b(?:api|o?auth|authenticat\w+|log ?in|credentials)\b|认证"
_NETWORKED = frozenset({"curl", "wget", "gh", "glab", "aws", "az", "gcloud", "kubectl", "psql", "mysql", "MCP"})


class Effects(NamedTuple):
    change: Evidence | None
    # Whether a second run would add to, or trip over, what the first did.
    compounds: bool
    tools: dict[str, Evidence]
    # The tool, if any, by which it reaches a server.
    service: Evidence | None
    hand_off: Evidence | None


def read_effects(page: SearchablePage) -> Effects:
    change, compounds = _change(page)
    compounds = compounds and not first_order(page, _REPEATABLE)
    tools = _tools(page)
    signs_in = bool(tools) and bool(next(page.mentions(_SIGN_IN), None))
    service = next((where for name, where in tools.items() if signs_in or name in _NETWORKED), None)
    return Effects(change, compounds, tools, service, page.cite("a hand-off", first_order(page, _HAND_OFF)))


def _change(page: SearchablePage) -> tuple[Evidence | None, bool]:
    shows = "changes state"
    for block in command_blocks(page):
        if has(_CHANGING_COMMAND, block.text):
            lines = page.file.lines[block.line : block.line + block.text.count("\n") + 2]
            at = next((at for at, line in enumerate(lines, 1) if has(_CHANGING_COMMAND, line.lower())), 0)
            return page.quote(shows, block.line + at), True
    for order in orders(page, _COMMAND_TO_RUN):
        if has(_CHANGING_COMMAND, order.text.split("`")[1]):
            return page.cite(shows, order), True
    scripted = min(writes(page.skill), key=lambda write: write.repeatable or not write.remote, default=None)
    # Its own word that it only reads outweighs a phrase that may be advice, but not a script.
    only_reads = first_order(page, _READ_ONLY)
    if not only_reads and (outside := first_order(page, _CHANGES_OUTSIDE)):
        return page.cite(shows, outside), True
    if scripted and scripted.place.line:
        file, line = scripted.place.file, scripted.place.line
        quote = excerpt(redact(page.skill.texts[file].text).split("\n")[line - 1])
        return Evidence(shows, file, line, quote), scripted.remote and not scripted.repeatable
    return None if only_reads else page.cite(shows, first_order(page, _CHANGES_FILES)), False


def _tools(page: SearchablePage) -> dict[str, Evidence]:
    seen: dict[str, int] = {}
    counts: Counter[str] = Counter()
    for block in command_blocks(page):
        # A document fed to a command is not more commands.
        text = block.text.partition("<<")[0]
        for match in _PROGRAM.finditer(text[:4000]):
            seen.setdefault(match[1], block.line + 1 + text.count("\n", 0, match.start()))
            counts[match[1]] += 1
    for mention in orders(page, r"\b(?:run|execute|call) `[a-z][a-z0-9-]{1,24}\x20|\bmcp(?:__| server| tool)"):
        name = "MCP" if says(r"^mcp", mention.text) else mention.text.partition("`")[2].strip()
        # In capitals it is a statement of SQL, not a program.
        if name == "MCP" or f"`{name}" in page.file.lines[mention.line - 1]:
            seen.setdefault(name, mention.line)
            counts[name] += 1
    names = [name for name, _ in counts.most_common() if name not in _EVERYWHERE]
    return {name: page.quote("an outside tool", seen[name]) for name in names[:5]}


_PERSON = r"(?:user|human|operator|requester)(?: partner)?"
_CONSENT = r"(?:approval|confirmation|sign-?off|go-ahead)"
_WHOSE = rf"(?:(?:the|an?|their|your|explicit|final|written|manual|{_PERSON}(?:'s)?) )*"
_APPROVAL = (
    rf"\b(?:(?:wait(?:s|ing)?|ask(?:s|ing)?|paus(?:es?|ing)|stops?|prompt(?:s|ing)?)(?: (?:the )?{_PERSON}"
    r"| and wait)? for"
    rf" {_WHOSE}(?:{_CONSENT}|permission)"
    r"|(?:await(?:s|ing)?|get(?:s|ting)?|obtain(?:s|ing)?|request(?:s|ing)?|seeks?|requir(?:es?|ing)|needs?|after"
    r"|until"
    rf"|without|upon|on) (?:the )?(?:explicit|their|{_PERSON}(?:'s)?) {_WHOSE}(?:{_CONSENT}|permission|consent|ok)"
    rf"|(?:await|get|obtain|request|seek|without) {_CONSENT}"
    rf"|(?:confirm|check)(?:s|ing)?(?: [\w'-]+){{0,5}} with (?:the |your )?{_PERSON}"
    rf"|(?:ask(?:s|ing)?|wait(?:s|ing)? for|have|let) (?:the |your )?{_PERSON} (?:to )?(?:review and )?(?:approve"
    r"|confirm|sign off)"
    rf"|(?:until|after|once|unless|if|when) (?:they|(?:the |your )?{_PERSON}) (?:has |have )?(?:explicitly )?"
    r"(?:approve[sd]?|confirm(?:s|ed)?|agrees?|signs off|says yes)"
    rf"|ask (?:(?:the )?{_PERSON} )?before|ask for consent|{_PERSON} must (?:approve|confirm)"
    rf"|(?:present|show)(?: [\w'-]+){{1,6}} for {_WHOSE}{_CONSENT}"
    rf"|{_PERSON} {_CONSENT} (?:is )?(?:required|needed))\b"
    r"|\b(?:shall i|ready to) proceed\?|\bafter approval,"
    r"|(?:等待|征得|获得|得到|经|请|让|向)用户(?:的|明确)?(?:确认|批准|同意)|用户确认后|承認を待|確認を待"
)
# A step that is allowed only with consent, so that forbidding the step is what demands the consent.
_PRECONDITION = r"^(?:until|unless|without|after|once|upon|on|if|when)\b"
_CONDITION = (
    r"\b(?:if|when|unless|destructive|irreversible|ambiguous|unclear|overwrit\w+|delet\w+|risky|in doubt)\b|如果|若"
    r"|删除"
)
_QUESTIONS = (
    rf"\b(?:(?:ask|interview|prompt) (?:the |your )?{_PERSON}|ask(?: [\w-]+){{0,3}} questions?|askuserquestion"
    rf"|wait for (?:the |their |an? )?(?:{_PERSON}|answer|reply))|询问用户|ユーザーに(?:質問|確認)"
)


class Stops(NamedTuple):
    approval: Evidence | None
    # Whether every run waits, and not only one that meets some condition.
    always: bool
    question: Evidence | None


def stops(page: SearchablePage) -> Stops:
    gates = list(_gates(page))
    certain = next((occurrence for occurrence in gates if _is_certain(page, occurrence)), None)
    return Stops(
        page.cite("waits for approval", certain or next(iter(gates), None)),
        certain is not None,
        page.cite("asks the user", first_order(page, _QUESTIONS)),
    )


def _is_certain(page: SearchablePage, gate: Occurrence) -> bool:
    """A ban on doing something without consent, like a row of a table, is one case among several."""
    sentence = gate.before + gate.text + gate.after
    one_case = says(r"\bwithout\b", sentence) and not says(r"\b(?:proceed|continue|start|begin)", sentence)
    return not (one_case or page.lines[gate.line - 1].startswith("|") or says(_CONDITION, sentence))


def _gates(page: SearchablePage) -> Iterator[Occurrence]:
    for occurrence in page.mentions(_APPROVAL):
        if not is_aside(page, occurrence.line) and _is_demanded(page, occurrence):
            yield occurrence


def _is_demanded(page: SearchablePage, occurrence: Occurrence) -> bool:
    """Two negations demand it: "never deploy without asking for approval"."""
    clause = clause_before(occurrence)
    denied = is_denied(clause) or is_forbidden(page, occurrence)
    if says(r"^\s*(?:is|are) (?:not|never|unnecessary|optional)", occurrence.after):
        return False
    # Somebody else may be doing the asking.
    if occurrence.text == "ask before" and says(r"\b(?!always|must|then|and|should|first)[a-z]+ $", clause):
        return False
    if says(r"\bwithout\b", clause + occurrence.text):
        return denied
    if says(_PRECONDITION, occurrence.text) or says(r"\b(?:until|unless|before)\b(?: \w+){0,3} $", clause):
        return True
    return not denied or says(r"\b(?:not|never|n't) (?:skip|forget|fail)", clause)
