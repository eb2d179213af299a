import pytest

from groundtree.engine.corpora.spreadsheet import parse_sheet, read_sheet
from groundtree.engine.errors import InputError

COLUMNS = {"word": ("item",), "weight": ()}
CLEAN = [("dog", 0.5), ("a, b", 0.25)]


@pytest.fixture
def read(tmp_path):
    def rows(text):
        (path := tmp_path / "a.csv").write_bytes(text.encode())
        return [(row.text("word"), row.number("weight")) for row in read_sheet(path, COLUMNS)]

    return rows


@pytest.mark.parametrize(
    "text",
    [
        'word,weight\ndog,0.5\n"a, b",.25\n',
        '\ufeffword,weight\r\ndog,0.5\r\n"a, b",0.25',
        'word,weight\rdog,0.5\r"a, b",0.25\r',
        "WORD;Weight\ndog;0,5\na, b;0,25\n",
        "sep=;\nItem ; weight;;\n;;;\ndog ; 50%;;\n\na, b;25%;;\n",
        "Word, weight and so on: study 2\n\nweight\tnote\tword\n0.5\t\tdog\n0.25\tx\ta, b\n",
        'My words,\n,\nword,weight\ndog,0.5\nword,weight\n"a, b",0.25\n,\n',
    ],
)
def test_files_as_spreadsheets_save_them_read_like_a_clean_one(read, text):
    assert read(text) == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "a.csv:1: no column is called word or weight"),
        ("title\nword,size\ndog,1", "a.csv:2: no column is called weight"),
        ("word,weight\n", "a.csv:1: there are no rows"),
        ("word,Word,weight\na,b,1", "a.csv:1: two columns are called word"),
        ("word,weight\ndog,1\na,b,1", "a.csv:3: 3 cells where the table has 2; put quotes"),
        ("word,weight\ndog", "a.csv:2: 1 cells"),
        ('word,weight\n"two\nlines",1\n"open,1\nnext,2', "a.csv:4: a quotation mark"),
        ("t\n\nword,weight\n\ndog,nan", "a.csv:5: the weight 'nan' is not a number"),
        ("word;weight\ndog;1,234", "a.csv:2: the comma .* could mark thousands or decimals"),
        ("word,weight\n,1", "a.csv:2: the word is empty"),
    ],
)
def test_what_is_malformed_is_refused_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_quotation_mark_between_tabs_may_be_text():
    text = 'text\tn\n"No, he said\t1\n"Say ""no"", then"\t2\n"No"\t3\n'
    rows = parse_sheet(text, "a.tsv", {"text": ()}, bare_quotes=True)
    assert [row.cells["text"] for row in rows] == ['"No, he said', 'Say "no", then', '"No"']
