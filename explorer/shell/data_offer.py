"""A banner offers to download the data that a request lacked, and then repeats it."""

from collections.abc import Callable, Sequence
from itertools import starmap

from PySide6.QtWidgets import QFrame, QSizePolicy

from groundtree.engine.corpora.published import Published, published
from groundtree.engine.events import ModelFacts
from groundtree.engine.hub import HUB, HubModel
from groundtree.engine.results.base import show_size
from groundtree.engine.training.workers import Ended
from groundtree.explorer.shell.jobs import Downloads, Job
from groundtree.explorer.shell.widgets import Message, button, column, label, row, styled

Retry = Callable[[], object]


def _describe_model(model: HubModel, answer: Job | ModelFacts | Ended | None) -> str:
    match answer:
        case ModelFacts(_, architecture, _, licence):
            facts = f"{show_size(answer.size)} to download from Hugging Face", architecture
            terms = licence or f"see huggingface.co/{model.repository}"
            return f"{model.name} ({'; '.join(filter(None, facts))}). Licence: {terms}."
        case Job():
            return f"{model.name}. Asking Hugging Face for its size…"
        case Ended():
            return ""
    return f"{model.name}. Hugging Face has not been asked for its size and licence."


def _describe_set(wanted: Published) -> str:
    size = wanted.size
    if wanted.downloads and wanted.download_size:
        size += f"; {wanted.download_size} to download"
    facts = f"{wanted.name} ({size}). Licence: {wanted.licence}."
    if wanted.downloads:
        return facts
    return f"{facts} It cannot be downloaded here: {wanted.instructions}"


class DataOffer(QFrame):
    """The banner takes no room until `present` is called, and downloads only after a click."""

    def __init__(self, downloads: Downloads) -> None:
        super().__init__()
        self.downloads = downloads
        self._wanted: list[Published | HubModel] = []
        self._retry: Retry = lambda: None
        self._subject, self._is_optional = "", False
        self._accepted: list[Retry] = []  # the requests that are waiting for their data
        self.heading, self.text = label(kind="title", wraps=True), label(wraps=True)
        self.refusal, self.status = Message(), Message()  # of Hugging Face, and of the downloads
        self.accept = button("Download and continue", self._accept, kind="primary")
        self.look_up = button("Look up its size", self._look_up)
        self.cancel = button("Cancel", self._cancel)
        self.decline = button("Hide", self.withdraw)
        actions = row(self.accept, self.look_up, self.cancel, self.decline, None)
        layout = column(self.heading, self.text, self.refusal, self.status, actions, gap=6)
        layout.setContentsMargins(10, 8, 10, 8)
        styled(self, "offer").setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        downloads.progressed.connect(self._refresh)
        downloads.ended.connect(self._refresh)
        self.hide()

    def present(
        self, names: Sequence[str], retry: Retry, subject: str, *, is_optional: bool = False
    ) -> bool:
        """Offer the named sets and `hf:` models, and tell whether any of them is absent.

        A cluster's worker can lack a set that is here, and then a download would not help.
        """
        named: list[Published | HubModel] = [p for p in published().values() if p.name in names]
        named += [HubModel(name) for name in names if name.startswith(HUB)]
        wanted = [each for each in named if not self.downloads.has(each)]
        if wanted:
            self._wanted, self._retry, self._subject = wanted, retry, subject
            self._is_optional = is_optional
            self.status.say("")
            self._refresh()
            self.show()
        return bool(wanted)

    def is_for(self, retry: Retry) -> bool:
        return self._retry == retry

    def withdraw(self) -> None:
        self._wanted = []
        self.hide()

    def _to_download(self) -> list[Published | HubModel]:
        absent = (each for each in self._wanted if not self.downloads.has(each))
        return [each for each in absent if isinstance(each, HubModel) or each.downloads]

    def _jobs(self) -> list[Job]:
        return [job for each in self._wanted if (job := self.downloads.jobs.get(each.name))]

    def _cancel(self) -> None:
        for job in self._jobs():
            job.cancel()

    def _answers(self) -> dict[HubModel, Job | ModelFacts | Ended | None]:
        models = (each for each in self._wanted if isinstance(each, HubModel))
        return {model: self.downloads.answers.get(model.name) for model in models}

    def _look_up(self) -> None:
        for model in self._answers():
            self.downloads.look_up(model)

    def _describe(self) -> None:
        """Say what is wanted. A model that Hugging Face would not give is not offered."""
        answers = self._answers()
        lines = [_describe_set(each) for each in self._wanted if isinstance(each, Published)]
        lines += filter(None, starmap(_describe_model, answers.items()))
        self.text.setText("\n".join(lines))
        self.text.setVisible(bool(lines))
        refusals = [each for each in answers.values() if isinstance(each, Ended)]
        self.refusal.say("\n".join(each.message or "Cancelled." for each in refusals))
        self.look_up.setText("Try again" if refusals else "Look up its size")
        is_open = bool(refusals) or None in answers.values()
        self.look_up.setVisible(is_open and not self._jobs())
        self.accept.setVisible(not refusals)

    def _refresh(self) -> None:
        """Show the state of the downloads, which another page or dialog may have started."""
        self._describe()
        self.cancel.setVisible(bool(jobs := self._jobs()))
        is_model = all(isinstance(each, HubModel) for each in self._wanted)
        some, the = ("a model", "The model") if is_model else ("data", "The data")
        if self._is_optional:
            lack, action = "went on without", "run again"
        else:
            lack, action = "needs", "continue"
        if all(map(self.downloads.has, self._wanted)):
            self.heading.setText(f"{the} is on this computer now")
            self.accept.setText(action.capitalize())
        else:
            self.heading.setText(f"{self._subject} {lack} {some} that is not on this computer")
            self.accept.setText(f"Download and {action}" if self._to_download() else "Try again")
        self.accept.setEnabled(self._retry not in self._accepted)
        if jobs:
            self.status.say(jobs[0].status, "soft")
        elif self.status.property("kind") == "soft":
            self.status.say("")

    def _accept(self) -> None:
        """Download, then repeat the request.

        The request is repeated even if the banner has gone by the time its data arrives.
        """
        retry = self._retry
        jobs = [self.downloads.start(each) for each in self._to_download()]
        failures: list[str] = []

        def finish() -> None:
            self._accepted.remove(retry)
            self._refresh()
            if not failures:
                if self.is_for(retry):
                    self.withdraw()
                retry()
            elif self.is_for(retry):
                self.status.say("\n".join(failures))

        def end(ended: Ended) -> None:
            if ended.how != "done":
                failures.append(ended.message or "The download was cancelled.")
            if all(job.is_over for job in jobs):
                finish()

        self._accepted.append(retry)
        self._refresh()
        for job in jobs:
            job.ended.connect(end)
        if not jobs:
            finish()
