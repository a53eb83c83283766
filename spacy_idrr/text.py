"""The one form in which models read text, however it was typed or saved."""

_PLAIN = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛", "'"),
        **dict.fromkeys("“”„‟", '"'),
        # The byte-order mark, zero-width space, word joiner and soft hyphen.
        **dict.fromkeys("\ufeff\u200b\u2060\u00ad"),
    }
)


def normalize(text: str) -> str:
    """Straightens quotes, drops invisible characters and makes every run of white space one space."""
    return " ".join((text if text.isascii() else text.translate(_PLAIN)).split())
