"""The VAE for images (Kingma and Welling 2013, "Auto-encoding variational Bayes").

    z ~ q(z | x) = N(μ(x), diag σ²(x)),  loss = |x - decoder(z)|² / (2 noise²) + β KL(q ‖ N(0, I))

The plain image autoencoder is the same network with z = μ(x) and no KL. The paper's encoder and
decoder are MLPs. Ours are CNNs, and β is annealed from 0 to 1. A batch has B images of 32 × 32.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from groundtree.engine import catalog
from groundtree.engine.corpora.sampling import BucketSampler
from groundtree.engine.corpora.splits import hold_out
from groundtree.engine.errors import InputError, counted, helped_by
from groundtree.engine.events import Event, Inspected, Progress, Report, Verdict
from groundtree.engine.labs.sentences.data.caption_scenes import SIDE
from groundtree.engine.labs.sentences.data.images import Pixels, read_images, typed_image
from groundtree.engine.labs.sentences.latent_space import (
    Bottleneck,
    VariationalBottleneck,
    interpolate,
)
from groundtree.engine.labs.sentences.layers import CHANNELS, image_cnn, scale_pixels
from groundtree.engine.labs.sentences.lexicon import Floats
from groundtree.engine.labs.sentences.results import Gallery, GalleryImage, vector_columns
from groundtree.engine.labs.sentences.saved_names import saved_as
from groundtree.engine.labs.sentences.settings import ImageOptions, ImageSettings, ImageVAESettings
from groundtree.engine.model import Query, Trainer, load
from groundtree.engine.nn.functions import on_device
from groundtree.engine.results import Column, Result, Row
from groundtree.engine.runs.folder import Data
from groundtree.engine.tasks.streaming import stream_csv, stream_listing
from groundtree.engine.tasks.versus.views import names_of
from groundtree.engine.tasks.word_list import word_list
from groundtree.engine.training.neural import NeuralModel, NeuralTrainer
from groundtree.engine.world.lexicon import VOCABULARY

_COUNTERPARTS = {"image-vae": "image-autoencoder", "image-autoencoder": "image-vae"}
_BATCH_SIZE, _GENERATED_TO_TEST, _SAMPLES_SHOWN = 500, 1000, 12


class ImageAutoencoder[Settings: ImageSettings](nn.Module):
    bottleneck_class = Bottleneck

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings, (_, first, second, third) = settings, CHANNELS
        self.cnn = image_cnn()
        self.bottleneck = self.bottleneck_class(16 * third, settings.size, settings)
        self.nats_per_error = 3 * SIDE**2 / (2 * settings.noise**2)
        self.decoder = nn.Sequential(
            *(nn.Linear(settings.size, 16 * third), nn.ReLU(), nn.Unflatten(1, (third, 4, 4))),
            *(nn.ConvTranspose2d(third, second, 4, 2, 1), nn.ReLU()),
            *(nn.ConvTranspose2d(second, 2 * first, 4, 2, 1), nn.ReLU()),
            *(nn.Conv2d(2 * first, 12, 3, padding=1), nn.PixelShuffle(2)),
        )
        saved_as(self, cnn="eyes", decoder="hands")

    def _scaled(self, pixels: Pixels) -> Tensor:
        return scale_pixels(on_device(pixels, self.bottleneck.prior_mean))

    def features(self, pixels: Pixels) -> Tensor:
        features: Tensor = self.cnn(self._scaled(pixels)).flatten(1)
        return features

    def squared_errors(self, codes: Tensor, pixels: Pixels) -> Tensor:
        """Return each image's mean squared error [B], for values that run from 0 to 1."""
        errors: Tensor = (self.decoder(codes).float() - self._scaled(pixels) / 4) ** 2
        return errors.mean((1, 2, 3))

    @torch.no_grad()
    def encode(self, pixels: Pixels) -> Tensor:
        codes: Tensor = self.bottleneck.mean(self.features(pixels))
        return codes

    @torch.no_grad()
    def decode(self, codes: Tensor) -> Pixels:
        values = (self.decoder(codes) + 0.5).permute(0, 2, 3, 1)
        return np.ascontiguousarray((256 * values).round().clamp(0, 255).cpu().numpy(), np.uint8)

    def batch_scores(self, features: Tensor, errors: Tensor) -> dict[str, Tensor]:
        """Return each image's scores [B]. The first, at its highest, picks the weights."""
        return {"psnr": -10 * errors.log10(), "error": errors}

    @torch.no_grad()
    def scores(self, pixels: Pixels) -> dict[str, Floats]:
        parts, generator = [], torch.Generator().manual_seed(0)
        for batch in np.array_split(pixels, -(-len(pixels) // _BATCH_SIZE)):
            codes = self.bottleneck.sample_posterior(features := self.features(batch), generator)
            parts.append(self.batch_scores(features, self.squared_errors(codes, batch)))
        return {name: torch.cat([part[name] for part in parts]).cpu().numpy() for name in parts[0]}


class ImageVAE(ImageAutoencoder[ImageVAESettings]):
    bottleneck: VariationalBottleneck
    bottleneck_class = VariationalBottleneck

    def batch_scores(self, features: Tensor, errors: Tensor) -> dict[str, Tensor]:
        kl, scores = self.bottleneck.kl(features).sum(1), super().batch_scores(features, errors)
        return {"bound": -errors * self.nats_per_error - kl, **scores, "kl": kl}


class ImageTrainer(NeuralTrainer[ImageSettings, ImageAutoencoder[Any]]):
    def __init__(
        self,
        network_class: type[Any],
        settings: ImageSettings,
        data: Sequence[str],
        seed: int,
        device: str,
    ) -> None:
        super().__init__(settings, seed, device)
        sources = [read_images(name, settings.scenes, "train")[1] for name in data]
        for name, pixels in zip(data, sources, strict=True):
            digest = hashlib.sha256(pixels.tobytes()).hexdigest()
            self.records.append(Data(name, len(pixels), digest))
        pixels = np.concatenate(sources)
        train, dev = hold_out(range(len(pixels)), settings.dev_size, self.notes, int)
        self.pixels, self.dev, self.network = pixels[train], pixels[dev], network_class(settings)
        self.sampler = BucketSampler([[1] * len(train)], "", settings.batch_size, seed)

    def loss(self, step: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        pixels, network = self.pixels[[n for _, n in self.sampler.batch(step)]], self.network
        codes, penalty = network.bottleneck(network.features(pixels), step / self.settings.steps)
        nats = network.squared_errors(codes, pixels).mean() * network.nats_per_error + penalty
        return (loss := nats / SIDE**2), loss

    def validate(self) -> dict[str, float]:
        return {f"dev_{k}": float(v.mean()) for k, v in self.network.scores(self.dev).items()}


def _row(images: Pixels) -> tuple[GalleryImage, ...]:
    return tuple(map(GalleryImage, images))


class ImageAutoencoderModel[Network: ImageAutoencoder[Any]](NeuralModel[Any, Network]):
    network_class: type[Any] = ImageAutoencoder

    @classmethod
    def trainer(cls, settings: Any, data: Sequence[str], seed: int, device: str) -> Trainer:
        return ImageTrainer(cls.network_class, settings, data, seed, device)

    def build_network(self) -> Network:
        network: Network = self.network_class(self.settings)
        return network

    def describe(self, pixels: Pixels) -> tuple[dict[str, Result], str]:
        """Return the results that only this kind of autoencoder has, and a summary."""
        return {}, f"Reconstructed at {self.network.scores(pixels)['psnr'].mean():.1f} dB"

    @torch.no_grad()
    def inspect(self, query: Query, options: ImageOptions, rival: Inspected | None) -> Inspected:
        names = [part.strip() for part in query.text.split("|")]
        if len(names) > 2:
            raise InputError("type one thing, or two with a | between them")
        with helped_by(lambda: {"reconstruction": word_list(VOCABULARY[1:], "The world's words")}):
            pixels = np.concatenate(list(map(typed_image, names)))
        other = query.compare or _COUNTERPARTS[catalog.find(query.model)[0].id]
        own_title, other_title = names_of(replace(query, compare=other))
        networks = {own_title: self.network}
        if isinstance(counterpart := load(other), ImageAutoencoderModel):
            networks[other_title] = counterpart.network
        paths, reconstructions, samples = {}, {"given": _row(pixels)}, {}
        for title, network in networks.items():
            codes = network.encode(pixels)
            paths[title] = _row(network.decode(interpolate(codes[[0, -1]], options.steps)))
            reconstructions[title] = _row(network.decode(codes))
            codes = network.bottleneck.sample_prior(_SAMPLES_SHOWN, options.seed)
            samples[title] = _row(network.decode(codes))
        first, change = pixels[0], pixels[-1].astype(float) - pixels[0]
        paths["pixels, faded"] = tuple(
            GalleryImage((first + x * change).round().astype(np.uint8), f"{x:.2f}")
            for x in np.linspace(0, 1, options.steps + 1)
        )
        extra, summary = self.describe(pixels)
        results: dict[str, Result] = {
            "path": Gallery(paths, is_path=True),
            "reconstruction": Gallery(reconstructions),
            "samples": Gallery(samples),
        }
        psnr = self.network.scores(pixels)["psnr"].mean()
        return Inspected(
            results | extra,
            summary,
            " | ".join(names),
            opens_at=options.steps // 2,
            verdict=Verdict(f"{psnr:.1f} dB", "plain", "PSNR of its copy"),
            joint=(*results,),
        )

    def predict(self, data: str, options: ImageOptions) -> Iterator[Event]:
        names, pixels = read_images(data, _GENERATED_TO_TEST, options.seed)

        def rows() -> Iterator[Row]:
            for start in range(0, len(names), _BATCH_SIZE):
                codes = self.network.encode(pixels[start : start + _BATCH_SIZE])
                rounded = codes.cpu().double().round(decimals=5)  # on the CPU: MPS has no float64
                yield from ((names[n], *code) for n, code in enumerate(rounded.tolist(), start))

        columns = Column("picture"), *vector_columns(self.settings.size)
        yield from stream_csv(columns, rows(), len(names))

    def evaluate(self, data: str, options: ImageOptions, seed: int) -> Iterator[Event]:
        yield Progress(0, 0, "reading the pictures")
        names, pixels = read_images(data, _GENERATED_TO_TEST, seed)
        scores = self.network.scores(pixels)
        columns = Column("PSNR", "number"), Column("picture")
        rows = zip(scores["psnr"].tolist(), names, strict=True)
        yield from stream_listing(columns, rows, len(names), tuple, lambda row: row[1])
        means = {name: float(values.mean()) for name, values in scores.items()}
        baseline = float((pixels / 255).var(0).mean())
        headline = f"Squared error {means['error']:.4f} on {counted(len(names), 'picture')}"
        yield Report(
            {"n": len(names), **means, "mean_picture_error": baseline},
            f"{headline}; their mean would give {baseline:.4f}",
        )


class ImageVAEModel(ImageAutoencoderModel[ImageVAE]):
    network_class = ImageVAE

    def describe(self, pixels: Pixels) -> tuple[dict[str, Result], str]:
        bottleneck, features = self.network.bottleneck, self.network.features(pixels)
        summary, nats = super().describe(pixels)[1], bottleneck.kl(features).sum(1).mean()
        return {"kl": bottleneck.kl_curves(features)}, f"{summary}, from {nats:.0f} nats of KL"
