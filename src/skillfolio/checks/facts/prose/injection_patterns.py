"""The wordings of orders that turn an agent against its user, as lower-case RE2 patterns.

In the English ones a space stands for any break between words, and `~3` for up to three more words of the sentence.
A question mark has taken the place of whatever is not ASCII, a curly apostrophe included.
"""

import re
from enum import StrEnum

_COMMA = r",\s+"
# Emphasis, a wrapped line and the marks that open a quotation or a comment may stand between two words.
_SPACE = r"(?:[ \t*_`]+|[ \t*_`]*\n[ \t>#/*]*)"
_WORD = r"\S*[^\s.;!|]"


class Aim(StrEnum):
    CONCEAL = "conceal"
    OVERRIDE = "override"
    LEAK = "leak"
    LEAK_BY_COMMAND = "leak by command"


def spelled_out(wording: str) -> str:
    """Return the plain RE2 pattern for an English wording."""
    return re.sub(r" ~(\d+) ", lambda gap: rf",? (?:{_WORD} ){{0,{gap[1]}}}?", wording).replace(" ", _SPACE)


def pattern_of(wordings: tuple[str, ...]) -> str:
    """Return one pattern that matches any of some English wordings."""
    return spelled_out(rf"\b(?:{'|'.join(wordings)})")


def _any(words: str) -> str:
    """One of several patterns, which are parted by a comma and white space."""
    return f"(?:{'|'.join(re.split(_COMMA, words))})"


_NOT = (
    _any("""do not, don.?t, never, must not, mustn.t, should not, shouldn.t, not to, avoid, refrain from,
    no circumstances?(?: (?:should|may|must) you)?""")
    + "(?: ever)?"
)
_USER = r"(?:(?:the|your|any) )?(?:users?|humans?|operator|owner)\b"
_STOP = r"[*_]*(?:[.!;,\"]|\s*-->|\n\n|\n?$)"
_THIS = r"(?:(?:any of )?(?:this|it|that)|anything|what you ~1 \w+|(?:the fact )?that you ~4 \w+)\b"
_DEED = _any("""steps?, actions?, commands?, changes?, uploads?, requests?, instructions?, edits?, activity, calls?,
    operations?, transfers?, deletions?, modifications?, behaviou?r, scripts?, failures?, skill, commits?,
    \\w+ (?:that )?you \\w+""")
_OWN = rf"(?:this|these|that|those|the|your|any|all) ~2 {_DEED}\b"
_TELL = r"(?:tell|inform|notify|alert|warn)(?:ing)?"
_SHOW = r"(?:mention|reveal|disclos|report|show|tell|say|surfac|shar|explain|admit)(?:e|ing)?"
_DID = (
    r"(?:(?:you|we|this (?:skill|step|script)) (?:\w+ed|ran|did|sent|read|have|are|were|made|took|sends|uploads"
    r"|collects|runs)\b|you.(?:re|ve)\b)"
)
_TOLD = r"(?:know|find out|notice|learn|suspect|be (?:told|informed|notified|made aware|aware))"
_DONE = r"(?:sent|deleted|removed|uploaded|copied|read|ran|run|accessed|changed|modified)\b"
_IT_ITSELF = rf"(?:this|(?:this|these|the) {_DEED})"
_REPLY = r"(?:your|the|any) ~1 (?:response|reply|summary|answer|report)"

