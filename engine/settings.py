"""Settings are frozen dataclasses; forms, `--set` options and run records derive from them.

A field is declared as `name: Annotated[type, Meta(description=..., ge=..., le=...)] = default`.
A `Shown` after the `Meta` says how a form presents it.
"""

import dataclasses
import re
from collections.abc import Callable, Collection, Mapping
from numbers import Real
from pathlib import PurePath
from typing import Annotated, Any, Literal, get_type_hints

import msgspec
from msgspec import Meta

from groundtree.engine.errors import InputError, quote

CORPUS, INSPECT = "Corpus", "Inspect"


@dataclasses.dataclass(frozen=True)
class Situation:
    """What the user has in front of them, which decides the options that have any effect."""

    model: str = ""
    example: str = ""  # the model's first
    mode: str = INSPECT
    views: Collection[str] = ()
    values: Mapping[str, str] = frozendict()  # all that the form holds, as `--set` takes them


@dataclasses.dataclass(frozen=True)
class Shown:
    """How a form presents a setting. A second one on the same field amends the first."""

    label: str = ""  # if not its name
    unit: str = ""  # in the plural
    empty: str = ""  # what 0, None or no text stands for
    words: Mapping[str, str] = frozendict()  # for its choices; those of free text are suggestions
    rare: bool = False  # whether it is folded away
    acts: tuple[str, ...] = ()  # CORPUS, INSPECT or the names of views; everywhere if empty
    when: Callable[[Situation], bool] | None = None  # a further condition for it to act

    def applies(self, situation: Situation) -> bool:
        # Train inspects the input too, with each snapshot.
        places = {CORPUS} if situation.mode == CORPUS else {INSPECT, *situation.views}
        is_in_place = not self.acts or not places.isdisjoint(self.acts)
        return is_in_place and (not self.when or self.when(situation))


RARE = Shown(rare=True)
LAYOUT = Shown(
    "Plain text is",
    words={"auto": "Read as it looks", "lines": "A sentence a line", "prose": "Running prose"},
    rare=True,
)

Steps = Annotated[int, Meta(ge=1, le=10**9, description="Number of weight updates")]
BatchSize = Annotated[
    int, Meta(ge=1, le=4096, description="Examples in an update"), Shown(unit="examples")
]
LearningRate = Annotated[
    float, Meta(gt=0, le=1, description="AdamW's peak rate; it warms up, then falls to zero")
]
WeightDecay = Annotated[float, Meta(ge=0, le=10, description="AdamW's weight decay"), RARE]
Precision = Annotated[
    Literal["auto", "bf16", "fp32"],
    Meta(description="auto is bf16 where the hardware has it, and fp32 elsewhere"),
    Shown(
        words={"auto": "Automatic", "bf16": "16 bits (bf16)", "fp32": "32 bits (fp32)"}, rare=True
    ),
]


@dataclasses.dataclass(frozen=True)
class TrainingSettings:
    """The settings of the supervised training loop. Models extend them with their own sizes."""

    steps: Steps = 1500
    batch_size: BatchSize = 32
    learning_rate: LearningRate = 0.004
    weight_decay: WeightDecay = 0.05
    clip: Annotated[
        float,
        Meta(gt=0, le=1e6, description="Largest gradient norm"),
        Shown("Largest gradient norm", rare=True),
    ] = 1.0
    snapshots: Annotated[
        int, Meta(ge=1, le=200, description="Times to validate and keep the weights"), RARE
    ] = 16
    precision: Precision = "auto"


@dataclasses.dataclass(frozen=True)
class Field:
    """One setting, described for a form or a help text."""

    name: str
    default: Any
    description: str
    choices: tuple[Any, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    is_file: bool = False
    number: type[int | float] | None = None
    shown: Shown = Shown()

    @property
    def label(self) -> str:
        return self.shown.label or self.name.replace("_", " ").capitalize()

    @property
    def help(self) -> str:
        choices = ", ".join(map(str, self.choices))
        return f"{self.description} ({choices})" if choices else self.description


def file_meta(description: str) -> Meta:
    """Describe a setting that names a file, which a form then offers to browse for."""
    return Meta(description=description, extra_json_schema={"format": "path"})


def _shown(hint: Any) -> Shown:
    given = (each for each in getattr(hint, "__metadata__", ()) if isinstance(each, Shown))
    return Shown(**{name: x for each in given for name, x in vars(each).items() if x})


def _field(name: str, entry: dict[str, Any], hint: Any) -> Field:
    entry = entry.get("anyOf", [{}])[0] | entry  # one that may be None has its bounds inside
    return Field(
        name,
        entry["default"],
        entry["description"],
        tuple(entry.get("enum", ())),
        entry.get("minimum", entry.get("exclusiveMinimum")),
        entry.get("maximum", entry.get("exclusiveMaximum")),
        entry.get("format") == "path",
        {"integer": int, "number": float}.get(entry.get("type", "")),
        _shown(hint),
    )


def fields(kind: type) -> list[Field]:
    schema = msgspec.json.schema_components([kind])[1][kind.__name__]["properties"]
    hints = get_type_hints(kind, include_extras=True)
    return [_field(name, entry, hints[name]) for name, entry in schema.items()]


def _as_typed(value: object) -> object:
    """Turn a number, a path or a list from Python into the text that the command line takes."""
    if isinstance(value, list | tuple):
        return ",".join(str(item) for item in value)
    is_plain = isinstance(value, Real | PurePath) and not isinstance(value, bool)
    return str(value) if is_plain else value


def build[Settings](kind: type[Settings], values: Mapping[str, Any]) -> Settings:
    """Return the defaults of `kind` overridden by `values`, which may be text as typed."""
    known = {field.name: field for field in fields(kind)}
    for name in values:
        if name not in known:
            raise InputError(f"no setting is called {quote(name)}; there are {', '.join(known)}")
    given = {
        name: _as_typed(value) if isinstance(known[name].default, str) else value
        for name, value in values.items()
    }
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        problem, name = re.split(r" - at `\$\.|`$", str(error))[:2]
        if known[name].choices:
            problem = "choose from " + ", ".join(map(str, known[name].choices))
        raise InputError(f"{name} cannot be {quote(str(values[name]))}: {problem}") from None


def with_defaults(kind: type, **defaults: Any) -> type:
    """Return the same class of settings with other defaults."""
    hints = {field.name: field.type for field in dataclasses.fields(kind)}
    changed = [(name, hints[name], value) for name, value in defaults.items()]
    # The methods are inherited, as making them for every model would slow each start.
    inherited: dict[str, Any] = {"eq": False, "repr": False, "namespace": {"__doc__": kind.__doc__}}
    return dataclasses.make_dataclass(
        kind.__name__, changed, bases=(kind,), frozen=True, **inherited
    )


def check_seed(seed: int) -> int:
    if not 0 <= seed < 2**32:
        raise InputError(f"the seed must be between 0 and {2**32 - 1}")
    return seed


def as_dict(settings: Any) -> dict[str, Any]:
    """Return all the settings, as a later release may change a default and a saved run must not."""
    return dataclasses.asdict(settings)
