"""Makes a CPython with no files and no OpenSSL behave like the one on a user's machine."""

import builtins
import hashlib
import hmac
import io
import sys
import time
import warnings
import zoneinfo
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import wit_world as host

from .strftime import strftime

_c_gmtime = time.gmtime
_hash_constructor = vars(hashlib)["__get_builtin_constructor"]
# OpenSSL's other names for the hashes, in lower case.
_HASH_NAMES = {
    **{f"sha-{bits}": f"sha{bits}" for bits in (1, 224, 256, 384, 512)},
    **{f"sha2-{bits}": f"sha{bits}" for bits in (224, 256, 384, 512)},
    **{f"sha3-{bits}": f"sha3_{bits}" for bits in (224, 256, 384, 512)},
    **{f"{prefix}{bits}": f"shake_{bits}" for prefix in ("shake", "shake-") for bits in (128, 256)},
    "blake2b512": "blake2b",
    "blake2s256": "blake2s",
}


def correct() -> None:
    vars(hashlib).update(pbkdf2_hmac=_pbkdf2_hmac, __get_builtin_constructor=_find_hash)
    # As a class's attribute, such as `logging.Formatter.converter`, it must not become a method.
    vars(time).update(sleep=_sleep, strftime=strftime, gmtime=staticmethod(_gmtime))
    Path.as_uri = _with_urllib_request()(Path.as_uri)  # type: ignore[method-assign]
    Path.from_uri = classmethod(_with_urllib_request()(vars(Path)["from_uri"].__func__))  # type: ignore[attr-defined]
    vars(builtins).update(open=_open)
    vars(io).update(open=_open)
    zoneinfo.reset_tzpath([])
    vars(sys.modules["zoneinfo._common"]).update(load_tzdata=_load_zone)
    vars(zoneinfo).update(available_timezones=lambda: set(host.zone_names().split()))
    warnings.simplefilter("ignore", SyntaxWarning)


@contextmanager
def _with_urllib_request() -> Iterator[None]:
    """Code can't import it, but `pathlib` does, to convert text."""
    sys.modules["urllib.request"] = vars(sys.modules["urllib"])["request"]
    try:
        yield
    finally:
        sys.modules.pop("urllib.request", None)


def _gmtime(seconds: float | None = None, /) -> time.struct_time:
    return time.struct_time((*_c_gmtime(seconds), "GMT", 0))


def _find_hash(name: str) -> Any:
    if isinstance(name, str):
        name = _HASH_NAMES.get(name.lower(), name.lower())
    return _hash_constructor(name)


def _pbkdf2_hmac(
    hash_name: str, password: bytes, salt: bytes, iterations: int, dklen: int | None = None
) -> bytes:
    size = hashlib.new(hash_name).digest_size
    length, key = size if dklen is None else dklen, b""
    if iterations < 1 or length < 1:
        raise ValueError("the iterations and the key length must be greater than 0")
    while len(key) < length:
        link, block = salt + (len(key) // size + 1).to_bytes(4), 0
        for _ in range(iterations):
            link = hmac.digest(password, link, hash_name)
            block ^= int.from_bytes(link)
        key += block.to_bytes(size)
    return key[:length]


def _sleep(seconds: float, /) -> None:
    if not seconds >= 0:
        raise ValueError("sleep length must be non-negative")
    host.sleep(float(seconds))


def _open(*arguments: Any, **options: Any) -> NoReturn:
    raise PermissionError("the sandbox has no files")


def _load_zone(key: str) -> io.BytesIO:
    if not (data := host.zone_data(ascii(key)[1:-1])):
        raise zoneinfo.ZoneInfoNotFoundError(f"No time zone found with key {key}")
    return io.BytesIO(bytes.fromhex(data))
