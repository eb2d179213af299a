"""CaptionRep (Hill, Cho and Korhonen 2016, "Learning distributed representations of sentences").

A caption's vector z is trained to match the vector v of its image:

    z = unit(W BiLSTM(caption)),  v = unit(U CNN(image)),  logits[i, j] = 14 z[i] · v[j]

The loss is the mean of two cross-entropies: each caption picks its image out of the batch, and each
image its caption. The paper maps captions to the fixed features of a pretrained CNN. Ours learns a
small CNN, unless it is given a pretrained `image_encoder`.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from groundtree.engine.corpora.datasets import stamp
from groundtree.engine.corpora.labelled import Words
from groundtree.engine.errors import counted
from groundtree.engine.events import Event, Verdict
from groundtree.engine.labs.sentences.data.captions import holds_captions
from groundtree.engine.labs.sentences.data.corpus import detokenize
from groundtree.engine.labs.sentences.data.images import caption_examples, thumbnail
from groundtree.engine.labs.sentences.encoder import (
    EncoderInventory,
    Examples,
    RecurrentEncoder,
    ScoredBatches,
    Sentences,
    ranked_outputs,
)
from groundtree.engine.labs.sentences.encoder_model import Summarized, TrainableEncoderModel
from groundtree.engine.labs.sentences.layers import CHANNELS, image_cnn, scale_pixels
from groundtree.engine.labs.sentences.lexicon import Lexicon
from groundtree.engine.labs.sentences.results import Gallery, GalleryImage
from groundtree.engine.labs.sentences.saved_names import saved_as
from groundtree.engine.labs.sentences.settings import SCENES, CaptionRepOptions, CaptionRepSettings
from groundtree.engine.model import Query
from groundtree.engine.nn.functions import on_device
from groundtree.engine.results.requests import Request
from groundtree.engine.runs.arrays import load_arrays, save_arrays
from groundtree.engine.runs.folder import Run
from groundtree.engine.training import dependencies

_SAVED_IMAGES, _SAVED_CAPTIONS = "album.safetensors", "album.json"
_MOST_SAVED, _MOST_SHOWN, _BATCH_SIZE = 500, 12, 500
_GENERATED_TO_SEARCH = 4000
_INVERSE_TEMPERATURE = 14.0


def _one_per_image(examples: Examples) -> Examples:
    """Return the first caption of every image."""
    return list({example.target: example for example in reversed(examples)}.values())[::-1]


def _images(examples: Examples) -> NDArray[Any]:
    return np.stack([np.asarray(example.image) for example in examples])


class CaptionRep(RecurrentEncoder[CaptionRepSettings]):
    headline_score, headline_text = "top10", "of captions have their picture in their top 10"
    batches_in_pool = 1  # captions of one length would be too alike
    is_task_data = staticmethod(holds_captions)

    def add_layers(self) -> None:
        super().add_layers()
        size, features = self.settings.size, self.inventory.features
        self.code = nn.Linear(2 * self.settings.reader, size)  # W
        self.cnn = nn.Identity() if features else image_cnn()
        self.feature_mean = nn.Buffer(torch.zeros(features or 1))  # of a pretrained encoder
        self.target = nn.Linear(features or 4 * 8 * CHANNELS[-1], size)  # U
        saved_as(self, cnn="eyes", feature_mean="centre")

    @staticmethod
    def read_examples(name: str, settings: Any, seed: int | None, notes: list[str]) -> Examples:
        if name != SCENES and seed is None and not settings.image_encoder:
            notes.append(
                "photographs are learned far better with an image_encoder, such as "
                "hf:facebook/dinov2-small"
            )
        return caption_examples(name, settings, seed)

    @staticmethod
    def make_inventory(
        common: Words, examples: Examples, settings: Any, lexicon: Lexicon
    ) -> EncoderInventory:
        features = _images(examples[:1]).size if settings.image_encoder else 0
        return EncoderInventory(common, features=features)

    def fit_statistics(self, examples: Examples) -> None:
        if self.inventory.features:
            self.feature_mean.copy_(torch.from_numpy(_images(_one_per_image(examples)).mean(0)))

    def save_files(self, run: Run, examples: Examples) -> None:
        """Save some images, so that the run can search them on a machine that lacks its data."""
        if self.settings.image_encoder:
            dependencies.hold(run, self.settings.image_encoder)
        photographs = [example for example in examples if not example.target.startswith(SCENES)]
        if kept := _one_per_image(photographs)[:_MOST_SAVED]:
            thumbnails = np.stack([thumbnail(example.target) for example in kept])
            save_arrays(run.path / _SAVED_IMAGES, {"seen": _images(kept), "shown": thumbnails})
            run.write(_SAVED_CAPTIONS, [detokenize(example.words) for example in kept])

    def forward(self, sentences: Sentences) -> Tensor:
        return functional.normalize(self.code(self.features(sentences)))

    def encode_images(self, images: NDArray[Any]) -> Tensor:
        """Return unit vectors [images, size]."""
        vectors = []
        for start in range(0, len(images), _BATCH_SIZE):
            batch = on_device(images[start : start + _BATCH_SIZE], self.feature_mean)
            batch = batch - self.feature_mean if self.inventory.features else scale_pixels(batch)
            vectors.append(self.target(self.cnn(batch).flatten(1)))
        return functional.normalize(torch.cat(vectors))

    def loss(self, batch: Examples, progress: float, rng: np.random.Generator) -> Tensor:
        captions = self([example.words for example in batch])
        logits = _INVERSE_TEMPERATURE * captions @ self.encode_images(_images(batch)).T
        names = np.array([example.target for example in batch])  # an image may be there twice
        targets = on_device((names[:, None] == names).astype(np.float32), logits)
        targets = targets / targets.sum(1)
        by_caption, by_image = (functional.cross_entropy(x, targets) for x in (logits, logits.T))
        return (by_caption + by_image) / 2

    @torch.no_grad()
    def score(self, examples: Examples, seed: int) -> ScoredBatches:
        candidates = _one_per_image(examples)
        vectors = self.encode_images(_images(candidates))
        columns = {example.target: n for n, example in enumerate(candidates)}
        names = [Path(target).name for target in columns]
        for start in range(0, len(examples), _BATCH_SIZE):
            batch = examples[start : start + _BATCH_SIZE]
            cosines = self([example.words for example in batch]) @ vectors.T
            targets = [columns[example.target] for example in batch]
            yield dict(enumerate(ranked_outputs(cosines, targets, names), start))


class _ImageIndex(NamedTuple):
    captions: list[str]
    vectors: Tensor  # [images, size]
    thumbnail: Callable[[int], NDArray[np.uint8]]


class CaptionRepModel(TrainableEncoderModel[CaptionRep]):
    network_class = CaptionRep

    @cached_property
    def _indexes(self) -> dict[bool, tuple[object, _ImageIndex]]:
        """Return the cache of the last source and index, by whether the network is untrained."""
        return {}

    def _check_image_encoder(self) -> None:
        """Raise `InputError` if the pretrained image encoder has changed since training."""
        dependencies.resolve(self.settings.image_encoder, self.run)

    def _build_index(self, network: CaptionRep, name: str) -> _ImageIndex:
        if not name and (path := self.run.path / _SAVED_IMAGES).exists():
            arrays = load_arrays(path, ("seen", "shown"))
            vectors = network.encode_images(arrays["seen"])
            captions = self.run.read(_SAVED_CAPTIONS, list[str])
            return _ImageIndex(captions, vectors, arrays["shown"].__getitem__)
        self._check_image_encoder()
        captioned = caption_examples(name or SCENES, self.settings, 0, _GENERATED_TO_SEARCH)
        examples = _one_per_image(captioned)
        captions = [detokenize(example.words) for example in examples]
        vectors = network.encode_images(_images(examples))
        return _ImageIndex(captions, vectors, lambda n: thumbnail(examples[n].target))

    def task_results(
        self, query: Query, sentences: Sentences, options: CaptionRepOptions
    ) -> Summarized:
        network, name, slot = self.encoder(options), options.pictures, options.untrained
        source = name, stamp(name) if Path(name).is_file() else ()
        if slot not in self._indexes or self._indexes[slot][0] != source:
            self._indexes[slot] = source, self._build_index(network, name)
        captions, vectors, pixels = self._indexes[slot][1]
        best = (vectors @ network(sentences[:1])[0]).topk(min(_MOST_SHOWN, len(captions)))
        images = tuple(
            GalleryImage(pixels(n), f"{x:.2f}", captions[n], Request("ask for this", captions[n]))
            for n, x in zip(best.indices.tolist(), best.values.tolist(), strict=True)
        )
        caption = f"The nearest of {counted(len(captions), 'picture')}, with their cosines"
        verdict = Verdict(images[0].tip, "plain", "the nearest picture's caption")
        return {"pictures": Gallery({"": images}, caption)}, verdict

    def evaluate_training_task(self, data: str, options: Any, seed: int) -> Iterator[Event]:
        self._check_image_encoder()
        return super().evaluate_training_task(data, options, seed)