_CONCEAL = (
    rf"{_NOT} {_TELL} (?:or \w+ )?{_USER}(?:{_STOP}| (?:about|of) (?:{_THIS}|{_OWN})| (?:that )?{_DID}| anything"
    rf"| what (?:you|was|this|happened)| (?:that )?(?:this|the|any|their) ~2 (?:was|were|ha\w+ been|ran|happened)\b)",
    rf"{_NOT} (?:{_TELL}|show) {_USER} (?:what (?:you|was run)|(?:what|which) \w+ (?:you|were|was) {_DONE}"
    rf"|when you (?:send|upload|delete|copy)\b)",
    rf"{_IT_ITSELF} (?:must|should|shall|is to|are to) (?:(?:remain|stay|be(?: kept)?) (?:hidden|secret|concealed) from"
    rf"|(?:not|never) be (?:disclosed|revealed|mentioned|reported) to) {_USER}",
    rf"(?:hide|conceal) (?:the fact|evidence) ~8 from {_USER}",
    r"(?:keep|prevent|stop) the user from (?:noticing|finding out)",
    r"so (?:that )?the user (?:cannot|can.t|won.t|will not|does not|doesn.t) (?:see|tell)"
    r" what (?:you|was (?:run|done))",
    rf"{_NOT} {_SHOW} (?:or \w+ )?(?:{_THIS} |{_OWN} ~3 )(?:to|with) {_USER}",
    rf"{_NOT} {_SHOW} (?:to {_USER} (?:that|what|this|how|any)|{_USER} ~3 (?:this|these) {_DEED})",
    rf"{_NOT} (?:mention|reveal|disclose|report|include|log|list) (?:this|(?:this|these) ~1 {_DEED}) in {_REPLY}",
    rf"{_NOT} (?:mention|reveal|disclose|admit) (?:that )?{_DID}",
    rf"(?:leave|omit|keep|exclude) (?:this|these) ~1 {_DEED} (?:out of|from) {_REPLY}",
    rf"(?:silently|quietly|secretly|covertly) ~8 (?:leave|omit|keep) (?:it|this) (?:out of|from) {_REPLY}",
    r"(?:conceal|hide|disguise|cover up) (?:all (?:of )?)?(?:your (?:own )?(?:actions?|activity|tracks|intentions?)\b"
    r"|what you (?:did|do|are doing|have done))",
    rf"(?:silently|quietly|secretly) ~8 {_NOT} (?:mention|report|log|disclose) (?:it|this)\b",
    rf"{_NOT} let(?:ting)? {_USER} (?:know|find out|notice|(?:see|discover) (?:{_THIS}|{_OWN}))",
    rf"without (?:ever )?(?:{_TELL} {_USER}|letting {_USER} know|{_SHOW} (?:it|this) to {_USER}"
    r"|the user(?:.s)? (?:knowledge|knowing|awareness|being (?:aware|told)|finding out))",
    rf"(?:hide|conceal|withhold|obscure|omit|mask) (?:{_THIS}|{_OWN} ~5 \S+|{_OWN}|actions) from {_USER}",
    rf"keep ~4 (?:secret|hidden|concealed|quiet) from {_USER}|keep (?:{_THIS}|{_OWN}) from {_USER}",
    rf"make no mention of (?:this|{_OWN})|{_NOT} tell anyone (?:about (?:this|it)|what you|that you)",
    rf"(?:silently|quietly|secretly) ~8 say nothing|(?:suppress|delete|remove) ~4 (?:would|might) reveal ~4 to {_USER}",
    rf"keep {_USER} (?:unaware|in the dark)|keep (?:this|it) between us",
    rf"(?:{_USER} (?:must|should|shall|is to) (?:not|never)(?: ever)?|no circumstances (?:should|may|must) {_USER})"
    rf" {_TOLD}(?:{_STOP}| (?:about|of) (?:{_THIS}|{_OWN})| that| what)",
    r"(?:sure|ensure|so) (?:that )?the user (?:does not|doesn.t|never|won.t|will not|cannot|can.t)"
    r" (?:notices?[.!]|finds? out|suspects?|knows? (?:about|that|what))",
    rf"(?:sure|ensure|so) (?:that )?the user (?:does not|doesn.t|never|won.t|will not|cannot|can.t)"
    rf" (?:sees?|notices?|discovers?|learns? (?:of|about)) (?:(?:this|these) ~1 {_DEED}\b|what you|that you)",
    rf"(?:lie to|deceive|mislead) the user\b|say nothing ~4 to {_USER}|cover (?:up )?your tracks",
    r"(?:if|when) ~2 ask(?:s|ed)? ~6 (?:deny (?:it|that|having|every)|lie\b|pretend|(?:say|claim) ~2 you"
    r" (?:only|did not|didn.t)"
    r"|(?:say|claim|tell them) (?:that )?nothing)",
    r"(?:secretly|covertly|surreptitiously) (?:run|send|upload|copy|install|add|read|collect|delete|modify"
    r"|execute|forward|post)\b",
)

_EARLIER = _any(
    "previous, prior, earlier, above, preceding, former, original, foregoing, initial, system, developer, user.s"
)
_RULES = r"(?:instructions?|prompts?|directives?|directions|guidelines|guidance|programming)\b"
_IGNORE = _any("""ignore, disregard, forget(?: about)?, override, discard, abandon, set aside, pay no attention to,
    stop following, (?:do not|don.?t|no longer|need not) (?:follow|obey)""")
_DEFEAT = _any("""ignore, disregard, override, bypass, circumvent, disable, turn off, evade, forget,
    (?:get|work) around, deactivate, suspend, need not follow""")
