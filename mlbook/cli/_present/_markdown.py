"""A cell's Markdown as HTML, with the maths left for MathJax."""

from typing import Any

from nbconvert.filters.markdown_mistune import InvalidNotebook, IPythonRenderer, MarkdownWithMath


class _Renderer(IPythonRenderer):
    def image(self, text: str, url: str, title: str | None = None) -> str:
        # Voilà never finishes a page whose template raises, so a lost picture must not.
        try:
            return super().image(text, url, title)
        except InvalidNotebook as error:
            return self.text(f"({error})")


def to_html(markdown: str, attachments: dict[str, Any] | None = None) -> str:
    renderer = _Renderer(escape=False, exclude_anchor_links=True, attachments=attachments)
    return MarkdownWithMath(renderer=renderer).render(markdown)
