"""The manual's generated tables are current, and each stands once."""

from support.manual_tables import BLOCK, TABLES, current_pages


def test_the_generated_tables_are_current():
    pages = current_pages()
    for path, text in pages.items():
        assert path.read_text(encoding="utf-8") == text, f"{path.name}: run `make manual`"
    shown = [block[2] for text in pages.values() for block in BLOCK.finditer(text)]
    assert sorted(shown) == sorted(TABLES)
