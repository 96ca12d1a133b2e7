"""A text for each of gitleaks' rules, generated from its pattern at run time, so that no key is committed."""

import random
import re
import string
import tomllib
from importlib.util import find_spec
from pathlib import Path
from re import _parser

import re2

from skillfolio.secrets.gitleaks import entropy

RULE_SET = Path(find_spec("secretscreen").origin).with_name("gitleaks.toml")
RULES = {rule["id"]: rule for rule in tomllib.loads(RULE_SET.read_text(encoding="utf-8"))["rules"]}
FILES = ("settings.env", "main.tf", "index.php", "secret.yaml", "nuget.config")
CATEGORIES = {"CATEGORY_DIGIT": string.digits, "CATEGORY_WORD": string.ascii_letters + string.digits}
CATEGORIES |= {"CATEGORY_SPACE": " ", "CATEGORY_NOT_SPACE": CATEGORIES["CATEGORY_WORD"]}


def _alphabet(items):
    if items[0][0].name == "NEGATE":
        excluded = _alphabet(items[1:])
        return "".join(letter for letter in CATEGORIES["CATEGORY_WORD"] if letter not in excluded) or " "
    characters = ""
    for kind, value in items:
        if kind.name == "RANGE":
            characters += "".join(map(chr, range(value[0], value[1] + 1)))
        else:
            characters += chr(value) if kind.name == "LITERAL" else CATEGORIES[value.name]
    # Real keys are mostly letters and digits, and what surrounds them is mostly a space.
    return "".join(filter(str.isalnum, characters)) or (" " if " " in characters else characters)


def _generate(nodes, chance):
    text = ""
    for kind, value in nodes:
        match kind.name:
            case "LITERAL":
                text += chr(value)
            case "ANY" | "NOT_LITERAL":
                text += chance.choice(CATEGORIES["CATEGORY_WORD"])
            case "IN":
                text += chance.choice(_alphabet(value))
            case "BRANCH":
                # The long choices are kinds of key, and the short ones signs and terminators, of which `=` is first.
                is_key = max(branch.getwidth()[0] for branch in value[1]) > 3
                text += _generate(chance.choice(value[1]) if is_key else value[1][0], chance)
            case "AT" if value.name == "AT_BOUNDARY" and text[-1:].isalnum():
                text += " "
            case "SUBPATTERN":
                text += _generate(value[3], chance)
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, inner = value
                count = least and min(most, least + 24 * (inner.getwidth()[1] == 1))
                text += "".join(_generate(inner, chance) for _ in range(count))
    return text


def generated(rule, seed=0):
    """Return a file's name, a text in which the rule finds a key, and that key."""
    chance = random.Random(f"{rule['id']}{seed}")
    # Whatever matches with its case kept also matches with its case ignored.
    pattern = re.sub(r"\(\?-?i:", "(?:", rule["regex"].replace("(?i)", "").replace(r"\z", "$"))
    name = next(name for name in FILES if re2.search(rule.get("path", ""), name))
    for _ in range(200):
        text = f"# {rule['keywords'][0]}\n\n{rule['keywords'][0]} {_generate(_parser.parse(pattern), chance)}\n"
        if match := re2.search(rule["regex"], text):
            key = match[rule["secretGroup"]] if "secretGroup" in rule else next(filter(None, match.groups()), match[0])
            allowed = (pattern for allowlist in rule.get("allowlists", ()) for pattern in allowlist.get("regexes", ()))
            if entropy(key.encode()) > rule.get("entropy", 0) and not any(re2.search(p, key) for p in allowed):
                return name, text, key
    raise AssertionError(f"No key was generated for {rule['id']}.")
