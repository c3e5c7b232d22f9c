"""Settings, declared once.

A setting is a field of a frozen dataclass, made with `setting`. Its control in the window, its
command-line option, its place in a saved file and the check on its value all come from there.
"""

import dataclasses
import functools
import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import listing


@dataclass(frozen=True)
class Setting:
    """What one setting means and which values it takes."""

    default: Any
    help: str
    kind: type  # bool, int, float, str, or tuple for a list of texts
    low: float = -math.inf
    high: float = math.inf
    words: tuple[str, ...] = ()  # a text's choices, or the words that may stand in for a number
    label: str = ""
    slider: tuple[float, float] | None = None  # the part of the range that is worth a slider
    singly: bool = False  # a list whose option takes one text each time, so that DATA may follow
    name: str = ""

    def read(self, value: object) -> Any:
        """Check a value, which may still be the text that the user typed, and convert it."""
        word = value.strip().lower() if isinstance(value, str) else None
        if word in self.words:
            return word
        if self.kind is bool and (isinstance(value, bool) or word in ("true", "false")):
            return value is True or word == "true"
        if self.kind is str and isinstance(value, str) and not self.words:
            return value
        if self.kind is tuple and isinstance(value, str):
            return (value,) if value else ()
        if self.kind is tuple and isinstance(value, list | tuple):
            return tuple(str(each) for each in value)
        if self.kind in (int, float) and (number := self._number(value)) is not None:
            return number
        raise AlcurioError(f'{self.name} must be {self.expected}, not "{value}".')

    def _number(self, value: object) -> float | None:
        if isinstance(value, bool) or not isinstance(value, str | numbers.Real):
            return None
        try:
            number: float = self.kind(str(value))
        except ValueError:
            return None
        return number if self.low <= number <= self.high and abs(number) < 1e300 else None

    @property
    def span(self) -> tuple[float, float]:
        """The ends of its slider."""
        return self.slider or (self.low, self.high)

    def along(self, share: float) -> float:
        """The round number that lies a share of the way along the slider."""
        low, high = self.span
        if self._is_logarithmic:
            number = float(f"{low * (high / low) ** share:.2g}")
        else:
            number = round(low + (high - low) * share, 2 - math.floor(math.log10(high - low) + 0.5))
        return round(number) if self.kind is int else number

    def share(self, number: float) -> float:
        """The reverse of `along`."""
        scale = math.log if self._is_logarithmic else float
        low, high, at = map(scale, (*self.span, min(max(number, self.span[0]), self.span[1])))
        return (at - low) / (high - low)

    @property
    def _is_logarithmic(self) -> bool:
        return self.span[0] > 0 and self.span[1] / self.span[0] > 60

    @property
    def expected(self) -> str:
        """The values that are allowed, in words."""
        if self.kind not in (int, float):
            plain = {bool: "true or false", str: "a text", tuple: "a list"}[self.kind]
            return f"one of {listing(self.words)}" if self.words else plain
        number = "a whole number" if self.kind is int else "a number"
        if math.isfinite(self.high):
            number += f" from {self.low:,.10g} to {self.high:,.10g}"
        elif math.isfinite(self.low):
            number += f" of at least {self.low:,.10g}"
        return " or ".join([number, *self.words])


def setting(default: Any, help: str, *, kind: type | None = None, **limits: Any) -> Any:
    """Declare a field as a setting. `limits` are the other attributes of `Setting`."""
    declared = Setting(default, help, kind or type(default), **limits)
    return dataclasses.field(default=default, metadata={"setting": declared})


@dataclass(frozen=True)
class Settings:
    """A frozen value whose settings are checked whenever one is made."""

    def __post_init__(self) -> None:
        for name, declared in self.declared().items():
            object.__setattr__(self, name, declared.read(getattr(self, name)))

    @classmethod
    @functools.cache
    def declared(cls) -> Mapping[str, Setting]:
        """The settings by name, in the order of their declaration."""
        found = {f.name: f.metadata["setting"] for f in dataclasses.fields(cls) if f.metadata}
        return {
            name: dataclasses.replace(
                declared, name=name, label=declared.label or name.replace("_", " ").capitalize()
            )
            for name, declared in found.items()
        }

    def settings(self) -> dict[str, Any]:
        """Every setting's value."""
        return {name: getattr(self, name) for name in self.declared()}

    def unusual(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        declared = self.declared()
        return {k: v for k, v in self.settings().items() if v != declared[k].default}

    def but(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return dataclasses.replace(self, **changes)

    def taking(self, values: Mapping[str, Any]) -> Self:
        """A copy with those of the values that are its settings."""
        return self.but(**{name: values[name] for name in values if name in self.declared()})

    @classmethod
    def from_settings(cls, values: Mapping[str, object], owner: str) -> Self:
        """Make one from a user's values. `owner` is what an error message calls it."""
        for name in values:
            if name not in cls.declared():
                known = listing(cls.declared(), most=30) or "none"
                raise AlcurioError(f'{owner} has no setting "{name}". Its settings: {known}.')
        return cls(**values)


@dataclass(frozen=True)
class Named(Settings):
    """Settings that a user picks by name: a strategy or a model."""

    name: ClassVar[str]

    @property
    def spec(self) -> str:
        """The shortest text that stands for it, such as `curiosity:alpha=0.25`."""
        return join_spec(self.name, self.unusual())

    @property
    def summary(self) -> str:
        """What it does, in a sentence."""
        return (self.__doc__ or "").strip().partition("\n")[0]


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    """Take apart a name with optional settings, such as `curiosity:alpha=0.25,split_at=100`."""
    name, _, rest = spec.partition(":")
    values = {}
    for part in filter(str.strip, rest.split(",")):
        key, equals, value = part.partition("=")
        if not equals:
            raise AlcurioError(f'In "{spec}", write "{part.strip()}" as name=value.')
        values[key.strip()] = value.strip()
    return name.strip(), values


def join_spec(name: str, values: Mapping[str, object]) -> str:
    """The reverse of `split_spec`."""
    settings = ",".join(f"{key}={value}" for key, value in values.items())
    return f"{name}:{settings}" if settings else name


def option(name: str) -> str:
    """The command-line spelling of a setting."""
    return "--" + name.replace("_", "-")
