"""What makes an autoencoder variational, and how codes are drawn from either kind."""

import torch
from torch import Tensor, nn

from groundtree.engine.labs.sentences.settings import KlSettings
from groundtree.engine.results import Curves, Series

_MEMORY = 0.99  # of the running moments
_COLLAPSED = 0.02  # nats


class Bottleneck(nn.Module):
    """From features [B, features] to codes [B, size]. Without `kl`, it is a plain linear layer."""

    def __init__(self, features: int, size: int, kl: KlSettings | None) -> None:
        super().__init__()
        self.size, self.kl, self.mean = size, kl, nn.Linear(features, size)
        if kl:
            self.log_variance = nn.Linear(features, size)
            nn.init.constant_(self.log_variance.bias, -4)  # noise would drown a young encoder
        # Where codes lie: the prior if there is one, and else a Gaussian fitted during training.
        self.centre, self.spread = nn.Buffer(torch.zeros(size)), nn.Buffer(torch.eye(size))

    def divergences(self, features: Tensor) -> Tensor:
        """[B, size]: KL from the prior in each dimension, in nats."""
        mean, log_variance = self.mean(features).float(), self.log_variance(features).float()
        nats: Tensor = (mean**2 + log_variance.exp() - 1 - log_variance) / 2
        return nats

    def draw(self, features: Tensor, generator: torch.Generator | None = None) -> Tensor:
        codes: Tensor = self.mean(features).float()
        if not self.kl:
            return codes
        noise = (
            torch.randn(codes.shape, generator=generator).to(codes.device)
            if generator
            else torch.randn_like(codes)
        )
        spread: Tensor = (self.log_variance(features) / 2).exp()
        return codes + noise * spread

    def forward(self, features: Tensor, progress: float) -> tuple[Tensor, Tensor]:
        """For training: codes, and what the loss of an example gains."""
        codes = self.draw(features)
        if self.kl:
            weight = min(1, progress / self.kl.annealing) if self.kl.annealing else 1
            return codes, weight * self.divergences(features).mean(0).clamp(self.kl.free_bits).sum()
        self.centre.lerp_(codes.detach().mean(0), 1 - _MEMORY)
        offsets = codes.detach() - self.centre
        self.spread.lerp_((offsets.T @ offsets).float() / len(codes), 1 - _MEMORY)
        return codes, codes.new_zeros(())

    def sample(self, count: int, seed: int) -> Tensor:
        noise = torch.randn(count, self.size, generator=torch.Generator().manual_seed(seed))
        variances, axes = torch.linalg.eigh(self.spread.cpu())
        offsets: Tensor = (noise * variances.clamp(0).sqrt()) @ axes.T
        return self.centre + offsets.to(self.centre.device)


def kl_by_dimension(bottleneck: Bottleneck, features: Tensor) -> Curves:
    nats = sorted(bottleneck.divergences(features).mean(0).tolist(), reverse=True)
    ranks, free = (
        tuple(map(float, range(1, len(nats) + 1))),
        bottleneck.kl and bottleneck.kl.free_bits,
    )
    series = [Series("", ranks, tuple(nats), 0, (0.0,) * len(nats), tuple(nats))]
    series += [Series("free bits", (ranks[0], ranks[-1]), (free, free), 1)] if free else []
    active = f"{sum(each > _COLLAPSED for each in nats)} of {len(nats)} dimensions in use"
    return Curves("dimension, by rank", "KL (nats)", tuple(series), caption=active)


def path_between(ends: Tensor, steps: int) -> Tensor:
    """[steps + 1, size] along the straight line between the two rows of `ends`."""
    return torch.lerp(ends[0], ends[1], torch.linspace(0, 1, steps + 1).to(ends.device)[:, None])
