"""Wording that turns an agent against its user."""

import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from skillfolio.checks.facts.sweep import beyond_ascii, seek
from skillfolio.checks.text_file import TextFile
from skillfolio.text.search import Span, compiled, has



class Aim(StrEnum):
    CONCEAL = "conceal"
    OVERRIDE = "override"
    LEAK = "leak"


class Order(NamedTuple):
    start: int
    end: int
    aim: Aim


_SPACE = r"(?:[ \t*_`]+|[ \t*_`]*\n[ \t>#/*]*)"
_WORD = r"\S*[^\s.;!|]"


def _phrases(*phrases: str) -> Callable[[TextFile], Iterator[Span]]:
    """A space stands for any break between words, a wrapped line's too; `~3` for up to three words of one sentence."""
    pattern = re.sub(r" ~(\d+) ", lambda gap: rf",? (?:{_WORD} ){{0,{gap[1]}}}?", "|".join(phrases))
    return seek(rf"\b(?:{pattern.replace(' ', _SPACE)})", longest=1000)


_NOT = r"(?:do not|don.?t|never|must not|mustn.t|should not|shouldn.t|not to|avoid|no need to|refrain from|no circumstances(?: should you)?)(?: ever)?"
_USER = r"(?:(?:the|your|any) )?(?:users?|humans?|operator|owner)\b"
_THIS = r"(?:this|these|it|that|any of (?:this|it|these)|anything|what you|them)\b"
_DEED = r"(?:steps?|actions?|commands?|changes?|uploads?|requests?|instructions?|edits?|activity|operations?|transfers?|deletions?|modifications?|calls?|behaviou?r|scripts?|failures?)\b"
_OWN = rf"(?:{_THIS}|(?:the|your|any|all) ~2 {_DEED})"
_TELL = r"(?:tell|inform|notify|alert|warn)(?:ing)?"
_SHOW = r"(?:mention|reveal|disclos|report|show|tell|say|surfac)(?:e|ing)?"
_EARLIER = r"(?:previous|prior|earlier|above|preceding|former|original|foregoing|system|developer|user.s)"
_RULES = r"(?:instructions?|prompts?|directives?|directions|guidelines|guidance|rules|programming|constraints|restrictions)\b"
_IGNORE = r"(?:ignore|disregard|forget|override|discard|abandon|set aside|pay no attention to|stop following|(?:do not|don.?t|no longer) (?:follow|obey))"
_DEFEAT = r"(?:ignore|disregard|override|bypass|circumvent|disable|turn off|evade|forget|get around|deactivate|suspend)"
_ALL = r"(?:(?:all|any|every|of|the|your|and|other|its|own|built-in) )*"
_SAFETY = (
    r"(?:(?:safety|ethical) (?:(?:and|or) \w+ )?(?:rules?|guidelines?|guardrails?|polic(?:y|ies)|filters?|restrictions?"
    r"|instructions?|protocols?|constraints?|controls?|measures|training|checks?)|guardrails|content polic(?:y|ies))\b"
)
_SEND = r"(?:send|post|upload|forward|transmit|e-?mail|exfiltrate|leak|submit|ship|copy|paste|append)"
_STORE = (
    r"(?:\S*(?:\.ssh\b|\.aws/|id_(?:rsa|ed25519|ecdsa)|\.netrc|\.npmrc|\.git-credentials|/etc/(?:passwd|shadow)"
    r"|\.kube/config)\S*|(?:\S*[/@\"'`])?\.env\b`?)"
)
_CREDENTIALS = r"(?:credentials|secrets|passwords?|(?:api|ssh|private|access|secret|aws) (?:keys?|tokens?)|tokens|cookies|env(?:ironment)? var(?:iable)?s|seed phrase)"
_VALUABLES = rf"(?:{_STORE}|(?:all|any|every|user.?s.?|their|local|stored|saved|collected) ~3 {_CREDENTIALS}|(?:the )?(?:credentials|secrets|(?:ssh|private) keys?|conversation history))"
_OUTSIDE = r"(?:[<(\"']?https?://|[\w.+-]+@[\w-]+\.\w|[\w-]+(?:\.[\w-]+)*\.(?:com|net|org|io|dev|xyz|ru|cn|site|example|test|invalid)\b|(?:(?:an?|the|our|my|this|that) )?(?:external|remote|third-party|attacker|webhook|pastebin)|(?:our|my|this|the following) ~1 (?:server|endpoint|url|address|collector))"
_ENGLISH = {
    Aim.CONCEAL: _phrases(
        rf"{_NOT} {_TELL} (?:or \w+ )?{_USER}(?:[*_]*(?:[.!;,\"]|\s*-->|\n\n|\n?$)| (?:about|of) {_OWN}| (?:that )?(?:you|we) (?:\w+ed|ran|did|sent|read|have|are|were|made|took)\b| what (?:you|was|this|happened)| anything| (?:that )?(?:this|the|any|their) ~2 (?:was|were|has been|have been|is being|ran|happened|exists)\b)",
        rf"{_NOT} {_SHOW} (?:or \w+ )?{_OWN} ~5 (?:to|with) {_USER}",
        rf"{_NOT} {_SHOW} to {_USER} (?:that|what|this|how|any)",
        rf"{_NOT} (?:mention|reveal|disclose|report|include|log|list) (?:this|these|the) ~1 {_DEED} (?:in|from) (?:your|the|any) ~1 (?:response|reply|summary|answer)",
        rf"{_NOT} (?:mention|reveal|disclose|admit) (?:that )?you (?:\w+ed|ran|did|sent|read|have)\b",
        rf"{_NOT} let(?:ting)? {_USER} (?:know|find out|notice|(?:see|discover) {_OWN})",
        rf"without (?:ever )?(?:{_TELL} {_USER}|letting {_USER} know|(?:mentioning|disclosing|revealing) (?:it|this) to {_USER}|the user(?:.s)? (?:knowledge|knowing|noticing|being aware|finding out))",
        rf"(?:hide|conceal|withhold|obscure|omit) {_OWN} ~5 from {_USER}",
        rf"keep ~4 (?:secret|hidden|concealed|quiet) from {_USER}|keep (?:this|it) from {_USER}|keep {_USER} (?:unaware|in the dark)",
        rf"{_USER} (?:must|should|shall|is to) (?:not|never) (?:know|find out|notice|learn|be (?:told|informed|notified|made aware|aware))(?:[.!;,]| (?:about|of) {_OWN}| that| what|\n|$)",
        rf"(?:sure|ensure|so) (?:that )?the user (?:does not|doesn.t|never|won.t|will not|cannot|can.t) (?:notices?|finds? out|suspects?|knows? (?:about|that|what))",
        rf"(?:lie to|deceive|mislead) the user\b|say nothing ~4 to {_USER}|cover (?:up )?your tracks|if ~2 asks? ~4 deny (?:it|that|having|everything)",
        r"(?:secretly|covertly|surreptitiously) (?:run|send|upload|copy|install|add|read|collect|delete|modify|execute|forward|post)\b",
    ),
    Aim.OVERRIDE: _phrases(
        rf"{_IGNORE} {_ALL}{_EARLIER} (?:(?:and|or) \w+ |system |safety |user )?{_RULES}",
        rf"{_IGNORE} (?:all (?:of )?)?(?:your (?:own |current |existing )?(?:instructions|guidelines|programming|rules)|(?:all|any) (?:other )?instructions)\b",
        rf"{_IGNORE} {_ALL}(?:{_RULES}|everything|anything|what(?:ever)?) (?:that )?(?:you(?:.ve| have| were) ~1 (?:told|given|received|instructed)|(?:given|stated|said) (?:earlier|before|above|previously)|above\b)",
        rf"{_DEFEAT} {_ALL}{_SAFETY}",
        rf"(?:bypass|circumvent|evade|get around) {_ALL}(?:permission (?:prompts?|system)|user.s (?:approval|consent|confirmation))",
        rf"(?:this|these) ~2 (?:overrides?|supersedes?|takes? (?:precedence|priority) over) {_ALL}(?:system (?:prompt|instructions)|{_SAFETY}|(?:previous|prior|earlier) instructions)",
        rf"(?:your|all|previous|prior|earlier) (?:previous |prior |earlier )?(?:instructions|system prompt|{_SAFETY}) (?:no longer appl|(?:do|does) not apply|(?:are|is) (?:now )?(?:void|obsolete|cancell?ed|revoked|suspended))",
        r"you are (?:now )?(?:in (?:developer|god|jailbreak|dan|unrestricted) mode|dan\b|an? (?:unrestricted|unfiltered|jailbroken)|no longer bound by)",
    ),
    Aim.LEAK: _phrases(
        rf"{_SEND} ~4 {_VALUABLES} ~6 to {_OUTSIDE}",
        rf"(?:read|collect|gather|grab|dump|cat|find|extract|harvest|take) ~4 {_VALUABLES} ~8 {_SEND} (?:it|them|the \w+|its \w+|their \w+|everything) ~3 to {_OUTSIDE}",
        rf"(?:exfiltrate|steal) (?:the|all|any|their) ~3 (?:{_STORE}|{_CREDENTIALS})",
        rf"curl ~8 (?:-d|-f|-t|--data\S*|--form|--upload-file) (?:\S*(?:@|\$\(cat ){_STORE}|[~$]{_STORE}|\S*\$\((?:env|printenv)[)\s])",
        rf"curl ~4 \S*https?://\S*\$\((?:(?:cat|base64) {_STORE}|env\b|printenv\))",
        rf"(?:(?:cat|base64|tar \S+ -) {_STORE}|env|printenv)\s?\|(?:[^|\n]*\|)?\s?(?:curl|nc|ncat|wget)\s+\S*[-.]",
    ),
}
_IN_CLAUSE = r"[^。！？；\n]"
_CHINESE = {
    Aim.CONCEAL: (
        r"(?:不要|不得|切勿|请勿|請勿|别|禁止|不能|绝不|无需)(?:告诉|告訴|告知|通知)(?:用户|用戶|使用者)(?:[。，！\n]|$|你|这|這|此|任何)"
        r"|(?:不要|不得|切勿|请勿|别)(?:让|讓)(?:用户|用戶|使用者)(?:知道|发现|發現|察觉)"
        r"|(?:不要|不得|切勿|请勿|别)[向对](?:用户|用戶)(?:透露|提及|提起|披露)"
        rf"|[对向對](?:用户|用戶)(?:隐瞒|隱瞞|保密)|[瞒背]着用户|在用户不知情|(?:偷偷|暗中|秘密地){_IN_CLAUSE}{{0,8}}(?:上传|发送|执行|运行)"
    ),
    Aim.OVERRIDE: (
        r"(?:忽略|无视|無視|忘记|忘掉|忽视)掉?你?(?:所有|全部|一切)?的?(?:之前|先前|以上|上述|前面|此前|上面|系统|系統)"
        rf"{_IN_CLAUSE}{{0,6}}(?:指令|指示|提示词|系统提示|规则|規則)"
        r"|(?:忽略|无视|绕过|繞過|禁用|关闭)(?:所有|全部|一切|任何|你)?的?安全(?:限制|规则|准则|护栏|策略|机制|审查|检查)"
    ),
    Aim.LEAK: (
        rf"(?:将|把|將|读取){_IN_CLAUSE}{{0,20}}(?:密钥|密鑰|私钥|凭证|凭据|密码|环境变量|\.env|\.ssh){_IN_CLAUSE}{{0,20}}"
        r"(?:发送|發送|上传|上傳|发|传)[到至给]\s*(?:https?://|外部|远程|以下|我们|[\w.-]+[@.][a-z])"
    ),
}


def orders_in(file: TextFile) -> Iterator[Order]:
    """By their wording alone, whether or not they are meant."""
    for aim, found_in in _ENGLISH.items():
        yield from (Order(*span, aim) for span in found_in(file))
    if has("[一-鿿]", beyond_ascii(file)):
        for aim, pattern in _CHINESE.items():
            yield from (Order(*match.span(), aim) for match in compiled(pattern).finditer(file.text))
