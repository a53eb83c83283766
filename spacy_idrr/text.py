"""The one form in which models read text, however it was typed or saved."""

import unicodedata

_PLAIN = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛", "'"),
        **dict.fromkeys("“”„‟", '"'),
        # The byte-order mark, zero-width space, word joiner and soft hyphen.
        **dict.fromkeys("\ufeff\u200b\u2060\u00ad"),
    }
)


def normalize(text: str) -> str:
    """Straightens quotes, composes accents, drops invisible characters and evens out white space."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_PLAIN))
    if ">" in text:  # Quoted email and Markdown have these at the start of each line.
        return " ".join(word for word in text.split() if word.strip(">"))
    return " ".join(text.split())
