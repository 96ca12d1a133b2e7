"""Skills on which agents' loaders differ. Each has a name of its own, so that one run of an agent judges them all."""

from homes import write
from inventories import link
from support import write_skill

_PLAIN = "---\nname: {name}\ndescription: Handles one case.\n---\n\n# Heading\n\nText.\n"


def _with(lines):
    return _PLAIN.replace("case.\n", f"case.\n{lines}\n")


def _described(value):
    return _PLAIN.replace(" Handles one case.", value)


def _named(value):
    return _PLAIN.replace("{name}", value)


# By folder: the text of its SKILL.md.
TEXTS = {
    "plain": _PLAIN,
    "crlf": _PLAIN.replace("\n", "\r\n"),
    "bom": "\ufeff" + _PLAIN,
    "no-frontmatter": "# Heading\n\nText.\n",
    "empty-file": "",
    "empty-frontmatter": "---\n---\n\nText.\n",
    "blank-first-line": "\n" + _PLAIN,
    "unclosed": _PLAIN.replace("case.\n---", "case."),
    "no-body": _PLAIN.partition("\n\n")[0],
    "spaces-after-fence": _PLAIN.replace("---", "--- "),
    "no-name": _PLAIN.replace("name: {name}\n", ""),
    "no-description": _PLAIN.replace("description: Handles one case.\n", ""),
    "empty-description": _described(' ""'),
    "unquoted-colon": _described(" Use when: asked."),
    "colon-in-other-field": _with("compatibility: Needs: git"),
    "unclosed-quote": _described(' "Handles one case.'),
    "unclosed-list": _with("tags: [one, two"),
    "tab-indent": _with("metadata:\n\tauthor: me"),
    "stray-line": _with("just some words"),
    "key-twice": _with("license: MIT\nlicense: MIT"),
    "description-twice": _with("description: Handles another."),
    "list-description": _described("\n  - One\n  - Two"),
    "bracket-description": _described(" [One, Two]"),
    "number-description": _described(" 42"),
    "folded-description": _described(" >\n  Handles one\n  case."),
    "literal-description": _described(" |\n  Handles one\n  case."),
    "wrapped-description": _described(" Handles one\n  case."),
    "markup-description": _described(""" Handles <a> & "b" and 'c'."""),
    "chinese-description": _described(" 处理一种情况。"),
    "fence-in-description": _described(" Handles --- one case."),
    "description-1024": _described(" " + "d" * 1024),
    "description-1025": _described(" " + "d" * 1025),
    "description-2000": _described(" " + "d" * 2000),
    "two-bracket-hint": _with("argument-hint: [file] [mode]"),
    "one-bracket-hint": _with("argument-hint: [file]"),
    "number-name": _named("123"),
    "other-name": _named("not-its-folder"),
    "upper-name": _named("Upper-Name"),
    "spaced-name": _named("two words"),
    "colon-name": _named("ns:name"),
    "slash-name": _named("one/two"),
    "underscore-name": _named("under_score.dot"),
    "accented-name": _named("café"),
    "name-64": _named("n" * 64),
    "name-65": _named("n" * 65),
    "manual-only": _with("disable-model-invocation: true"),
    "model-only": _with("user-invocable: false"),
    "when-to-use": _with("when_to_use: When asked."),
    "for-paths": _with("paths: src/**/*.py"),
    "for-path-list": _with("paths:\n  - src/**/*.py"),
    "tool-list": _with("allowed-tools:\n  - Read\n  - Grep"),
    "unknown-field": _with("colour: blue"),
    "over-a-megabyte": _PLAIN + "Text of twenty bytes" * 53_000,
    "just-over-a-million": _PLAIN + "Text of twenty bytes" * 50_100,
    "node_modules/in-modules": _PLAIN,
    "node_modules/package/skills/in-package": _PLAIN,
    ".dotted": _named("dotted"),
    ".hidden/in-dot-folder": _PLAIN,
    "plain/inside-a-skill": _PLAIN,
    "topic/two-deep": _PLAIN,
    "a/b/c/d/e/six-deep": _PLAIN,
    "a/b/c/d/e/f/seven-deep": _PLAIN,
    "twin-a": _named("twin").replace("Handles one case.", "twin-a"),
    "twin-b": _named("twin").replace("Handles one case.", "twin-b"),
}


def write_edge_skills(root, elsewhere):
    for folder, text in TEXTS.items():
        write(root / folder / "SKILL.md", text.format(name=folder.rpartition("/")[2]).encode())
    write(root / "utf-16/SKILL.md", _named("utf-16").encode("utf-16"))
    write(root / "latin-1/SKILL.md", (_named("latin-1") + "Café.\n").encode("latin-1"))
    write(root / "lower-case/skill.md", _named("lower-case"))
    write(root / "loose.md", _named("loose"))
    write_skill(root / "explicit-only", files={"agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"})
    link(root / "linked-folder", write_skill(elsewhere / "linked-folder"))
    link(root / "linked-file/SKILL.md", write_skill(elsewhere / "linked-file") / "SKILL.md")
    link(root / "dangling", elsewhere / "nowhere")
