"""Which findings `skillfolio fix` can mend. It passes over any case that it cannot show to be right."""

from typing import Literal, NamedTuple

Tier = Literal["safe", "risky"]


class Repair(NamedTuple):
    # The usual one. A safe repair is risky in a case where its proof fails.
    tier: Tier
    # Of `check`, `scorecard` and `lifecycle`.
    codes: tuple[str, ...]
    # Whether a file can hold several such findings, of which it mends only some.
    by_line: bool = False


_MIRROR_FAULTS = (
    *("DIR-MISSING", "SKILL-FILE-MISSING", "FRONTMATTER-MISSING", "NAME-MISSING", "NAME-MISMATCH"),
    *("FIELD-DRIFT", "BODY-DRIFT", "ASSET-MISSING", "ASSET-DRIFT", "RUN-BIT-DRIFT"),
)
_NO_FIELD = ("missing_name", "missing_description", "D4-E1")
_NO_FILE = ("broken_link", "missing_bundled_file", "D6-E5", "D6-W3")

REPAIRS = {
    "encoding": Repair("safe", ("file_encoding",)),
    "blank-lines": Repair("safe", ("frontmatter_not_first",)),
    "yaml": Repair("safe", ("invalid_frontmatter_yaml", "invalid_name_type", "invalid_description_type", "D4-E1")),
    "nested-field": Repair("safe", _NO_FIELD),
    "missing-name": Repair("safe", ("missing_name", "D4-E1", "SKA-NAME-MISSING")),
    "link-case": Repair("safe", _NO_FILE, by_line=True),
    "backslashes": Repair("safe", ("windows_path", "broken_link"), by_line=True),
    "mirror": Repair("safe", tuple(f"SKA-MIRROR-{fault}" for fault in _MIRROR_FAULTS)),
    "close-fence": Repair("risky", ("missing_frontmatter", "invalid_frontmatter_yaml", "D4-E1")),
    "key-case": Repair("risky", _NO_FIELD),
    "name-format": Repair("risky", ("invalid_name_format", "name_contains_xml", "SKA-NAME-MISMATCH")),
    "name-mismatch": Repair("risky", ("name_differs_from_folder", "SKA-NAME-MISMATCH")),
    "file-name": Repair("risky", ("misnamed_skill_file",)),
    "link-target": Repair("risky", ("broken_link", "link_outside_skill", "D6-E5", "D6-W3"), by_line=True),
    "invisible": Repair("risky", ("invisible_characters",)),
}
# By code, the tier of its safest repair.
FIXABLE: dict[str, Tier] = {code: repair.tier for repair in reversed(REPAIRS.values()) for code in repair.codes}


def tier_of(code: str) -> Tier | None:
    return FIXABLE.get(code)
