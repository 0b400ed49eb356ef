from hypothesis import given
from hypothesis import strategies as st

from meditate.core.markdown import read_blocks, read_list_blocks, with_cell
from meditate.core.textfile import Splice, TextFile

LINES = [
    "",
    "",
    "## a",
    "### b",
    "#c",
    "- x",
    "  y",
    "* z",
    "  - n",
    "1. o",
    "-",
    "text",
    "---",
    "```",
    "<!--",
    "-->",
    "> q",
    "| a | b |",
    "|-|-|",
    "    code",
    "  ## d",
]


def items_by_heading(blocks):
    title = None
    for block in blocks:
        if block.kind == "heading":
            title = (block.start, block.title)
        elif block.kind == "item":
            yield title, block


@given(st.lists(st.sampled_from(LINES), max_size=25))
def test_skipping_empty_sections_finds_the_same_items(lines):
    file = TextFile.parse("a.md", "\n".join(lines).encode())
    assert list(items_by_heading(read_list_blocks(file))) == list(
        items_by_heading(read_blocks(file))
    )


@given(st.text("ab \r\n\x0c\u2028é"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_a_file_is_written_back_as_it_was_read(text, encoding):
    data = text.encode(encoding)
    assert TextFile.parse("a.md", data).edited([]).encode() == data


def test_new_lines_follow_their_neighbours_and_the_end_stays_open():
    file = TextFile.parse("a.md", b"a\nb\r\nc\r\nd")
    assert (
        file.edited([Splice(2, 2, ["x"]), Splice(4, 4, ["y"])]).encode()
        == b"a\nb\r\nx\r\nc\r\nd\r\ny"
    )
    assert file.edited([Splice(3, 4)]).encode() == b"a\nb\r\nc"


def test_a_cell_is_replaced_with_its_padding():
    assert with_cell("| a \\| b |  3  ||", 1, "12") == "| a \\| b |  12  ||"
