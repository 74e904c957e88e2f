from reportlab.platypus import Table

from tests.support.documents import workflow
from tests.support.exports import load
from tests.support.reading import reading
from tests.support.sample_documents import deck, invoice, laid_out
from tests.support.word_xml import p, word


def test_an_export_reads_each_format_as_the_server_does(tmp_path, monkeypatch):
    files = {
        "a.docx": word(p("Terms")),
        "a.pptx": deck(),
        "a.eml": invoice().as_bytes(),
        "a.pdf": laid_out(
            "10<super>6</super>", Table([["a", "b"]] * 2, style=[("GRID", (0, 0), (-1, -1), 1, "black")])
        ),
        "a.html": b"<nav>Home</nav><article><p>" + b"A sentence of the article. " * 20,
    }
    nodes = {"read": {"read": {"file": "file", "output": "text", "main_text": True}}}
    monkeypatch.chdir(tmp_path)
    program = load(workflow("START -> read", state={"file": "file", "text": "string"}, nodes=nodes))
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
        assert program.run({"file": name})["text"] == reading(name, data, main_text=True)["text"]
