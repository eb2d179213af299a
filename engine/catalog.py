"""Which labs and models exist. Cheap to import: a model's code is named here, not loaded.

Each package in `labs` declares a `LAB`, and that is all it takes to be found. Other packages
offer theirs through the entry point group `PLUG_INS`.
"""

import importlib.util
import logging
import pkgutil
from collections.abc import Callable, Container
from dataclasses import dataclass, replace
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

from groundtree import assets
from groundtree.engine import hub
from groundtree.engine import labs as lab_packages
from groundtree.engine.errors import InputError, quote
from groundtree.engine.events import ModelFacts, Report
from groundtree.engine.results.findings import Finding
from groundtree.engine.runs.folder import Run

PLUG_INS = "groundtree.labs"

# What is slow to import: a lambda that returns a lazily imported name, or "module:name".
type Deferred = Callable[[], Any] | str
Slot = Literal["main", "strip", "side", "lower-side"]


@dataclass(frozen=True)
class ViewSpec:
    """One of the named results of inspecting an input. Those that share a slot become tabs."""

    name: str
    title: str
    slot: Slot
    description: str
    needs: str = ""  # said in place of a result that is absent
    printed: bool = True  # False for one that would only repeat another in a terminal
    leads: bool = True  # whether it comes to the front once what it needs is there
    is_rare: bool = False  # if so, it has no tab while it has no result


@dataclass(frozen=True)
class Example:
    title: str
    text: str


@dataclass(frozen=True)
class ModelSpec:
    id: str
    summary: str
    citation: str
    implementation: Deferred  # a subclass of `Model`
    settings: type  # what training can be told
    options: type  # what a trained model can be told
    views: tuple[ViewSpec, ...]
    examples: tuple[Example, ...]
    default_data: str  # a generated data set, used when none is given
    samples: bool = False  # whether it can generate inputs of its own
    examples_of: Callable[[Run], tuple[Example, ...]] | None = None  # if runs differ in their input
    unshipped: str = ""  # for a model that comes without weights: what to do to get some
    folder: Path | None = None  # of the trained run, for a model from another package
    title: str = ""  # its name in the list of models, if not its id
    group: str = ""  # the heading that it stands under there
    input_kind: str = ""  # in words; models that name the same compare, whatever their views
    is_pretrained: bool = False  # if so, its id is `hf:NAME` or a folder, and it has no run

    @property
    def shipped(self) -> Run:
        return Run(self.folder or Path(assets.__file__).parent / "models" / self.id)

    def view(self, name: str) -> ViewSpec:
        for view in self.views:
            if view.name == name:
                return view
        known = ", ".join(view.name for view in self.views)
        raise InputError(f"{self.id} has no view called {quote(name)}; it has {known}")

    def compares_with(self, other: ModelSpec) -> bool:
        """Return whether both take the same input, as those with the same first view do."""
        is_declared = bool(self.input_kind) and self.input_kind == other.input_kind
        return is_declared or self.views[0] == other.views[0]

    def leading_view(self, available: Container[str]) -> ViewSpec:
        """Return the view to show first. One that needed more input from the user is preferred."""
        main = [view for view in self.views if view.slot == "main" and view.name in available]
        return next((view for view in main if view.needs and view.leads), (main or self.views)[0])


@dataclass(frozen=True)
class Pretrained:
    """A kind of Hugging Face model that a lab takes as it is, by `hf:NAME` or by its folder."""

    spec: ModelSpec  # of them all; its implementation is a subclass of `PretrainedModel`
    kinds: dict[tuple[str, ...], str]  # what a model is, by how the name of its class ends
    suggestions: dict[str, str]  # names, with what each is

    def named(self, name: str) -> ModelSpec:
        return replace(self.spec, id=name, is_pretrained=True)

    def kind_of(self, facts: ModelFacts) -> str:
        """Return what the model is, in words, or nothing if it is not known to be of these."""
        kinds = (kind for ends, kind in self.kinds.items() if facts.architecture.endswith(ends))
        return next(kinds, "")

    def check(self, facts: ModelFacts) -> None:
        if facts.architecture and not self.kind_of(facts):
            wanted = " or ".join(kind.partition(":")[0].lower() for kind in self.kinds.values())
            raise InputError(f"{facts.name} is a {facts.architecture}, and not {wanted}")

    def card(self, facts: ModelFacts | None) -> list[str]:
        """Return paragraphs about a model, of which nothing may be known yet."""
        if not facts:
            return [f"{self.spec.summary}.", "It is not on this computer yet.", self.spec.citation]
        place = f"In {facts.folder}" if facts.folder else "It is not on this computer yet."
        kind = self.kind_of(facts) or "It is not known to suit this lab"
        return [f"{kind}.", facts.brief, self.spec.citation, place]


def resolve(deferred: Deferred) -> Any:
    return pkgutil.resolve_name(deferred) if isinstance(deferred, str) else deferred()


def declaring_module(deferred: Deferred) -> str:
    return deferred.partition(":")[0] if isinstance(deferred, str) else deferred.__module__


def _origin(package: str) -> str:
    """Return the file of a top-level package, without importing it."""
    found = importlib.util.find_spec(package)
    return found.origin if found and found.origin else package


