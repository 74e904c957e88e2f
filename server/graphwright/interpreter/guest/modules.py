"""The modules that code may import. The build, the checker and the docs all follow this list."""

_NAMES = """
    __future__ abc array ast base64 binascii bisect builtins calendar cmath codecs collections
    collections.abc colorsys configparser contextlib contextvars copy copyreg csv dataclasses datetime
    decimal difflib email email.base64mime email.charset email.contentmanager email.encoders email.errors
    email.feedparser email.generator email.header email.headerregistry email.iterators email.message
    email.mime.application email.mime.audio email.mime.base email.mime.image email.mime.message
    email.mime.multipart email.mime.nonmultipart email.mime.text email.parser email.policy email.quoprimime
    email.utils encodings encodings.aliases encodings.idna enum errno fnmatch fractions functools gc
    graphlib gzip hashlib heapq hmac html html.entities html.parser http http.cookies inspect io ipaddress
    itertools json json.decoder json.encoder keyword logging math mimetypes ntpath numbers operator os
    os.path pathlib pickle plistlib posixpath pprint queue quopri random re reprlib secrets shlex stat
    statistics string stringprep struct sys tarfile textwrap time timeit token tokenize tomllib traceback
    types typing unicodedata urllib.parse uuid warnings weakref xml.dom xml.dom.minidom xml.dom.pulldom
    xml.etree.ElementTree xml.parsers.expat xml.sax xml.sax.handler xml.sax.saxutils xml.sax.xmlreader
    zipfile zlib zoneinfo
"""
IMPORTABLE = tuple(_NAMES.split())
# Packages such as `urllib`, of which only some modules are there.
PARTIAL_PACKAGES = frozenset(name.rpartition(".")[0] for name in IMPORTABLE) - {"", *IMPORTABLE}
