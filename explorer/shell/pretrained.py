"""List pretrained models, and ask for another by its name or its folder."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from groundtree.engine import hub
from groundtree.engine.catalog import Pretrained
from groundtree.engine.errors import InputError
from groundtree.engine.results.base import show_size
from groundtree.explorer.shell.model_box import Entry
from groundtree.explorer.shell.rows import Row
from groundtree.explorer.shell.widgets import (
    Message,
    button,
    column,
    label,
    padded,
    row,
    text_field,
)

Use = Callable[[str], object]

BY_NAME, BY_FOLDER = "\0name", "\0folder"  # no model can be called so

_ADDRESS = re.compile(r"^(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/|/$")


def pretrained_entry(kind: Pretrained, name: str) -> Entry:
    title, is_named = Path(name.removeprefix(hub.HUB)).name, name.startswith(hub.HUB)
    if facts := hub.local_facts(name):
        what = kind.kind_of(facts).partition(":")[0] or facts.architecture
        summary = (
            what,
            f"{show_size(facts.size)} {'on this computer' if is_named else f'in {name}'}",
        )
    else:
        summary = kind.suggestions.get(name, ""), "not downloaded"
    shown = Row(title, name if is_named else "", " · ".join(filter(None, summary)))
    return Entry(name, shown, kind.spec.group)


def pretrained_entries(kind: Pretrained) -> list[Entry]:
    """Return the suitable models in the user's cache, the suggested ones, and ways to others."""
    cached = filter(None, map(hub.local_facts, hub.cached_models()))
    names = dict.fromkeys([*(own.name for own in cached if kind.kind_of(own)), *kind.suggestions])
    actions = {BY_NAME: "Another from Hugging Face…", BY_FOLDER: "From a folder…"}
    return [
        *(pretrained_entry(kind, name) for name in names),
        *(Entry(key, Row(text, is_action=True), kind.spec.group) for key, text in actions.items()),
    ]


class NameDialog(QDialog):
    def __init__(self, parent: QWidget, use: Use) -> None:
        super().__init__(parent)
        self.setWindowTitle("Pretrained model")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.use, self.message = use, Message()
        self.field = text_field("Its name or address, such as EleutherAI/pythia-70m")
        self.field.returnPressed.connect(self._submit)
        hint = "Name a model on Hugging Face. You will see its size before it is downloaded."
        choose = button("Use this model", self._submit, kind="primary")
        buttons = row(None, button("Cancel", self.reject), choose)
        parts = label(hint, "soft"), self.field, self.message, None, buttons
        self.setLayout(padded(column(*parts), 14))

    def _submit(self) -> None:
        typed = _ADDRESS.sub("", self.field.text().strip().removeprefix(hub.HUB))
        try:
            model = hub.HubModel(hub.HUB + typed)
        except InputError as error:
            self.message.say(str(error))
            self.adjustSize()
        else:
            self.accept()
            self.use(model.name)


def _ask_name(parent: QWidget, use: Use) -> None:
    NameDialog(parent, use).open()


def _ask_folder(parent: QWidget, use: Use) -> None:
    if path := QFileDialog.getExistingDirectory(parent, f"Choose a folder with {hub.CONFIG}"):
        use(path)


QUESTIONS = {BY_NAME: _ask_name, BY_FOLDER: _ask_folder}
