from email.message import EmailMessage

import pytest

from graphwright_nodes.support.documents.results import UnknownEncoding, Unreadable
from tests.support.reading import reading
from tests.support.sample_documents import invoice


def test_an_email_gives_its_headers_its_best_body_and_the_names_of_its_attachments():
    found = reading("a.eml", invoice().as_bytes())
    sender, *rest = found["text"].splitlines()
    assert sender.replace('"', "") == "From: Müller, Jo <jo@example.com>"
    assert rest == [f"Subject: {'Grüße ' * 12}10 €", "Attachments: Rechnung März.pdf", "", "Größe 10⁶"]
    assert found["warnings"] == ["Left out: 1 attachment, hidden text."]


def test_a_forwarded_message_and_every_part_of_a_body_are_read():
    message = EmailMessage()
    message["Subject"] = "Fwd"
    message.set_content("See below")
    message.add_attachment("and after", disposition="inline")
    message.add_attachment(invoice())
    text = reading("a.eml", message.as_bytes())["text"]
    assert text.startswith("Subject: Fwd\n\nSee below\n\nand after\n\n[Attached message]\nFrom: ")
    assert text.endswith("Größe 10⁶")


def test_a_body_with_no_charset_needs_an_encoding():
    data = "Subject: Maß\r\n\r\nHélène\r\n".encode("cp1252")
    with pytest.raises(UnknownEncoding):
        reading("a.eml", data)
    assert reading("a.eml", data, encoding="cp1252")["text"] == "Subject: Maß\n\nHélène"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.eml", invoice().as_bytes()[:-60], "cut short"),
        ("a.eml", b"Subject: a\nContent-Type: application/pkcs7-mime\n\nMIAG", "encrypted"),
        ("a.eml", b"Only words", "isn't an e-mail"),
        ("a.msg", b"", "Save it as EML"),
    ],
    ids=["cut", "encrypted", "misnamed", "outlook"],
)
def test_an_unreadable_email_is_told_why(name, data, cause):
    with pytest.raises(Unreadable, match=cause):
        reading(name, data)


def test_a_header_is_read_in_the_charset_that_its_sender_meant():
    data = b"From: =?gb2312?Q?=E9F?=\nSubject: =?ISO-8859-1?Q?5_=80?=\n\nHi"
    assert reading("a.eml", data)["text"] == "From: 镕\nSubject: 5 €\n\nHi"
