"""The programs that a script needs, beyond those that every machine has."""

import re

from skillfolio.checks.facts.outside import BUILTINS, outside_calls
from skillfolio.checks.facts.script import Script
from skillfolio.checks.facts.syntax import Node, word_set
from skillfolio.checks.scorecard.subject import Subject

EVERYWHERE = BUILTINS | word_set(
    "awk base64 basename bash bc cat chmod chown cksum clear cmd cmp column comm cp curl cut date dd df diff dirname "
    "du env expr file find fold git grep gunzip gzip head hostname id install less ln ls lsof md5 md5sum mkdir mkfifo "
    "mktemp mv nl node nohup npm npx nproc od open osascript paste pbcopy pbpaste pgrep pip pip3 pkill powershell "
    "printenv ps python python3 readlink realpath rev rm rmdir sed seq sh sha256sum shasum sleep sort split start stat "
    "stty sudo tac tail tar taskkill tee timeout touch tput tr tty uname uniq unzip wc wget where which whoami xargs "
    "xdg-open yes zip zsh apt apt-get brew dnf yum pacman dpkg ldconfig systemctl sysctl"
)


def tools_of(subject: Subject, script: Script) -> dict[str, Node]:
    """Each with its first call. A function of any of the skill's scripts is no tool."""
    own = {name for other in subject.scripts if other.is_shell for name in other.function_named}
    own |= {name.rpartition("/")[2] for name in subject.skill.paths}
    found: dict[str, Node] = {}
    for one in outside_calls(script).values():
        is_tool = re.fullmatch(r"[a-z][a-z0-9-]{1,29}", one.program) and not one.words[0].startswith(("$", "."))
        if is_tool and one.program not in EVERYWHERE and one.program not in own:
            found.setdefault(one.program, one.node)
    return found


def is_named_in(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])", text, re.IGNORECASE))
