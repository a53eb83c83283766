"""The Wall Street Journal's file names."""

import re


def section_of(document_id: str) -> dict[str, str]:
    match = re.match(r"wsj_(\d\d)\d\d", document_id)
    return {"section": match[1]} if match else {}
