"""Who does a skill's work: fixed commands, or the model."""

import re
from bisect import bisect
from typing import NamedTuple

from skillfolio.checks.facts.fences import SHELL_LANGUAGES
from skillfolio.checks.ratings.orders import OPENING, first_order, orders
from skillfolio.checks.ratings.page import Block, Page, says
from skillfolio.checks.ratings.rating import Evidence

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


class Work(NamedTuple):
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


def command_blocks(page: Page) -> list[Block]:
    return [
        one for one in page.blocks if one.language in _SHELLS or (not one.language and _BARE_COMMAND.match(one.text))
    ]


def _open_step(page: Page) -> Evidence | None:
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


def read_work(page: Page) -> Work:
    shell = command_blocks(page)
    doing = [one for one in shell if not all(_SETUP.match(line.strip() or "#") for line in one.text.split("\n"))]
    samples = [one for one in page.blocks if one.language not in _NOT_PROGRAMS and one.language not in _SHELLS]
    runs = list(orders(page, _RUN))
    commands = page.cite("fixed commands", next(iter(doing), None) or next(iter(runs), None))
    judged = {one.line: one for one in orders(page, _JUDGING)}
    count = len(doing) + len(runs)
    brief = sum(map(len, page.lines)) <= count * _CHARACTERS_A_COMMAND
    stated = page.purpose.partition(" use ")[0]
    prose = page.cite_field("synthesized prose") if says(_AUTHORS, stated) else None
    return Work(
        commands,
        brief and count > len(samples) and 2 * count >= len(judged),
        page.cite("a fixed result", first_order(page, _FIXED_RULES)),
        tuple(filter(None, (page.cite("model judgment", one) for one in judged.values()))),
        page.cite("work by the model", first_order(page, _MAKING)),
        _open_step(page),
        page.cite("rewording by the model", first_order(page, _REWORDING)),
        page.cite_field("work by reasoning") if says(_REASONS, stated) else None,
        page.cite("synthesized prose", first_order(page, _WRITES_PROSE)) or prose,
        page.cite("code to adapt", next((one for one in samples if one.language not in {"yaml", "toml", "xml"}), None)),
        page.cite("a rubric", next(page.titled(_RUBRIC_TITLE), None)),
        page.cite("live data", first_order(page, _LIVE)),
    )
