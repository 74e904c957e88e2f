"""Files on their way to a model."""

import base64
import io
import json

import pytest
from PIL import Image

from graphwright_nodes.kit import Connection
from graphwright_nodes.support.models.errors import service_error
from graphwright_nodes.support.models.history import estimate_tokens
from graphwright_nodes.support.models.image_conversion import converted_image
from graphwright_nodes.support.models.images import ImageRules, UnusableImage, fitting_as_is
from graphwright_nodes.support.models.page_images import page_images
from tests.support.agents import details, marks_of
from tests.support.documents import workflow
from tests.support.exports import load, python_of
from tests.support.media import HEIC, large_photo, pdf, picture, sound
from tests.support.providers import STAND_INS
from tests.support.saved_tests import Saved, changed

INVOICE = pdf("Invoice 4711 is due in March.")
MIXED = pdf("The first page has some words on it.", None)
TAKES_PDFS = ("openai", "azure", "anthropic", "gemini", "openrouter")
TAKES_AUDIO = ("openai", "azure", "gemini", "dashscope", "openrouter")


def showing(budget=None, **config):
    node = {"llm": {"prompt": "Look.", "attachments": "given", "output": "answer", **config}}
    state = {"given": "files", "chat": "messages", "answer": "string"}
    document = workflow("START -> ask -> END", state=state, nodes={"ask": node})
    return {**document, "budget": budget} if budget else document


def show(server, files, document=None):
    given = [server.upload(name, data) for name, data in files.items()]
    return server.run(document or showing(), {"given": given})


def notes(server, run):
    return {detail["name"]: detail["note"] for detail in details(server, run, "attachment")}


def sent(model):
    return model.requests["model"][-1]["json"]["messages"]


@pytest.fixture
def stand_in(server):
    started = []

    def start(provider, name="default", **changes):
        started.append(service := STAND_INS[provider]())
        server.ok("PUT", f"/api/connections/{name}", {**service.connection, **changes})
        return service

    yield start
    for service in started:
        service.__exit__()
        assert service.refused == []


@pytest.mark.parametrize("provider", STAND_INS)
def test_each_provider_gets_an_image_and_a_pdf_or_its_text(server, stand_in, provider):
    service = stand_in(provider)
    run = show(server, {"invoice.pdf": INVOICE, "photo.png": picture()})
    assert run["status"] == "succeeded", run["error"]
    [request], as_file = service.requests, provider in TAKES_PDFS
    assert request.media == [*[("application/pdf", INVOICE)] * as_file, ("image/png", picture())]
    assert request.mentions("invoice.pdf") and request.mentions("photo.png")
    assert request.mentions("invoice 4711") != as_file
    assert marks_of(server, run) == ([] if as_file else ["pdf-as-text"])
    assert base64.b64encode(picture())[:40].decode() not in json.dumps(server.events(run))


@pytest.mark.parametrize("provider", STAND_INS)
def test_each_provider_gets_audio_or_is_not_asked(server, stand_in, provider):
    service = stand_in(provider, **({"model": "gpt-audio"} if provider in ("openai", "azure") else {}))
    run = show(server, {"call.wav": sound()})
    if provider in TAKES_AUDIO:
        assert run["status"] == "succeeded", run["error"]
        assert service.requests[0].media == [("audio/wav", sound())]
    else:
        assert "Transcribe" in run["error"]["message"]
        assert service.requests == server.events(run, "node.retrying") == []


def test_an_azure_deployment_gets_a_pdfs_text(server, stand_in):
    service = stand_in("azure")
    url = f"{service.url}/openai/deployments/support?api-version=2024-10-21"
    server.ok("PUT", "/api/connections/default", {**service.connection, "base_url": url})
    run = show(server, {"invoice.pdf": b"\r\n" + INVOICE, "photo.png": picture()})
    assert (service.requests[0].media, marks_of(server, run)) == ([("image/png", picture())], ["pdf-as-text"])


def test_a_fallback_gets_the_files_in_its_own_form(server, stand_in):
    first, second = stand_in("deepseek", model="deepseek-v4-pro"), stand_in("anthropic", "spare")
    run = show(server, {"invoice.pdf": INVOICE, "photo.png": picture()}, showing(fallback="spare"))
    assert (first.requests, marks_of(server, run), notes(server, run)) == ([], ["fallback"], {})
    assert [each.type for each in second.requests[0].media] == ["application/pdf", "image/png"]


