from tests.support.reading import passages, reading
from tests.support.sample_documents import deck


def test_slides_are_read_in_order_without_what_is_hidden():
    found = reading("a.pptx", deck())
    assert found["text"].split("\n\n") == [
        *(
            "# Slide 1: Plan",
            "- Sell 10⁶\n   b) Hire\n   c) Train",
            "Grouped",
            "Notes: Speak up",
            "# Slide 3",
        ),
        "| Region | Units |\n| --- | --- |\n| North | 1 |\n| North | 2 |",
        "Chart: Growth",
        "|  | Share | Goal |\n| --- | --- | --- |\n| 2026-01-31 |  | 50% |\n| 2026-02-28 | 7% | 60% |",
    ]
    assert found["warnings"] == ["Left out: 1 hidden slide, hidden text, 1 picture."]
    assert [piece.page for piece in passages("a.pptx", deck()).pieces] == [1, 3]
