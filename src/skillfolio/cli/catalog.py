"""Every command: its line in the list, and its examples. Help and completion need no other import."""

from typing import NamedTuple


class CommandHelp(NamedTuple):
    summary: str
    # What follows the command's own words.
    examples: tuple[str, ...] = ()


# Each is a module of this package that defines a function, or a group of subcommands, of its own name.
COMMANDS = {
    "audit": CommandHelp(
        "List your skills, what changed, and what to do.",
        (
            "",
            "~/skills --mode manual",
            "--provider codex --json",
            "--quiet --fail-on risk",
            "skills --base main --format markdown",
        ),
    ),
    "diff": CommandHelp("Show what changed inside a skill.", ("", "pdf", "--stat")),
    "restore": CommandHelp("Put an earlier version of a skill back.", ("pdf", "pdf --merge --apply")),
    "show": CommandHelp("List the open alerts and proposals, or show one in full.", ("", "p-0846")),
    "compare": CommandHelp("Show two skills side by side.", ("skills/pdf skills/pdf-tools", "pdf docx --json")),
    "providers": CommandHelp(
        "Show what each agent loads, and what that costs.", ("", "--provider claude-code --all", "--ask")
    ),
    "fit": CommandHelp(
        "Make each agent's list of skills fit its budget.",
        ("--usage", "--usage --pin pdf --apply", "--provider gemini --budget 12000", "--profile writing --apply"),
    ),
    "route": CommandHelp(
        "Show which skills an agent is likely to pick for a request.",
        ('"write the release notes"', "--root ~/skills --prompts requests.jsonl", '--search "merge PDF files"'),
    ),
    "vet": CommandHelp(
        "Compare a skill or pack with yours before you install it.",
        ("~/Downloads/pdf.zip", "./new-pack --root ~/.claude/skills"),
    ),
    "review": CommandHelp("Answer the open alerts and proposals.", ("", "--reviewer claude")),
    "decide": CommandHelp(
        "Record your answer to one proposal or alert.",
        (
            'p-0846 --decision accept --keep pdf --rationale "Newer."',
            'p-87bb --decision reject --rationale "Two audiences."',
            'p-5c1e --decision defer --until 2030-01-31 --rationale "Later."',
        ),
    ),
    "decisions": CommandHelp("List your decisions, and whether each still holds.", ("", "--json")),
    "migrate": CommandHelp("Apply a decision, or undo it.", ("plan d-3fa9", "apply m-81c0", "rollback m-81c0")),
    "wiki": CommandHelp(
        "Write Markdown pages for a wiki.", ("~/team-wiki", "docs --check", "github-wiki --layout flat")
    ),
    "report": CommandHelp("Write an audit as one HTML page.", ("--html skills.html", "--html brief.html --max-text 0")),
    "bundle": CommandHelp("Write skillfolio itself as an agent skill.", ("~/.claude/skills/skillfolio",)),
    "check": CommandHelp(
        "Check skills for defects and dangers.",
        ("skills/pdf", "skills --write-baseline known.json", "skills --baseline known.json --format github"),
    ),
    "scorecard": CommandHelp(
        "Score one skill in seven dimensions.", ("skills/pdf", "pdf --depth l2 --hub-command 'clawhub inspect'")
    ),
    "lifecycle": CommandHelp(
        "Check lifecycle fields, review age and mirrors.",
        ("--strict", "--canonical skills --mirror .claude/skills"),
    ),
    "rate": CommandHelp(
        "Rate visibility, determinism and composability.", ("", "~/.claude/skills --output ratings.md")
    ),
    "fix": CommandHelp("Show repairs as a diff, or make them.", ("skills", "skills --apply", ". --mirrors")),
    "rules": CommandHelp("List the rules, or explain one.", ("", "broken_link", "scorecard")),
    "verify": CommandHelp("Check a stored run's hashes and claims again.", ("", "--json")),
    "stage": CommandHelp("Run a single stage of the audit.", ("inventory ~/skills", "similarity --json")),
}

# By the words that call each.
ENTRIES = COMMANDS | {
    "migrate plan": CommandHelp(
        "List what a decision would write, and what would be lost.",
        ("--accepted", "d-3fa9", "d-3fa9 --kind link --prompts requests.jsonl"),
    ),
    "migrate apply": CommandHelp("Back up, then write what a plan lists.", ("m-81c0", "m-81c0 --yes")),
    "migrate rollback": CommandHelp("Undo an applied plan.", ("m-81c0", "m-81c0 --yes")),
    "migrate show": CommandHelp("Show a plan in full.", ("m-81c0",)),
    "migrate list": CommandHelp("List the plans, oldest first.", ("",)),
}

FIRST_STEPS = {
    "See what changed, every day": ("audit", "diff"),
    "Make the skill list fit": ("fit --usage --apply",),
    "Consolidate, and undo if needed": (
        "audit --mode manual",
        "review",
        "migrate rollback PLAN",
    ),
    "Stage a wiki": ("wiki ~/team-wiki",),
}
