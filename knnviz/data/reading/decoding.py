"""Decode a file's bytes to text."""

import codecs

from bs4.dammit import UnicodeDammit

# The Unicode forms, and those in which Excel saves plain CSV around the world.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-be": "UTF-16 (big-endian)",
    "cp1252": "Windows-1252 (Western European)",
    "cp1250": "Windows-1250 (Central European)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "cp1253": "Windows-1253 (Greek)",
    "cp1254": "Windows-1254 (Turkish)",
    "cp1255": "Windows-1255 (Hebrew)",
    "cp1256": "Windows-1256 (Arabic)",
    "cp1257": "Windows-1257 (Baltic)",
    "cp1258": "Windows-1258 (Vietnamese)",
    "cp874": "Windows-874 (Thai)",
    "gbk": "GBK (Simplified Chinese)",
    "cp950": "Big5 (Traditional Chinese)",
    "cp932": "Shift-JIS (Japanese)",
    "cp949": "Windows-949 (Korean)",
    "mac-roman": "Mac Roman",
}
UNREADABLE_MESSAGE = (
    "This is a binary file, or text in an encoding other than UTF-8 or Windows-1252. "
    "Choose its encoding, or save it as CSV UTF-8."
)


class EncodingError(ValueError):
    """A read error that choosing another encoding may fix."""


def decode_text(data: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text and its encoding: `encoding`, or else a Unicode one or Windows-1252."""
    if encoding:
        try:
            return data.decode(encoding), codecs.lookup(encoding).name
        except UnicodeError:
            message = f"The file's encoding is not {get_encoding_title(encoding)}. Choose another."
            raise EncodingError(message) from None
        except LookupError:
            raise ValueError(f"There is no encoding called {encoding!r}.") from None
    # Latin-1 accepts any bytes, so the library never guesses. Its guesses corrupt short labels.
    result = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"])
    if result.original_encoding == "latin-1":
        raise EncodingError(UNREADABLE_MESSAGE)
    return result.unicode_markup or "", codecs.lookup(result.original_encoding or "utf-8").name


def get_encoding_title(encoding: str) -> str:
    return ENCODINGS.get(encoding.removesuffix("-le").removesuffix("-sig"), encoding.upper())