def test_phone_photos_arrive_upright_and_within_the_limits(server, stand_in):
    service = stand_in("anthropic")
    run = show(server, {"a.heic": HEIC, "b.jpg": picture("JPEG", orientation=6), "c.jpg": large_photo()})
    assert marks_of(server, run) == ["image-changed"]
    *small, large = (each.image for each in service.requests[0].media)
    for image in small:
        assert image.size == (64, 128)
        assert image.getpixel((32, 9))[0] > 200 > image.getpixel((32, 120))[0]
    assert notes(server, run) == {
        "a.heic": "It was converted from HEIF to JPEG.",
        "b.jpg": "It was turned upright.",
        "c.jpg": f"It was scaled to {large.width} × {large.height} pixels.",
    }


def saved(image, format, **options):
    image.save(target := io.BytesIO(), format, **options)
    return target.getvalue()


@pytest.mark.parametrize(
    ("data", "change", "corner"),
    [
        (picture("BMP"), "converted from BMP to PNG", (255, 0, 0)),
        (picture(size=(4000, 10)), "scaled to 2000 × 5 pixels", (255, 0, 0)),
        (saved(Image.new("RGBA", (9, 9)), "WEBP"), "converted from WEBP to PNG", (255, 255, 255)),
        (saved(Image.new("I;16", (9, 9), 0x8000), "TIFF"), "converted from TIFF to PNG", (128, 128, 128)),
        (
            picture("GIF", save_all=True, append_images=[Image.new("RGB", (128, 64))]),
            "cut to its first frame, converted from GIF to PNG",
            (255, 0, 0),
        ),
        (picture("TIFF", save_all=True, append_images=[Image.new("RGB", (9, 9))]), "several pages", None),
        (saved(Image.new("1", (10_000, 9000)), "PNG"), "over 80 megapixels", None),
        (HEIC[:-40], "is damaged", None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_odd_images(tmp_path, data, change, corner):
    (path := tmp_path / "image").write_bytes(data)
    rules = ImageRules(("JPEG", "PNG"), 10**6, 2000)
    assert fitting_as_is(path, rules) is None
    if corner is None:
        with pytest.raises(UnusableImage, match=change):
            converted_image(path, rules)
    else:
        image = converted_image(path, rules)
        assert (image.change, Image.open(io.BytesIO(image.data)).getpixel((0, 0))) == (change, corner)


def test_documents_go_as_their_text_and_a_connection_can_take_pdfs(server, model):
    model.say("Seen.")
    show(server, {"stock.csv": b"item,count\nTea,3\n", "app.go": b"port: 80\n"})
    [message] = sent(model)
    assert message["content"].startswith("[File: stock.csv]") and message["content"].endswith("\n\nLook.")
    assert "Tea" in message["content"] and "[File: app.go]\nport: 80\n" in message["content"]
    saved = server.ok("PUT", "/api/connections/default", {**model.connection, "accepts": ["pdf"]})
    assert saved["accepts"] == ["pdf"]
    show(server, {"invoice.pdf": INVOICE})
    data = f"data:application/pdf;base64,{base64.b64encode(INVOICE).decode()}"
    assert {"type": "file", "file": {"filename": "invoice.pdf", "file_data": data}} in sent(model)[0][
        "content"
    ]
    assert "under Files" in show(server, {"photo.png": picture()})["error"]["message"]


def test_scanned_pages_go_as_images_to_a_model_that_takes_no_pdfs(server, stand_in):
    service = stand_in("ollama")
    run = show(server, {"scan.pdf": pdf(None, None), "mixed.pdf": MIXED})
    [request] = service.requests
    assert marks_of(server, run) == ["pdf-as-images"]
    assert all(
        map(request.mentions, ["scan.pdf, page 1", "scan.pdf, page 2", "some words", "mixed.pdf, page 2"])
    )
    assert [each.image.size for each in request.media] == [(1415, 2000)] * 3
    assert all(
        each.image.getpixel((9, 9))[0] > 200 > each.image.getpixel((1400, 9))[0] for each in request.media
    )


def test_a_model_that_cannot_see_gets_a_pdfs_text_but_never_an_empty_scan(server, model):
    model.say(lambda request: {"status": 400} if b"image_url" in request["body"] else "Seen.")
    run = show(server, {"mixed.pdf": MIXED})
    assert marks_of(server, run) == ["file-in-part"]
    assert "2" in notes(server, run)["mixed.pdf"]
    server.ok("PUT", "/api/connections/default", {**model.connection, "accepts": []})
    assert "`scan.pdf` is a scan" in show(server, {"scan.pdf": pdf(None)})["error"]["message"]
    assert len(model.requests["model"]) == 2


def test_a_scan_with_too_many_pages_is_refused_and_a_huge_photo_is_scaled(tmp_path):
    (path := tmp_path / "file").write_bytes(pdf(*[None] * 51))
    with pytest.raises(UnusableImage, match="51 scanned pages"):
        page_images(path, ())
    path.write_bytes(saved(Image.new("1", (8000, 6000)), "PNG"))
    assert fitting_as_is(path, ImageRules(("PNG",), 10**6, 8000)) is None


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("big.pdf", lambda: INVOICE + bytes(25 * 1024**2), "about 24 MB"),
        ("broken.png", lambda: picture()[:30], "is damaged"),
        ("data.bin", lambda: bytes(range(256)), "data.bin"),
    ],
)
def test_what_cannot_be_sent_fails_at_once(server, stand_in, name, data, words):
    service = stand_in("anthropic")
    run = show(server, {name: data()})
    assert words in run["error"]["message"]
    assert service.requests == server.events(run, "node.retrying") == []


def test_errors_quote_no_bytes_and_a_blind_model_is_asked_once(server, model):
    model.say(lambda request: {"status": 422, "json": {"detail": request["json"]["messages"]}})
    run = show(server, {"photo.png": picture()})
    assert "base64,..." in run["error"]["message"]
    assert "iVBOR" not in json.dumps(server.events(run))
    model.say({"status": 500, "json": {"error": {"message": "image input is not supported - hint: mmproj"}}})
    assert "doesn't take such a file" in show(server, {"photo.png": picture()})["error"]["message"]
    assert len(model.requests["model"]) == 1
    busy = service_error(Connection("a", "openai"), 503, "The image service is busy", {})
    assert busy.transient


def test_a_budget_counts_an_image_and_not_its_base64(server, model):
    model.say("Seen.")
    padded = {"photo.png": picture() + bytes(400_000)}
    assert show(server, padded, showing({"tokens": 3000}))["status"] == "succeeded"
    assert show(server, padded, showing({"tokens": 1000}))["error"]["code"] == "over-budget"
    part = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 400_000}}
    assert 1500 < estimate_tokens({"role": "user", "content": [part]}) < 1600


