"""A scripted model in a process of its own, so that neither side shares an interpreter with it.

The prompt says what it does: WAIT, STREAM, or for any other, 1 KB of new words.
"""

import multiprocessing
import random
import string
import time
from contextlib import contextmanager

from tests.support.services import Service

WAIT, WAIT_SECONDS = "wait", 2
STREAM, TOKENS_A_SECOND, STREAM_SECONDS = "stream", 25, 10


def prose(seed):
    """Gives 1 KB at a time of made-up words, which compress no better than real ones."""
    chance = random.Random(seed)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 9))) for _ in range(5000)]
    while True:
        yield " ".join(chance.choices(words, k=300))[:1024]


def _timed_tokens():
    """Each token is the moment at which it was sent."""
    time.sleep(1 + random.random())  # The watcher subscribes meanwhile, and the streams fall out of step.
    for _ in range(TOKENS_A_SECOND * STREAM_SECONDS):
        yield f"{time.time():.4f} "
        time.sleep(1 / TOKENS_A_SECOND)


def _serve(pipe):
    texts = prose("model")

    def reply(request):
        prompt = request["json"]["messages"][-1]["content"]
        if prompt == WAIT:
            return {"text": "Done waiting.", "delay": WAIT_SECONDS}
        return {"text": "", "tokens": _timed_tokens() if prompt == STREAM else [next(texts)]}

    with Service({"model": [reply]}) as service:
        pipe.send(service.connection)
        pipe.recv()


@contextmanager
def scripted_model():
    """Gives the connection to it."""
    near, far = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_serve, args=(far,), daemon=True)
    process.start()
    try:
        yield near.recv()
    finally:
        near.send("stop")
        process.join()
