"""Numbers and names as they appear in a sentence."""

from collections.abc import Iterable


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names for a message: "a, b, c and 9 more"."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(number: int, noun: str) -> str:
    """A number with its noun: 1 label, or 2,000 labels."""
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def typeset(number: float, style: str) -> str:
    """A formatted number with a true minus sign, for people and never for a file."""
    text = format(number, style)
    return text.replace("-", "−") if text.strip("-0.%") else format(0, style)  # never "−0"
