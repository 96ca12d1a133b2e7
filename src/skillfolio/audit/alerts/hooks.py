"""The hooks that a frontmatter or a JSON file declares, however it is laid out."""

import json
from collections.abc import Iterator

import yaml

from skillfolio.audit.alerts.evidence import cause_at, short_hash, shown
from skillfolio.contracts.alerts import Cause
from skillfolio.secrets.redaction import redact
from skillfolio.skill.text_file import TextFile

_ACTIONS = {"command": "runs", "bash": "runs", "powershell": "runs", "url": "calls", "prompt": "asks"}
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def json_of(file: TextFile) -> object:
    """Return None for invalid JSON, from which no agent takes a hook."""
    try:
        return json.loads(file.text)
    except (ValueError, RecursionError):
        return None


def frontmatter_hooks(entry: TextFile) -> Iterator[Cause]:
    frontmatter = entry.frontmatter
    if "hooks" not in frontmatter.kinds:
        return
    # Only frontmatter that was read without this note is known to be within the limits on depth and aliases.
    if not frontmatter.has_note("invalid-yaml"):
        try:
            declared = yaml.load("\n".join(entry.head), _LOADER)["hooks"]
        except (yaml.YAMLError, RecursionError, LookupError, TypeError):
            declared = None
        if hooks := list(hooks_in(declared, entry)):
            yield from hooks
            return
    for key, field in frontmatter.fields.items():
        if field.value and (key == "hooks" or (key.startswith("hooks.") and key.rpartition(".")[2] in _ACTIONS)):
            text = f"{key.split('.')[1]} runs {field.value}" if "." in key else field.value
            yield cause_at(short_hash(redact(text)), text, entry, field.line)


def hooks_in(declared: object, file: TextFile) -> Iterator[Cause]:
    """Yield a cause for each action. It stays the same while its event, matcher and command do."""
    for event, matcher, field, action in _actions(declared):
        text = f"{event or 'A hook'}{f' ({matcher})' * bool(matcher)} {_ACTIONS[field]} {action}"
        # An escape can spell half a surrogate pair, which is not text.
        text = text.encode(errors="replace").decode()
        yield cause_at(short_hash(shown(text, 10_000)), text, file, _line_of(action, file))


def _actions(declared: object) -> Iterator[tuple[str, str, str, str]]:
    """Yield each action's event, matcher, field and value. Its event is the nearest key above it but `hooks`."""
    stack = [(declared, "", "")]
    while stack:
        node, event, matcher = stack.pop()
        if isinstance(node, list):
            stack += ((item, event, matcher) for item in reversed(node))
        elif isinstance(node, dict):
            matcher = own if isinstance(own := node.get("matcher"), str) else matcher
            for field in _ACTIONS:
                if isinstance(action := node.get(field), str) and action.strip():
                    arguments = node["args"] if isinstance(node.get("args"), list) else []
                    yield event, matcher, field, " ".join([action.strip(), *map(str, arguments)])
            stack += ((value, event if key == "hooks" else key, matcher) for key, value in reversed(node.items()))


def _line_of(action: str, file: TextFile) -> int | None:
    start = action.partition("\n")[0]
    forms = (start, json.dumps(start, ensure_ascii=False)[1:-1])
    return next((file.line_at(offset) for form in forms if (offset := file.text.find(form)) >= 0), None)
