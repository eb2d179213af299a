import pytest
import torch

from groundtree.engine.nn.functions import dropout


@pytest.mark.parametrize("rate", [0, 0.3, 0.9])
def test_dropout_drops_at_its_rate_everywhere_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    kept = dropout(torch.ones(50_001, 4), rate)
    assert (kept == 0).float().mean(dim=0).tolist() == pytest.approx([rate] * 4, abs=0.01)
    assert kept.mean() == pytest.approx(1, abs=0.03)
