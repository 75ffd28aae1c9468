"""The library's messages name options as the command line does. This spells them as keywords."""

import re
from collections.abc import Mapping
from typing import Literal, get_args, get_origin, is_typeddict

from . import _options

_TYPES: dict[str, object] = {"force": bool, "baseline": str}
for _group in filter(is_typeddict, vars(_options).values()):
    _TYPES |= _group.__annotations__

# Quoted text is the user's own, and is matched only to be passed over.
_OPTION = re.compile(
    r"""(?<!\w)"[^"\n]*"|(?<![\w-])--(?P<name>[a-z]+(?:-[a-z]+)*)(?![\w-])"""
    r"""(?:(?P<gap>\s+)(?P<value>'[^'\n]*'|"[^"\n]*"|[^\s,;)]*[^\s,;).:]))?"""
)
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def respell(text: str) -> str:
    """`--family graded` becomes `family="graded"`, and `--transpose` becomes `transpose=True`."""
    return _OPTION.sub(_keyword, text)


def _keyword(match: re.Match[str]) -> str:
    name, value = (match["name"] or "").replace("-", "_"), match["value"]
    if name not in _TYPES:
        return match[0]
    if value and _is_value(_TYPES[name], value):
        return name + "=" + _literal(name, value.strip("'\""))
    rest = match["gap"] + respell(value) if value else ""
    if name == "out" and match.string.endswith("another ", 0, match.start()):
        return f"path{rest}"
    return f"{name}={'True' if _TYPES[name] is bool else ''}{rest}"


def _is_value(kind: object, word: str) -> bool:
    """Whether a word is the option's value, and not the rest of the sentence."""
    is_example = bool(re.search(r"""^['"]|[A-Z]{2}|[=:/\d]""", word))
    return kind is not bool and (is_example or word in _choices(kind))


def _choices(kind: object) -> tuple[object, ...]:
    if get_origin(kind) is Literal:
        return get_args(kind)
    return tuple(choice for part in get_args(kind) for choice in _choices(part))


def _literal(name: str, value: str) -> str:
    kind = _TYPES[name]
    takes_pairs = Mapping in map(get_origin, (kind, *get_args(kind)))
    key, _, own = value.replace("[", "").replace("]", "").rpartition("=")
    if key and takes_pairs:
        return f'{{"{key}": {_literal(name, own)}}}'
    if name == "scale":
        return f"({value.replace(':', ', ')})"
    return value if _NUMBER.fullmatch(value) else f'"{value}"'
