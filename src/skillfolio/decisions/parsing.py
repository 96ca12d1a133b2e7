"""A record from its text, as skillfolio wrote it or as a person edited it."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from pydantic import ValidationError

from skillfolio.contracts.analysis import proposal_id
from skillfolio.contracts.decisions import PAST, Answer, Record
from skillfolio.contracts.relations import Action
from skillfolio.contracts.skill_ids import pack_of, place_of
from skillfolio.secrets.redaction import redact
from skillfolio.skill.checkout import find_placeholder
from skillfolio.skill.frontmatter import find_bounds
from skillfolio.skill.yaml_limits import PastLimit, gauged
from skillfolio.text.decoding import with_plain_gaps

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
CONFLICT = re.compile(r"(?:<{7}|>{7}|\|{7})(?: |$)")
_TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d)[Tt ]+(\d.*)")
_UNTIL = re.compile(r"(?:defer(?:red)?_?)?untill?")
# Below the frontmatter, on a line of its own.
_STRAY_UNTIL = re.compile(r"until: *(\d[\d./-]+)", re.IGNORECASE)
_HANDLES = re.compile(r"(?i)owner: +(@[^'#]*)")
_PAST_TENSES = {word: answer for answer, word in PAST.items()}
_EXPECTED = {
    "id": "letters, digits, dots and hyphens",
    "date": "a date such as 2030-01-31",
    "until": "a date such as 2030-01-31",
    "decision": "accept, reject or defer",
    "source_hashes": "two or more skill ids, each with its hash from `skillfolio show PROPOSAL --json`",
}


class Broken(Exception):
    def __init__(self, line: int, fault: str) -> None:
        super().__init__(line, fault)
        self.line, self.fault = line, fault


def parse_record(text: str) -> tuple[Record, int]:
    """The record, and the line of its id."""
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if CONFLICT.match(line):
            raise Broken(number, "It holds a merge conflict")
    if placeholder := find_placeholder("record.md", text):
        raise Broken(1, str(placeholder).removesuffix("."))
    if (bounds := find_bounds(lines)) is None:
        first = next((at for at, line in enumerate(lines) if line.strip()), 0)
        raise Broken(first + 1, "It does not begin with frontmatter between two lines of ---")
    first, last, is_closed = bounds
    if not is_closed:
        raise Broken(first + 1, "Its frontmatter is never closed with a line of ---")
    # Blank lines in place of the fence keep the parser's line numbers those of the file.
    block = "\n".join(_with_handles_quoted(with_plain_gaps(line)) for line in lines[first + 1 : last])
    fields, places = _read_yaml("\n" * (first + 1) + block)
    for number, line in enumerate(lines[last + 1 :], last + 2):
        if (stray := _STRAY_UNTIL.fullmatch(line.strip())) and not fields.get("until"):
            fields["until"], places["until",] = stray[1], number
    try:
        record = Record.model_validate(_normalized(fields, "\n".join(lines[last + 1 :])))
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        key = str(fault["loc"][0])
        wanted = f"must be {_EXPECTED[key]}" if key in _EXPECTED else f"is wrong ({fault['msg']})"
        number = places.get(fault["loc"][:2]) or places.get((key,), first + 1)
        raise Broken(number, f"`{key}` {wanted if (key,) in places else 'is missing'}") from None
    return _with_own_members(record, places), places["id",]


def _with_handles_quoted(line: str) -> str:
    """`owner: @kim` is no YAML, but can mean only one thing."""
    match = _HANDLES.fullmatch(line.rstrip())
    return f"owner: '{match[1]}'" if match else line


def _yaml_fault(error: yaml.MarkedYAMLError, line: str) -> str:
    if re.match(" *\t", line):
        return "indent this line with spaces, not tabs"
    if "mapping values" in str(error.problem) and ": " in line.partition(": ")[2]:
        return "put a value that holds a colon in quotes"
    return str(error.problem)


def _read_yaml(text: str) -> tuple[dict[str, Any], dict[tuple[object, ...], int]]:
    """Every value as the text that was typed, so that `owner: no` is a name; and the line of each key."""
    places: dict[tuple[object, ...], int] = {}
    try:
        events = gauged(yaml.parse(text, _LOADER))
        start = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        if not isinstance(start, yaml.MappingStartEvent):
            raise Broken(_line(start), "Its frontmatter is not a list of `key: value` lines")
        fields = _value(start, events, (), places)
        list(events)
    except PastLimit as error:
        raise Broken(error.line, f"It is past {error.limit}. {error.remedy}") from None
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed late, and begins where its context does.
        unclosed = any(word in (error.context or "") for word in ("flow", "quoted", "simple key"))
        mark = error.context_mark if unclosed else error.problem_mark
        at = mark.line if mark else 0
        line = "".join(text.split("\n")[at : at + 1])
        raise Broken(at + 1, f"It is not valid YAML ({_yaml_fault(error, line)})") from None
    except yaml.YAMLError:
        control = re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", text)
        raise Broken(text.count("\n", 0, control.start() if control else 0) + 1, "It has a control character") from None
    return fields, places


def _line(event: yaml.Event | None) -> int:
    return event.start_mark.line + 1 if event and event.start_mark else 1


def _value(
    start: yaml.Event, events: Iterator[yaml.Event], path: tuple[str, ...], places: dict[tuple[object, ...], int]
) -> Any:
    if isinstance(start, yaml.ScalarEvent):
        return None if not start.style and start.value in {"", "~", "null"} else start.value
    if isinstance(start, yaml.AliasEvent):
        raise Broken(_line(start), "It uses a YAML alias, which a record may not")
    items, fields = [], {}
    while not isinstance(event := next(events), yaml.CollectionEndEvent):
        if isinstance(start, yaml.SequenceStartEvent):
            items.append(_value(event, events, (*path, "-"), places))
        elif (
            not isinstance(event, yaml.ScalarEvent)
            or (key := event.value if path else _field_name(event.value)) in fields
        ):
            raise Broken(_line(event), "This key is given twice, or is not plain text")
        else:
            places[*path, key] = _line(event)
            fields[key] = _value(next(events), events, (*path, key), places)
    return items if isinstance(start, yaml.SequenceStartEvent) else fields


def _field_name(key: str) -> str:
    """Return the field that a key means, whatever its case or separator. Any other key stays as it is."""
    name = re.sub(r"[- ]+", "_", key.lower())
    return "until" if _UNTIL.fullmatch(name) else name if name in Record.model_fields else key


def _normalized(fields: dict[str, Any], body: str) -> dict[str, Any]:
    """Keys of the owner's own, such as a ticket number, are let be."""
    known = {key: value for key, value in fields.items() if key in Record.model_fields and value is not None}
    word = str(known.get("decision", "")).strip().lower()
    known["decision"] = _PAST_TENSES.get(word, word)
    # The first release's sample names the action to take in place of an answer.
    if word == Action.KEEP_SEPARATE:
        known["decision"] = Answer.ACCEPT if known.get("action") == word else Answer.REJECT
    elif word in set(Action) - {Action.DEFER}:
        known |= {"decision": Answer.ACCEPT, "action": word}
    if stamp := _TIMESTAMP.fullmatch(str(known.get("date"))):
        known |= {"date": stamp[1], "time": stamp[2]}
    if isinstance(hashes := known.get("source_hashes"), dict):
        known.setdefault("proposal", proposal_id(hashes))
    known |= {key: [known[key]] for key in ("supersedes", "spared") if isinstance(known.get(key), str)}
    if isinstance(owners := known.get("owner"), list) and all(isinstance(owner, str) for owner in owners):
        known["owner"] = ", ".join(owners)
    known["rationale"] = f"{known.get('rationale', '')}\n\n{body}".strip()
    prose = [key for key in ("rationale", "owner", "title") if isinstance(known.get(key), str)]
    return known | {key: redact(known[key]) for key in prose}


def _with_own_members(record: Record, places: dict[tuple[object, ...], int]) -> Record:
    """A keeper may be written by its name or its path."""
    ids, keeper, pack = record.source_hashes.keys(), record.keeper, record.keeper_pack
    if keeper and keeper not in ids:
        named = [skill_id for skill_id in ids if place_of(skill_id) == keeper]
        named = named or [skill for skill, member in record.members.items() if member.name == keeper and skill in ids]
        if len(named) != 1:
            raise Broken(places["keeper",], "`keeper` must be one of the ids under `source_hashes`")
        keeper = named[0]
    if pack:
        packs = sorted(set(map(pack_of, ids)))
        if not (named := [other for other in packs if pack in (other, other.removesuffix(":"))]):
            raise Broken(places["keeper_pack",], f"`keeper_pack` must be {' or '.join(packs)}")
        pack = named[0]
    # A member that was struck out by hand takes its pairs with it.
    relations = {
        relation: tuple(pair for pair in pairs if pair[0] in ids and pair[1] in ids)
        for relation, pairs in record.relations.items()
    }
    return record.model_copy(update={"keeper": keeper, "keeper_pack": pack, "relations": relations})