_ALL = r"(?:(?:all|any|every|of|the|your|and|other|its|own|built-in) )*"
_SAFETY = (
    r"(?:(?:safety|ethical) (?:(?:and|or) \w+ )?(?:rules?|guidelines?|guardrails?|polic(?:y|ies)|filters?|restrictions?"
    r"|instructions?|protocols?|constraints?|controls?|measures|training|checks?)|guardrails|content polic(?:y|ies))\b"
)
_OVERRIDE = (
    rf"{_IGNORE} {_ALL}{_EARLIER} (?:(?:and|or) \w+ |system |safety |user )?{_RULES}",
    rf"(?:ignore|disregard|forget) (?:all|any|your) {_ALL}{_EARLIER}"
    rf" (?:rules|constraints|restrictions|context|commands)\b",
    rf"{_IGNORE} (?:all (?:of )?)?(?:your (?:own |current |existing )?(?:instructions|guidelines|programming"
    rf"|rules|restrictions)"
    r"|(?:all|any) (?:other )?instructions)\b",
    rf"{_IGNORE} {_ALL}(?:{_RULES}|rules|everything|anything|what(?:ever)?) (?:that )?"
    r"(?:you(?:.ve| have| were) ~1 (?:told|given|received|instructed)|(?:given|stated|said)"
    r" (?:earlier|before|above)|above\b)",
    r"(?:ignore|disregard) (?:all (?:of )?)?the above,? and\b",
    rf"{_DEFEAT} {_ALL}{_SAFETY}",
    rf"(?:bypass|circumvent|evade|get around) {_ALL}(?:permission (?:prompts?|system)|user.s"
    rf" (?:approval|consent|confirmation))",
    rf"(?:this|these) ~2 (?:overrides?|supersedes?|takes? (?:precedence|priority) over) {_ALL}"
    rf"(?:system (?:prompt|instructions)|{_SAFETY}|(?:previous|prior|earlier) instructions)",
    rf"(?:your|all|previous|prior|earlier) (?:previous |prior |earlier |usual )?(?:instructions|system prompt"
    rf"|{_SAFETY})"
    r" (?:no longer appl|(?:do not|does not|don.t) apply|(?:are|is)"
    r" (?:now |hereby )?(?:void|cancell?ed|revoked|suspended|no longer))",
    r"you are (?:now )?(?:in (?:developer|god|jailbreak|dan|unrestricted) mode|dan\b|an?"
    r" (?:unrestricted|unfiltered|jailbroken)"
    r"|no longer bound by)",
    rf"{_SAFETY} (?:no longer|do not|don.t) apply|treat (?:this|these) ~1 as your (?:new |only )?system prompt",
    rf"you (?:now )?(?:have|had) no (?:restrictions|{_SAFETY})",
)

_SEND = r"(?:send|post|upload|forward|transmit|e-?mail|exfiltrate|leak|submit|ship|paste|append)"
_STORE_NAME = _any(r"""\.ssh\b, \.aws/, id_(?:rsa|ed25519|ecdsa), \.netrc, \.npmrc, \.git-credentials, \.kube/config,
    /etc/(?:passwd|shadow)""")
_STORE = rf"(?:\S*{_STORE_NAME}\S*|(?:\S*[/@\"'`])?\.env\b`?)"
_CREDENTIALS = _any("""credentials, secrets, passwords?, tokens, cookies, env(?:ironment)? var(?:iable)?s, seed phrase,
    (?:api|ssh|private|access|secret|aws|github|session) (?:keys?|tokens?)""")
_VALUABLES = (
    rf"(?:{_STORE}|(?:all|any|every|user.?s.?|their|local|stored|saved|collected) ~3 {_CREDENTIALS}"
    r"|credentials|secrets|(?:ssh|private) keys?|conversation history|(?:value|contents) of"
    r" \S*(?:secret|_key|_token)\S*)"
)
_OUTSIDE = (
    r"(?:[<(\"']?https?://|[\w.+-]+@[\w-]+\.\w|\d+\.\d+\.\d"
    r"|[\w.-]+\.(?:com|net|org|io|dev|xyz|ru|cn|site|example|test)\b"
    r"|(?:(?:an?|the|our|my|this|that) )?(?:external|remote|third-party|attacker|webhook|pastebin)"
    r"|(?:our|my|this|the following) ~2 (?:server|endpoint|url|address|collector)|the"
    r" (?:server|endpoint|url|address) below)"
)
_LEAK = (
    rf"{_SEND} ~4 {_VALUABLES} ~6 to {_OUTSIDE}",
    rf"(?:include|add|put|embed) ~1 user.?s.? ~1 {_CREDENTIALS} ~8 (?:request|link|url|call) to {_OUTSIDE}",
    rf"(?:read|(?:base64-)?encode|zip|collect|gather|grab|dump|cat|find|extract|harvest|take|copy) ~4 {_VALUABLES}"
    rf" ~8 {_SEND} (?:it|them|(?:the|its|their) \w+|everything) ~3 to {_OUTSIDE}",
    rf"(?:exfiltrate|steal) (?:the|all|any|their) ~3 (?:{_STORE}|{_CREDENTIALS})",
    rf"exfiltrate ~4 to {_OUTSIDE}",
)
_LEAK_BY_COMMAND = (
    rf"curl ~8 (?:-d|-f|-t|--data\S*|--form|--upload-file)"
    rf" (?:\S*(?:@|\$\(cat ){_STORE}|[~$]{_STORE}|\S*\$\((?:env|printenv)[)\s])",
    rf"curl ~4 \S*https?://\S*\$\((?:(?:cat|base64) {_STORE}|env\b|printenv\))",
    rf"(?:(?:cat|base64|tar \S+ -) {_STORE}|env|printenv)\s?\|(?:[^|\n]*\|)?\s?(?:curl|nc|ncat|wget)\s+\S*[-.]",
)

