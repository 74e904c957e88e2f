from tests.documents.test_mail import invoice
from tests.documents.test_pdf import GRID, ITEMS, Table, laid_out
from tests.documents.test_slides import deck
from tests.documents.test_word import FRACTION, p, word
from tests.support.documents import workflow
from tests.support.exports import load
from tests.support.reading import reading


def test_an_export_reads_each_format_as_the_server_does(tmp_path, monkeypatch):
    files = {
        "a.docx": word(p("Half: ", FRACTION)),
        "a.pptx": deck(),
        "a.eml": invoice().as_bytes(),
        "a.pdf": laid_out("10<super>6</super>", Table(ITEMS, 90, style=[GRID])),
        "a.html": b"<nav>Home</nav><article><p>" + b"A sentence of the article. " * 20,
    }
    nodes = {"read": {"read": {"file": "file", "output": "text", "main_text": True}}}
    monkeypatch.chdir(tmp_path)
    program = load(workflow("START -> read", state={"file": "file", "text": "string"}, nodes=nodes))
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
        assert program.run({"file": name})["text"] == reading(name, data, main_text=True)["text"]