@dataclass(frozen=True)
class Experiment:
    """An experiment that reproduces a table or figure of the lectures."""

    id: str
    title: str
    description: str  # the question, the data, the seeds, and how it differs from the published one
    implementation: Deferred  # a function; given `quick`, it yields events, a `Report` last
    folder: Path | None = None  # of the recorded result, for an experiment from another package
    finding: Callable[[Report], Finding] | None = None  # its point, in a chart and a sentence

    @property
    def recorded(self) -> Path:
        """Return the recorded result's folder, by default `experiments/ID` in its package."""
        package = declaring_module(self.implementation).partition(".")[0]
        home = assets.__file__ if package == "groundtree" else _origin(package)
        return self.folder or Path(home).parent / "experiments" / self.id


@dataclass(frozen=True)
class Lab:
    id: str
    title: str
    summary: str
    position: int  # in the list of labs
    input_hint: str
    data_hint: str
    models: tuple[ModelSpec, ...]
    gold_hint: str = ""  # if given, the right answer can be pasted in
    scores_tree_files: bool = False  # whether Corpus can score the trees of another program
    suffixes: tuple[str, ...] = ()  # of data files that no other lab reads
    signatures: tuple[tuple[str, str], ...] = ()  # a pattern in a file's start or name; its model
    input_lines: int = 1  # with more, the input is an editor that is answered as it is typed in
    file_option: tuple[str, str] = "", ""  # an option to take files of no special form; its view
    strip_share: int = 23  # of the height, in per cent, for the panel under the main one
    experiments: tuple[Experiment, ...] = ()
    first_color: int = 0  # its models' colours count from this, to differ from a visitor's
    pretrained: Pretrained | None = None


def _plug_in(lab: Lab, found: dict[str, Lab]) -> None:
    """Add a plug-in's lab or, if its id exists, add what it declares to that lab."""
    for kind in ("models", "experiments"):
        taken = {each.id for own in found.values() for each in getattr(own, kind)}
        if clashes := taken & {each.id for each in getattr(lab, kind)}:
            raise ValueError(f"{min(clashes)} is already the name of one of the {kind}")
    if old := found.get(lab.id):
        lab = replace(
            old,
            models=old.models + lab.models,
            experiments=old.experiments + lab.experiments,
            suffixes=old.suffixes + lab.suffixes,
            signatures=old.signatures + lab.signatures,
        )
    found[lab.id] = lab


@cache
def labs() -> tuple[Lab, ...]:
    packages = pkgutil.iter_modules(lab_packages.__path__, f"{lab_packages.__name__}.")
    found = {lab.id: lab for lab in (importlib.import_module(p.name).LAB for p in packages)}
    for entry in metadata.entry_points(group=PLUG_INS):
        try:
            _plug_in(entry.load(), found)
        except Exception as error:  # another package's fault must not stop this one
            logging.getLogger("groundtree").warning(f"{entry.value} is left out: {error!r}")
    return tuple(sorted(found.values(), key=lambda lab: lab.position))


def specs() -> dict[str, ModelSpec]:
    return {spec.id: spec for lab in labs() for spec in lab.models}


def experiments() -> dict[str, Experiment]:
    return {each.id: each for lab in labs() for each in lab.experiments}


def experiment(name: str) -> Experiment:
    if name not in experiments():
        known = ", ".join(experiments()) or "none"
        raise InputError(f"no experiment is called {quote(name)}; there are {known}")
    return experiments()[name]


def lab_of(spec: ModelSpec) -> Lab:
    if spec.is_pretrained:
        return next(
            lab for lab in labs() if lab.pretrained and lab.pretrained.named(spec.id) == spec
        )
    return next(lab for lab in labs() if spec.id in (own.id for own in lab.models))


def find(model: str | Path) -> tuple[ModelSpec, Run]:
    """Return the spec and the run of a shipped model's id, a run folder or a pretrained model.

    The last has a run that does not exist. Nothing is downloaded, and no weights are read.
    """
    if isinstance(model, str) and model in specs():
        return specs()[model], specs()[model].shipped
    run = Run(Path(model).expanduser())
    if hub.is_pretrained(model):
        hub.local_folder(name := name_of(model))  # to refuse what cannot be a name
        return next(lab.pretrained for lab in labs() if lab.pretrained).named(name), run
    if not model or not run.path.is_dir():
        known = ", ".join(specs())
        others = f"write {hub.HUB}NAME for one of Hugging Face's"
        raise InputError(f"{model}: no such run folder or model; {others}; the models are {known}")
    if not run.exists and (seeds := sorted(run.path.glob("seed-*/run.json"))):
        raise InputError(f"{run.path} holds several runs; name one, such as {seeds[0].parent}")
    if not run.exists:
        lacks = f"it has no run.json, nor the {hub.CONFIG} of a pretrained model"
        raise InputError(f"{run.path} is not a run: {lacks}")
    model_id = run.record().model
    if model_id not in specs():
        raise InputError(f"{run.path} holds a model that this Groundtree lacks: {quote(model_id)}")
    spec = specs()[model_id]
    return replace(spec, examples=spec.examples_of(run)) if spec.examples_of else spec, run


def pretrained_kind(spec: ModelSpec) -> Pretrained | None:
    return lab_of(spec).pretrained if spec.is_pretrained else None


def trainable(model: str | Path) -> ModelSpec:
    if (spec := find(model)[0]).is_pretrained:
        own = lab_of(spec).models[0].id
        raise InputError(
            f"{spec.id} is pretrained and is used as it is; train a model such as {own} instead"
        )
    return spec


def name_of(model: str | Path) -> str:
    """Return the model as text. A `Path` always means a folder, even one named like a model."""
    return model if isinstance(model, str) else str(model.expanduser().absolute())
