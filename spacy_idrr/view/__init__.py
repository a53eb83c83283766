"""Relations as an HTML page."""

from .page import Page, render

__all__ = ["Page", "render"]
