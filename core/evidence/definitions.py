"""What a source file defines, read with tree-sitter. The grammars are installed packages."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from meditate.core.evidence.names import MAX_LENGTH, name_parts

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_SUFFIXES = {
    "python": ".py .pyi .pyw",
    "javascript": ".js .jsx .mjs .cjs",
    "typescript": ".ts .mts .cts",
    "tsx": ".tsx",
    "go": ".go",
    "rust": ".rs",
    "java": ".java",
    "c": ".c",
    "cpp": ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tpp .tcc .cu .cuh",
}
GRAMMARS = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}

# The grammars share most of their node types. Each maps to the fields that may hold its name.
_NAMING_FIELDS = {
    "name": """
        function_definition class_definition function_declaration class_declaration
        generator_function_declaration abstract_class_declaration method_definition
        function_signature method_signature abstract_method_signature property_signature
        public_field_definition variable_declarator interface_declaration enum_declaration
        type_alias_declaration internal_module module function_expression class enum_assignment
        method_declaration method_elem type_spec type_alias const_spec var_spec field_declaration
        function_item function_signature_item struct_item enum_item union_item trait_item mod_item
        type_item const_item static_item macro_definition enum_variant associated_type
        constructor_declaration compact_constructor_declaration record_declaration enum_constant
        annotation_type_declaration annotation_type_element_declaration
        struct_specifier class_specifier union_specifier enum_specifier enumerator
        namespace_definition alias_declaration concept_definition preproc_def preproc_function_def
    """,
    "declarator": "function_definition declaration field_declaration type_definition",
    "left": "assignment assignment_expression type_alias_statement",
    "property": "field_definition",
    "key": "pair",
    "type": "impl_item",
}
_FIELDS: dict[str, list[str]] = {}
for _field, _kinds in _NAMING_FIELDS.items():
    for _kind in _kinds.split():
        _FIELDS.setdefault(_kind, []).append(_field)

_VALUES = {"assignment", "assignment_expression", "variable_declarator", "pair", "declaration"}
_FUNCTIONS = ("function", "method", "constructor", "func_literal", "lambda", "closure")
_WRAPPERS = {
    "decorated_definition",
    "export_statement",
    "template_declaration",
    "lexical_declaration",
    "variable_declaration",
    "field_declaration",
}
_PREFIXES = {"attribute_item", "decorator"}
_NOT_A_SCOPE = {"self", "this", "cls", "module", "exports"}


class Definition(NamedTuple):
    name: tuple[str, ...]
    node: Node
    minor: bool
    """A prototype, a local variable or the like: shown only when nothing else has the name."""


def read_definitions(grammar: str, source: str) -> tuple[list[Definition], bool]:
    """Every definition, and whether all of the file was understood."""
    from tree_sitter import Parser

    tree = Parser(_language(grammar)).parse(source.encode("utf-8", "replace"))
    return list(_walk(tree.root_node)), not tree.root_node.has_error


@cache
def _language(grammar: str) -> Language:
    from tree_sitter import Language

    if grammar in ("typescript", "tsx"):
        module = importlib.import_module("tree_sitter_typescript")
        return Language(getattr(module, f"language_{grammar}")())
    return Language(importlib.import_module(f"tree_sitter_{grammar}").language())


def _walk(root: Node) -> Iterator[Definition]:
    # A stack, since generated code nests deeper than Python recurses.
    stack: list[tuple[Node, tuple[str, ...], tuple[str, ...], bool]] = [(root, (), (), False)]
    while stack:
        node, scope, owner, local = stack.pop()
        kind = node.type
        inner = scope
        for name in _names(node) if kind in _FIELDS else ():
            own = tuple(part for part in name[:-1] if part not in _NOT_A_SCOPE) + name[-1:]
            inner = ((owner if own != name else scope) + own)[-16:]
            yield Definition(inner, node, _is_minor(node, local))
        if "class" in kind and inner != scope:
            owner = inner
        local = local or (any(word in kind for word in _FUNCTIONS) and "declarator" not in kind)
        stack.extend((child, inner, owner, local) for child in node.named_children)


def _names(node: Node) -> Iterator[tuple[str, ...]]:
    if node.type.endswith("_specifier") and node.child_by_field_name("body") is None:
        return  # a use of `struct x`, not its definition
    for field in _FIELDS[node.type]:
        for child in node.children_by_field_name(field):
            if child.type == "variable_declarator":
                continue  # Java's; it is a definition of its own
            several = child.type in ("pattern_list", "tuple_pattern", "object_pattern")
            for target in child.named_children if several else [child]:
                if target.type.startswith("subscript") or not target.is_named:
                    continue
                if name := name_parts(_text(_declared(target)).strip("\"'")):
                    yield _receiver(node) + name


def _declared(node: Node) -> Node:
    """The name inside a C declarator such as `*(*name)(int)`."""
    while node.type.endswith("_declarator") and node.named_child_count:
        node = node.child_by_field_name("declarator") or node.named_children[-1]
    return node


def _receiver(node: Node) -> tuple[str, ...]:
    receiver = node.child_by_field_name("receiver")
    return name_parts(_text(receiver)) if receiver else ()


def _is_minor(node: Node, local: bool) -> bool:
    if node.type in ("declaration", "field_declaration", "function_expression"):
        declarator = node.child_by_field_name("declarator")
        return local or declarator is None or declarator.type != "init_declarator"
    if node.type not in _VALUES:
        return False
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    holds_code = value is not None and any(word in value.type for word in _FUNCTIONS)
    exported = node.type == "assignment_expression" and value and value.type == "identifier"
    return not holds_code and (local or node.type == "pair" or bool(exported))


def lines_of(node: Node) -> tuple[int, int]:
    """Its lines, with its decorators, attributes and template header."""
    row, column = node.end_point
    last = row + 1 if column else row
    while (parent := node.parent) and parent.type in _WRAPPERS:
        if (before := node.prev_named_sibling) and before.type == node.type:
            break  # the second name of `const a = 1, b = 2`
        node = parent
    while (before := node.prev_named_sibling) and before.type in _PREFIXES:
        node = before
    first = node.start_point[0] + 1
    return first, max(first, last)


def _text(node: Node) -> str:
    if node.end_byte - node.start_byte > MAX_LENGTH:
        return ""  # an expression, not a name
    return (node.text or b"").decode("utf-8", "replace")
