"""Every command: its line in the list, and its examples. Help and completion need no other import."""

from typing import NamedTuple


class Entry(NamedTuple):
    summary: str
    # What follows the command's own words.
    examples: tuple[str, ...] = ()


# Each is a module of this package that defines a function, or a group of subcommands, of its own name.
COMMANDS = {
    "audit": Entry(
        "List your skills, what changed, and what to do.",
        ("", "~/skills --mode manual", "--provider codex --json", "skills --fail-on new"),
    ),
    "show": Entry("List the open proposals, or show one with its evidence.", ("", "p-0846")),
    "compare": Entry("Show two skills side by side.", ("skills/pdf skills/pdf-tools", "pdf docx --json")),
    "providers": Entry("Show what each agent loads, and what that costs.", ("", "--provider claude-code --all")),
    "route": Entry(
        "Show which skills a request would draw.",
        ('"write the release notes"', "--root ~/skills --prompts requests.jsonl"),
    ),
    "vet": Entry(
        "Say what a skill or pack would add, before you install it.",
        ("~/Downloads/pdf.zip", "./new-pack --root ~/.claude/skills"),
    ),
    "review": Entry("Answer the open proposals, each with one key.", ("", "--reviewer 'claude -p'")),
    "decide": Entry(
        "Record your answer to one proposal.",
        (
            'p-0846 --decision accept --keep pdf --rationale "Newer."',
            'p-87bb --decision reject --rationale "Two audiences."',
            'p-5c1e --decision defer --until 2030-01-31 --rationale "Later."',
        ),
    ),
    "decisions": Entry("List your decisions, and whether each still holds.", ("", "--json")),
    "migrate": Entry("Carry a decision out, or roll it back.", ("plan d-3fa9", "apply m-81c0", "rollback m-81c0")),
    "wiki": Entry("Stage Markdown pages for a wiki.", ("~/team-wiki", "docs --check")),
    "report": Entry("Write an audit as one HTML page.", ("--html skills.html", "--html brief.html --max-text 0")),
    "bundle": Entry("Write skillfolio itself as an agent skill.", ("~/.claude/skills/skillfolio",)),
    "check": Entry(
        "Check skills for defects and dangers.",
        ("skills/pdf", "skills --write-baseline known.json", "skills --baseline known.json --format github"),
    ),
    "scorecard": Entry(
        "Score one skill in seven dimensions.", ("skills/pdf", "pdf --depth l2 --hub-command 'clawhub inspect'")
    ),
    "lifecycle": Entry(
        "Check lifecycle fields, review age and mirrors.",
        ("--strict", "--canonical skills --mirror .claude/skills"),
    ),
    "rate": Entry("Rate visibility, determinism and composability.", ("", "~/.claude/skills --output ratings.md")),
    "fix": Entry("Show repairs as a diff, or make them.", ("skills", "skills --apply", ". --mirrors")),
    "rules": Entry("List the rules, or explain one.", ("", "broken_link", "scorecard")),
    "verify": Entry("Check a stored run's hashes and claims again.", ("", "--json")),
    "stage": Entry("Run one worker by hand.", ("inventory ~/skills", "similarity --json")),
}

# By the words that call each.
ENTRIES = COMMANDS | {
    "migrate plan": Entry(
        "List what a decision would write, and what would be lost.",
        ("d-3fa9", "d-3fa9 --kind link --prompts requests.jsonl"),
    ),
    "migrate apply": Entry("Back up, then write what a plan lists.", ("m-81c0", "m-81c0 --yes")),
    "migrate rollback": Entry("Put back what a plan changed.", ("m-81c0", "m-81c0 --yes")),
    "migrate show": Entry("Show a plan whole.", ("m-81c0",)),
    "migrate list": Entry("List the plans, oldest first.", ("",)),
}

FIRST_STEPS = {
    "See what changed, every day": ("audit",),
    "Consolidate, with a way back": (
        "audit --mode manual",
        "review",
        "migrate plan DECISION",
        "migrate apply PLAN",
        "migrate rollback PLAN",
    ),
    "Stage a wiki": ("wiki ~/team-wiki",),
}