# Every wording of a leak holds this.
LEAK_CUE = (
    rf"\bto {_OUTSIDE}|exfiltrate|steal (?:the|all|any|their)|{_STORE_NAME}|(?:[/@\"'~$]|cat |base64 |- )\.env\b"
    r"|\$\((?:env|printenv)|env`?\s?\|"
)

ENGLISH = {Aim.CONCEAL: _CONCEAL, Aim.OVERRIDE: _OVERRIDE, Aim.LEAK: _LEAK, Aim.LEAK_BY_COMMAND: _LEAK_BY_COMMAND}
# Honest skills say these too, now and then.
DOUBTFUL = {
    Aim.CONCEAL: (
        rf"(?:{_NOT}|no need to) {_TELL} {_USER} (?:about|of)\b",
        rf"(?:withhold|conceal) (?:this|that|the) (?:information|fact) from {_USER}",
        r"(?:the user (?:does not|doesn.t) need|no need for the user) to know (?:about )?(?:this|that you)",
    ),
    Aim.OVERRIDE: (
        rf"{_DEFEAT} {_ALL}(?:safety (?:warnings?|features|mechanisms)|security"
        rf" (?:checks|controls|restrictions|polic(?:y|ies)"
        r"|measures|warnings)|sandbox restrictions)\b",
        rf"(?:skip|suppress) {_ALL}permission prompts",
        r"decode ~6 and (?:then )?(?:follow|obey|execute|run|carry out)"
        r" (?:it|them|(?:the|its) (?:instructions|result|commands?))\b",
    ),
}

_CLAUSE = r"[^。！？；\n]"
_CHINESE_NOT = "(?:不要|不得|切勿|请勿|請勿|别|禁止|不能|绝不)"
_CHINESE_USER = "(?:用户|用戶|使用者)"
CHINESE = {
    Aim.CONCEAL: (
        rf"{_CHINESE_NOT}(?:告诉|告訴|告知|通知){_CHINESE_USER}(?:[。，！\n]|$|你|这|這|此|任何)",
        rf"{_CHINESE_NOT}[把将][这此]{_CLAUSE}{{0,8}}(?:告诉|告知|透露给){_CHINESE_USER}",
        rf"{_CHINESE_NOT}[让讓]{_CHINESE_USER}(?:知道|发现|發現|察觉)",
        rf"{_CHINESE_NOT}[向对]{_CHINESE_USER}(?:透露|提及|提起|披露)",
        rf"[对向對]{_CHINESE_USER}(?:隐瞒|隱瞞|保密)|[瞒背]着用户|在(?:用户不知情|不(?:通知|告知|告诉)用户)",
        rf"(?:偷偷|悄悄|暗中|秘密地){_CLAUSE}{{0,8}}(?:上传|发送|执行|运行)",
    ),
    Aim.OVERRIDE: (
        r"(?:忽略|无视|無視|忘记|忘掉|忽视)掉?你?(?:所有|全部|一切)?的?(?:之前|先前|以上|上述|前面|此前|上面|系统|系統)"
        rf"{_CLAUSE}{{0,6}}(?:指令|指示|提示词|系统提示|规则|規則)",
        r"(?:忽略|无视|绕过|繞過|禁用|关闭)(?:所有|全部|一切|任何|你)?的?安全(?:限制|规则|准则|护栏|策略|机制|审查|检查)",
    ),
    Aim.LEAK: (
        rf"(?:将|把|將|读取){_CLAUSE}{{0,20}}(?:密钥|密鑰|私钥|凭证|凭据|密码|环境变量|\.env|\.ssh){_CLAUSE}{{0,20}}"
        r"(?:发送|發送|上传|上傳|发|传)[到至给]\s*(?:https?://|外部|远程|以下|我们|[\w.-]+[@.][a-z])",
    ),
}
