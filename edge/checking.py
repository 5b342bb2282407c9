"""Checking settings and commands against their types, and saying what is wrong in words that help."""

import os
import re
import tomllib
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

import msgspec

from edge.addresses import redact
from edge.errors import InputError

T = TypeVar("T")
MAX_DEPTH = 8

_TOML_HINTS = (
    (r"\r.", "save the file with LF or CRLF line ends"),
    (r"\u00a0", "replace the no-break space with a plain one"),
    (r"[“”‘’]", 'use straight quotes (") and not curly ones'),
    (r'=.*"[^"]*\\', "write a path with / or between single quotes"),
    (r"=\s*-?\d+,\d+\s*(#|$)", "write a number with a point, and a list between [ ]"),
    (r"=\s*(?i:true|false|yes|no|on|off)\s*(#|$)", "write true or false, in lower case"),
    (r"^\s*[\w.-]+\s*:", "write key = value"),
    (r"^[^=\[]*$", "a line that is not a setting must begin with #"),
    (r"=\s*[A-Za-z/~.]", "put text between quotes"),
)


class Mistake(InputError):
    def __init__(self, text: str, where: str = "") -> None:
        super().__init__(text)
        self.where = where  # such as zones[1].name

    def line_in(self, toml: str) -> str:
        """Which line of the file has the key, as ", line N"; tomllib does not say."""
        at, found = 0, None
        for key, index in re.findall(r"(\w+)(?:\[(\d+)\])?", self.where):
            spelt = key.replace("_", "[-_]")
            pattern = re.compile(rf"^[^#\n]*?(?<![\w-]){spelt}[\"' \t]*[=\].]", re.IGNORECASE | re.MULTILINE)
            matches = list(pattern.finditer(toml, at))
            if matches:
                at = found = matches[min(int(index or 0), len(matches) - 1)].start()
        return "" if found is None else f", line {toml.count(chr(10), 0, found) + 1}"


def convert(data: object, kind: type[T]) -> T:
    """Make a `kind` from data as people write it: keys and choices in any case, paths, numpy numbers."""
    try:
        try:
            return msgspec.convert(_plain(data, MAX_DEPTH), kind)
        except msgspec.ValidationError:
            words = {(key, word) for (_, key), info in _keys(kind).items() for word in _words(info)}
            return msgspec.convert(_plain(data, MAX_DEPTH, words), kind)
    except msgspec.ValidationError as error:
        what, _, place = str(error).partition(" - at `$")
        where = place.strip(".`")
        if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", what, re.DOTALL):
            key = unknown[1][:60]
            raise Mistake(f"unknown key {key!r}{_suggestion(key, where, kind)}", f"{where}.{key}") from None
        what = what[:1].lower() + what[1:300].replace(" | null", "").replace("`object`", "`table`")
        what = what.replace("expected `str` of length >= 1", "this cannot be empty")
        what = re.sub(r"expected `str` of length <= (\d+)", r"this can be at most \1 characters long", what)
        if what.startswith("invalid enum value"):
            what = f"{what[19:]} is not one of {', '.join(map(repr, _choices(where, kind)))}"
        raise Mistake(
            f"{where}: {what}" if where else what, where or "".join(re.findall(r"`(\w+)`", what)[:1])
        ) from None


def explain_toml(error: tomllib.TOMLDecodeError, text: str) -> str:
    """The line and the likely cause. The line itself is not shown, since it may hold a password."""
    what, _, place = str(error).rpartition(" (at ")
    lines = text.rstrip().split("\n")
    number = min(int(found[0]), len(lines)) if (found := re.search(r"\d+", place)) else len(lines)
    hints = (f"; {hint}" for pattern, hint in _TOML_HINTS if re.search(pattern, lines[number - 1][:500]))
    return f", line {number}: {what[:1].lower()}{what[1:]}{next(hints, '')}"


def _plain(value: Any, depth: int, words: Collection[tuple[str, object]] = ()) -> Any:
    """`words` are each key with each of its choices."""
    if depth < 0:
        raise Mistake(f"lists and tables are nested more than {MAX_DEPTH} deep")
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, Mapping):
        table = {}
        for spelt, item in value.items():
            key = str(spelt).lower().replace("-", "_")
            if key in table:
                raise Mistake(f"the key {key[:60]!r} is given twice", key)
            is_choice = isinstance(item, str) and (key, item.strip().lower()) in words
            table[key] = item.strip().lower() if is_choice else _plain(item, depth - 1, words)
        return table
    if isinstance(value, list | tuple):
        return [_plain(item, depth - 1, words) for item in value]
    if isinstance(value, os.PathLike | str):
        if re.search(r"[\ud800-\udfff]", text := os.fspath(value)):
            raise Mistake(f"{redact(text)[:200]!a} is not UTF-8 text: rename it")
        return text
    return value.tolist() if hasattr(value, "tolist") else value


def _keys(kind: type) -> dict[tuple[str, str], Any]:
    """Each (table, key) that `kind` has, with its type. The top level's table is ""."""
    from msgspec import inspect

    found: dict[tuple[str, str], Any] = {}

    def walk(table: str, info: Any) -> None:
        for field in getattr(getattr(info, "item_type", info), "fields", ()):
            found[table, field.name] = field.type
            walk(field.name, field.type)

    walk("", inspect.type_info(kind))
    return found


def _choices(where: str, kind: type) -> tuple[Any, ...]:
    table, _, key = re.sub(r"\[\d+\]", "", where).rpartition(".")
    return _words(_keys(kind).get((table, key)))


def _words(info: Any) -> tuple[Any, ...]:
    return tuple(value for option in getattr(info, "types", [info]) for value in getattr(option, "values", ()))


def _suggestion(key: str, where: str, kind: type) -> str:
    from difflib import get_close_matches

    table, keys = where.partition("[")[0], _keys(kind)
    here = [name for home, name in keys if home == table]
    if homes := [home for home, name in keys if name == key]:
        return f" here; it belongs {f'under [{homes[0]}]' if homes[0] else 'at the top, above any [table]'}"
    close = get_close_matches(key, here, 1) or [name for name in here if key in name.split("_")]
    return f"; did you mean {close[0]!r}?" if close else f"; the keys are {', '.join(here) or 'none'}"
