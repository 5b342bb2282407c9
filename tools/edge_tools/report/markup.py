"""HTML as a tree, so that every name from a log is escaped when the tree is written."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

Content = str | Element | None | Iterable["Content"]


def tag(selector: str, *content: Content, **attributes: object) -> Element:
    """`tag("p.note", "Hello", aria_label="x")` is `<p class="note" aria-label="x">Hello</p>`."""
    name, *classes = selector.split(".")
    element = Element(name, {key.replace("_", "-"): str(value) for key, value in attributes.items()})
    if classes:
        element.set("class", " ".join(classes))
    _fill(element, content)
    return element


def _fill(element: Element, content: Content) -> None:
    if isinstance(content, Element):
        element.append(content)
    elif isinstance(content, str):
        if len(element):
            element[-1].tail = (element[-1].tail or "") + content
        else:
            element.text = (element.text or "") + content
    else:
        for part in content or ():
            _fill(element, part)
