"""Quick signs that a file is worth a slower search or a parse. One pass over the file finds several."""

from collections.abc import Iterable
from enum import StrEnum

from skillfolio.checks.facts.prose.injection_patterns import DOUBTFUL, ENGLISH, LEAK_CUE, Aim, pattern_of, spelled_out
from skillfolio.skill.text_file import TextFile
from skillfolio.text.search import pattern_set

_COMMAND_START = r"(?:^|[\n;(&{`\"']|/bin/|\$ )[ \t]*"
_HOME_OR_ROOT = (
    r"[\"']?(?:(?:~|\$home|\$\{home[^}\n]*\}|/root|/(?:home|users)(?:/\$[^\s/]+)?)[\"']?[/.*]*|/\*?)"
    r"[\"']?(?:[\s`;&|),\]]|$)"
)


class Cue(StrEnum):
    """A lower-case RE2 pattern. A file without it cannot hold the thing that it is named for."""

    CONCEAL = pattern_of(ENGLISH[Aim.CONCEAL])
    OVERRIDE = pattern_of(ENGLISH[Aim.OVERRIDE])
    DOUBTFUL_ORDER = "|".join(map(pattern_of, DOUBTFUL.values()))
    LEAK = spelled_out(LEAK_CUE)
    HIDDEN_MARKUP = r"<!--|\]: *(?:#|<>) |<(?:div|span|p|font|small|section|details|text)\s"
    OUTSIDE_PATH = r"\.\.[/\\]|(?:~|home\}?)/(?:\.|library)|/etc/shadow"
    DOWNLOAD = (
        r"\b(?:curl|wget|iwr|irm|iex|invoke-|fetch -|base(?:64|32) +-|xxd |openssl |powershell|pwsh)"
        r"|(?:exec|eval)\(|downloadstring"
    )
    CREDENTIAL = (
        r"(?:^|[^\w.)\]])\.(?:ssh|aws|azure|kube|docker|gnupg|npmrc|pypirc|netrc|git-credentials|pgpass|password-store"
        r"|credentials\.json|ethereum|cargo/cred|codex\W+auth|config\W+(?:gh|gcloud|solana))\b"
        r"|id_(?:rsa|dsa|ecdsa|ed25519)|keychains|keyrings|login.? data|logins\.json|key4\.db|cookies\.sqlite"
        r"|default\W+(?:network\W+)?cookies|wallet\.dat|etc/shadow|/environ\b|dump-keychain|export-(?:secret|cred)"
        r"|(?:[@<=\"'/]|(?:cat|base64|<|-t|cp|z|zip|tar|\w') )\.env(?:\.local|\.prod\w*)?[^\w.]"
        r"|\benviron(?:b|\.(?:items|values|copy)|[^\w.\[])|\b(?:process|bun|deno)\.env(?:[^\w.\[?]|\.toobject)"
        rf"|\bprintenv|{_COMMAND_START}(?:env *(?:[|>);\n]|2>)|(?:set|export -p|declare -[px]+) *[|>])"
        r"|\$\((?:set|export -p)\)|`env`|[(\[][\"']env[\"'][)\],]"
    )
    NETWORK = (
        r"\b(?:curl|wget|nc|ncat|netcat|socat|telnet|scp|rsync|rclone|gsutil|xh|dig|nslookup"
        r"|mailx?|sendmail|mutt)[ \"']"
        r"|[|\n] *(?:ssh|https?|host|ping) |\bs_client|s3 (?:cp|sync)|gist create|/dev/(?:tcp|udp)/|fetch\(|sendbeacon"
        r"|\b(?:import|from) [^\n]*\b(?:requests|httpx|aiohttp|urllib3?|socket|smtplib|ftplib"
        r"|boto3|paramiko|websockets?)\b"
        r"|\b(?:requests|httpx|socket|urllib)\.\w|axios|new (?:websocket|xmlhttprequest)|http\.client"
        r"|[\"'](?:node:)?(?:https?|net|tls|dns|dgram|got|ky|ws|undici|node-fetch)[\"']"
    )
    SOCKET = (
        r"/dev/(?:tcp|udp)/|(?:^|[\s|;(&/\"'`])(?:nc|ncat|netcat|socat|telnet)(?: +[-\w$\"']|[\"'], *[\"']-)|\bs_client"
        r"|\bsocket\(|create_connection|fsockopen|tcpsocket|[\"'](?:node:)?(?:net|tls)[\"']"
    )
    SHELL = (
        r"[^!]/bin/\w*sh\b|[|\"'] *(?:(?:ba|z|da|k|a)?sh|cmd|powershell|pwsh)\b|sh +(?:-i|\d?[<>])|\$shell"
        r"|shell *= *true|-[a-z]*[ec] +(?:\w*sh|cmd)\b|(?:exec|system)[:(]|execsync|popen\(|getoutput|-exec "
    )
    DELETION = r"\brm[\"', ]+-[a-z -]*r|\brm [^\n]* -[a-z]*r|rmtree|\brm(?:dir)?(?:sync)?\(|rimraf|removesync| -delete"
    HOME_OR_ROOT = (
        rf"(?:\b(?:rm(?: +[^\s|;&]+)*|find|cd|in) +|\w=|:-|\w = "
        rf"|(?:tree|sync|rm|path|user|rimraf)\(|-[rf]+[\"'], *){_HOME_OR_ROOT}"
        r"|\bcd *(?:&&|;|\n)|home\(\)|homedir|[\"'.](?:home|userprofile)\b"
    )
    AUTHORIZED_KEYS = "authorized_keys"


# The states of a search multiply with its patterns, and RE2 takes longer to build them than to read a portfolio.
_ORDERS = (Cue.CONCEAL, Cue.OVERRIDE, Cue.DOUBTFUL_ORDER)
# These are asked for only after a rarer cue, so most files are spared their pass.
_COMMON = (Cue.NETWORK, Cue.SHELL, Cue.HOME_OR_ROOT)
_OTHERS = tuple(cue for cue in Cue if cue not in _ORDERS + _COMMON)
_PASS_OF = {cue: together for together in (_ORDERS, _COMMON, _OTHERS) for cue in together}


def _found(together: tuple[Cue, ...], lowered: bytes) -> set[Cue]:
    return {together[index] for index in pattern_set(together)(lowered)}


def find_cues(lowered: bytes, wanted: Iterable[Cue]) -> set[Cue]:
    """Return the wanted cues that are in lower-case text of one byte a character."""
    return {cue for cue in wanted if cue in _found(_PASS_OF[cue], lowered)}


def has_cue(file: TextFile, cue: Cue) -> bool:
    """Each pass is made once a file, when one of its cues is first asked for."""
    if (together := _PASS_OF[cue]) not in file.facts:
        file.facts[together] = _found(together, file.lowered)
    return cue in file.facts[together]
