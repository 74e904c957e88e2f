"""Makes a 32-bit CPython with no files and no OpenSSL behave like the one on a user's machine."""

import builtins
import csv
import hashlib
import hmac
import io
import sys
import time
import warnings
import zoneinfo
from types import SimpleNamespace
from typing import Any, NoReturn

import wit_world as host

from .strftime import strftime

_C_LONG_MAX = sys.maxsize
_c_field_size_limit = csv.field_size_limit


def correct() -> None:
    # Code uses it for "more than any number", which 2**31 is not.
    sys.maxsize = 2**63 - 1
    # These two pass it on to C.
    vars(sys.modules["compression._common._streams"]).update(sys=SimpleNamespace(maxsize=_C_LONG_MAX))
    vars(csv).update(field_size_limit=_field_size_limit)

    vars(hashlib).update(pbkdf2_hmac=_pbkdf2_hmac)
    vars(time).update(sleep=_sleep, strftime=strftime)
    vars(builtins).update(open=_open)
    vars(io).update(open=_open)
    zoneinfo.reset_tzpath([])
    vars(sys.modules["zoneinfo._common"]).update(load_tzdata=_load_zone)
    vars(zoneinfo).update(available_timezones=lambda: set(host.zone_names().split()))
    warnings.simplefilter("ignore", SyntaxWarning)


def _field_size_limit(*limit: int) -> int:
    return _c_field_size_limit(*(min(size, _C_LONG_MAX) for size in limit))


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