def test_a_history_shows_its_files_and_an_old_one_does_not_block_it(server, model):
    model.say("Seen.")
    photo, data = server.upload("photo.png", picture()), server.upload("data.bin", bytes(range(256)))
    chat = [
        {"role": "user", "content": "", "attachments": [photo, data]},
        {"role": "assistant", "content": "Nice."},
        {"role": "user", "content": "Again?", "attachments": [photo]},
    ]
    run = server.run(showing(history="chat", prompt=None), {"chat": chat})
    first, _, last = sent(model)
    assert [part["type"] for part in first["content"]] == ["text", "image_url", "text"]
    assert "can't see" in first["content"][-1]["text"] and "shown elsewhere" in last["content"]
    assert marks_of(server, run) == ["file-not-shown"]


def test_a_saved_test_replays_and_notices_another_file(server, model):
    model.say("Seen.")
    document = showing(attachments="given[0]")
    test = Saved(server, show(server, {"a.png": picture(), "b.png": picture(colour="green")}, document))
    test.assert_passes()
    result = test.replay(changed(document, "ask", attachments="{**given[1], 'name': 'a.png'}"))
    assert "attachments" in json.dumps(result["notes"])
    assert len(model.requests["model"]) == 1


def test_classify_sorts_each_file_in_a_map_inside_a_subgraph(server, model):
    model.say(lambda request: json.dumps({"choice": "photo" if b"image_url" in request["body"] else "other"}))
    classes = [{"port": "photo", "description": "A photo."}, {"port": "other", "description": "Else."}]
    sort = {"classify": {"attachments": "file", "classes": classes, "output": "kind"}}
    each = {"edges": ["START -> sort"], "state": {"file": "file", "kind": "string"}, "nodes": {"sort": sort}}
    state = {"given": "files", "kinds": "list"}
    over = {"map": {"over": "given", "graph": each, "inputs": {"file": "item"}, "collect": {"kinds": "kind"}}}
    outer = {"subgraph": {"graph": {"edges": ["START -> each"], "nodes": {"each": over}}}}
    document = workflow("START -> all", state=state, nodes={"all": outer})
    run = show(server, {"a.png": picture(), "b.txt": b"Words."}, document)
    assert run["output"]["kinds"] == ["photo", "other"]


def test_an_export_sends_the_same(server, model, tmp_path, monkeypatch):
    model.say("Seen.")
    files = {"mixed.pdf": MIXED, "a.heic": HEIC}
    show(server, files)
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    monkeypatch.chdir(tmp_path)
    for name in ("base_url", "model"):
        monkeypatch.setenv(f"OPENAI_{name.upper()}", model.connection[name])
    assert load(showing()).run({"given": list(files)})["answer"] == "Seen."
    on_server, exported = (request["json"]["messages"] for request in model.requests["model"])
    assert on_server == exported
    plain = workflow(
        "START -> ask", state={"a": "string"}, nodes={"ask": {"llm": {"prompt": "Hi", "output": "a"}}}
    )
    assert "pillow" not in python_of(plain) and "pillow" in python_of(showing())
