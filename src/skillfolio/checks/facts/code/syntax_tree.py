"""One kind of syntax tree for Python, shell, JavaScript and TypeScript, so that a rule is written once."""

import importlib
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from skillfolio.skill.text_file import TextFile

if TYPE_CHECKING:
    from tree_sitter import Parser

# Deeper code was generated, and climbing it from every node would take quadratic time.
MAX_DEPTH = 200

_TYPES = {
    "function": "function_definition function_declaration function_expression arrow_function method_definition "
    "generator_function_declaration generator_function lambda",
    "call": "call call_expression new_expression command",
    "assign": "assignment augmented_assignment named_expression variable_declarator assignment_expression "
    "augmented_assignment_expression variable_assignment public_field_definition field_definition",
    "pair": "keyword_argument pair default_parameter typed_default_parameter",
    "try": "try_statement",
    "handler": "except_clause catch_clause",
    "if": "if_statement elif_clause conditional_expression ternary_expression case_item switch_case case_clause",
    "loop": "for_statement for_in_statement c_style_for_statement while_statement do_statement list_comprehension "
    "set_comprehension dictionary_comprehension generator_expression",
    "return": "return_statement",
    "raise": "raise_statement throw_statement",
    "jump": "break_statement continue_statement",
    "assert": "assert_statement",
    "string": "string template_string raw_string word",
    "slot": "interpolation template_substitution simple_expansion expansion command_substitution",
    "number": "integer number",
    "name": "identifier variable_name special_variable_name shorthand_property_identifier "
    "shorthand_property_identifier_pattern",
    "member": "attribute member_expression",
    "index": "subscript subscript_expression",
    "list": "list tuple array set",
    "mapping": "dictionary object",
    "binary": "binary_operator binary_expression comparison_operator",
    "block": "block statement_block compound_statement do_group module program",
    "wrapper": "await await_expression parenthesized_expression as_expression non_null_expression",
    "comment": "comment",
}
_KINDS = {name: kind for kind, names in _TYPES.items() for name in names.split()}
_GRAMMARS = {
    "python": ("tree_sitter_python", "language"),
    "shell": ("tree_sitter_bash", "language"),
    "javascript": ("tree_sitter_javascript", "language"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Node:
    """`type` is the grammar's own word for it, and `kind` the one that the languages share, where they do."""

    __slots__ = ("children", "end", "field", "kind", "line", "parent", "source", "start", "type")

    def __init__(self, type_: str, field: str | None, span: tuple[int, int], line: int, source: bytes) -> None:
        self.type, self.kind, self.field = type_, _KINDS.get(type_, type_), field
        self.start, self.end = span
        self.line, self.source = line, source
        self.parent: Node | None = None
        self.children: list[Node] = []

    @property
    def text(self) -> str:
        return self.source[self.start : self.end].decode(errors="replace")

    def child(self, *fields: str) -> "Node | None":
        return next((child for child in self.children if child.field in fields), None)

    def text_of(self, *fields: str) -> str:
        return child.text if (child := self.child(*fields)) else ""

    @property
    def parts(self) -> "list[Node]":
        return [child for child in self.children if child.kind != "comment"]

    def walk(self, *kinds: str, into_functions: bool = True) -> "Iterator[Node]":
        """Itself and all below it, in the order of the text."""
        pending = [self]
        while pending:
            node = pending.pop()
            if not kinds or node.kind in kinds:
                yield node
            if into_functions or node.kind != "function" or node is self:
                pending += reversed(node.children)

    def ancestors(self) -> "Iterator[Node]":
        node = self
        while node.parent:
            yield (node := node.parent)

    def around(self, *kinds: str) -> "Iterator[Node]":
        """What encloses it within its own function, innermost first."""
        for node in self.ancestors():
            if not kinds or node.kind in kinds:
                yield node
            if node.kind == "function":
                return

    @property
    def scope(self) -> "Node":
        """Its function, or else the whole file."""
        return next((node for node in self.ancestors() if node.kind == "function" or not node.parent), self)

    def holds(self, other: "Node") -> bool:
        return self.start <= other.start and other.end <= self.end

    @property
    def inner(self) -> "Node":
        """Without `await`, brackets and casts."""
        return self.parts[0].inner if self.kind == "wrapper" and self.parts else self

    @property
    def outer(self) -> "Node":
        return self.parent.outer if self.parent and self.parent.kind == "wrapper" else self

    @property
    def content(self) -> str:
        """A string without its quotes."""
        text = self.text
        if self.kind != "string" or self.type == "word":
            return text
        if self.children and self.children[0].type == "string_start":
            return self.source[self.children[0].end : self.children[-1].start].decode(errors="replace")
        return text[1:-1]

    @property
    def literal(self) -> str | None:
        """The value of a string into which nothing is put."""
        is_plain = self.kind == "string" and not any(child.kind == "slot" for child in self.children)
        return self.content if is_plain else None

    @property
    def number(self) -> int | None:
        digits = self.text.replace("_", "") if self.kind == "number" else ""
        return int(digits) if digits.isdecimal() and len(digits) < 18 else None


class Tree:
    def __init__(self, nodes: list[Node], error_line: int | None) -> None:
        # In the order of the text, the root first.
        self.nodes = nodes
        self.error_line = error_line


@cache
def _parser(grammar: str) -> "Parser":
    from tree_sitter import Language, Parser

    module, function = _GRAMMARS[grammar]
    return Parser(Language(getattr(importlib.import_module(module), function)()))


def parse(file: TextFile) -> Tree | None:
    """None for another language, and for code that is nested too deep. A syntax error leaves the rest of the tree."""
    grammar = "tsx" if file.name.lower().endswith(".tsx") else file.language
    if grammar not in _GRAMMARS:
        return None
    source = file.text.encode(errors="replace")
    parsed = _parser(grammar).parse(source)
    cursor, is_broken, is_shell = parsed.walk(), parsed.root_node.has_error, grammar == "shell"
    nodes: list[Node] = []
    parents: list[Node] = []
    errors: list[int] = []
    while (raw := cursor.node) is not None and len(parents) <= MAX_DEPTH:
        if is_broken and (raw.is_error or raw.is_missing):
            errors.append(raw.start_point[0] + 1)
        if raw.is_named:
            # To the shell's grammar, a list is `a && b`.
            type_ = "chain" if is_shell and raw.type == "list" else raw.type
            nodes.append(node := Node(type_, cursor.field_name, raw.byte_range, raw.start_point[0] + 1, source))
            if parents:
                node.parent = parents[-1]
                parents[-1].children.append(node)
            if cursor.goto_first_child():
                parents.append(node)
                continue
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return Tree(nodes, max(errors[:2], default=1) if is_broken else None)
            parents.pop()
    return None
