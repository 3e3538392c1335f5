"""Markdown to edit, from HTML that was pasted, imported or received."""

from editorial.manuscripts.html_to_markdown.blocks import FoundImage, convert
from editorial.manuscripts.html_to_markdown.inline import card, escape

__all__ = ["FoundImage", "card", "convert", "escape"]
