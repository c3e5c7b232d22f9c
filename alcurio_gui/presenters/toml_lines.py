"""The line on which each value of a TOML file is written. tomllib does not keep that."""

import tomllib
from collections.abc import Iterator
from typing import Any

Keys = tuple[str | int, ...]  # the keys that lead to a value, such as ("steps", 2, "view")


def key_lines(text: str) -> dict[Keys, int]:
    """The line, from 1, of each table and each statement in a valid document."""
    lines: dict[Keys, int] = {}
    latest: dict[Keys, int] = {}  # for each array of tables, its last index so far
    table: Keys = ()
    for number, statement, parsed in _statements(text):
        if not statement.startswith("["):
            lines |= dict.fromkeys(_all_keys(parsed, table) - lines.keys(), number)
            continue
        table = ()
        while parsed and isinstance(parsed, dict):
            [(key, parsed)] = parsed.items()
            table += (key,)
            lines.setdefault(table, number)
            if isinstance(parsed, list):
                latest[table] = latest.get(table, -1) + 1
            if table in latest:
                table += (latest[table],)
        lines[table] = number
    return lines


def line_of(lines: dict[Keys, int], keys: Keys) -> int:
    """The line of a value, or else of the nearest table around it."""
    return next((lines[keys[:n]] for n in range(len(keys), 0, -1) if keys[:n] in lines), 1)


def _all_keys(value: object, keys: Keys) -> set[Keys]:
    """`keys`, and the keys of everything within the value that they lead to."""
    inner = value.items() if isinstance(value, dict) else ()
    return {keys}.union(*(_all_keys(each, (*keys, key)) for key, each in inner))


def _statements(text: str) -> Iterator[tuple[int, str, Any]]:
    """Each statement's first line, text and meaning. A statement is valid TOML by itself."""
    statement, first = "", 1
    for number, line in enumerate(text.split("\n"), 1):
        statement += f"{line}\n"
        if number > first and not any(end in line for end in ("]", "}", '"""', "'''")):
            continue
        try:
            parsed = tomllib.loads(statement)
        except tomllib.TOMLDecodeError:
            continue  # It goes on in the next line.
        yield first, statement.lstrip(), parsed
        statement, first = "", number + 1
