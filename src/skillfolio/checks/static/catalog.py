"""Every rule of the static check. Importing a module of rules is what registers them."""

from typing import Any

from skillfolio.checks.rule import Rule
from skillfolio.checks.static import (  # noqa: F401
    adversarial,
    body,
    checkout,
    description,
    discovery,
    efficiency,
    harm,
    isolation,
    links,
    metadata,
    network,
    portability,
    privilege,
    secrets,
    structure,
    traversal,
    wording,
)
from skillfolio.checks.static.neighbours import NEIGHBOUR_RULES
from skillfolio.checks.static.rules import STATIC as STATIC

# The order of the manual and of `skillfolio rules`.
_ORDER = """
    adversarial_instruction hidden_instruction invisible_characters
    missing_body body_too_long
    conflict_markers lfs_pointer link_as_text
    missing_description empty_description invalid_description_type description_contains_xml description_too_long
    description_cut_short description_pov
    vague_description catch_all_description description_without_trigger
    inline_script inline_reference
    credential_exfiltration remote_shell destructive_command login_key_added
    missing_bundled_file undeclared_variable undeclared_tool
    broken_link link_outside_skill
    missing_name invalid_name_type name_contains_xml invalid_name_format reserved_name_term name_differs_from_folder
    misspelled_field unsupported_field invalid_compatibility
    network_access remote_code_execution
    windows_path user_home_path
    broad_allowed_tools
    hardcoded_secret
    unscanned_file misnamed_skill_file file_encoding missing_frontmatter frontmatter_not_first
    invalid_frontmatter_yaml unsupported_yaml
    path_traversal
    time_sensitive_content
    duplicate_name competing_description
"""

STATIC.sort(_ORDER.split())
NEIGHBOUR_RULES.sort(_ORDER.split())
CHECK: dict[str, Rule[Any]] = STATIC.by_code | NEIGHBOUR_RULES.by_code
