"""Settings that the networks of several labs share. Importing them does not import torch."""

from typing import Annotated

from msgspec import Meta

from groundtree.engine.hub import HUB as HUB
from groundtree.engine.settings import RARE, Shown

Dropout = Annotated[float, Meta(ge=0, le=0.9, description="Share of units dropped")]
Shares = Annotated[
    str,
    Meta(description="How often each data set is drawn, such as 2,1,1; equally if empty"),
    Shown("Shares of the data sets", empty="equal", rare=True),
]
SoftmaxSamples = Annotated[
    int,
    Meta(ge=0, le=200_000, description="Words that training's softmax samples; 0 uses all"),
    Shown("Sampled softmax", unit="words", empty="all words", rare=True),
]
StartFrom = Annotated[
    str,
    Meta(description="A run or model of the same sizes whose weights training starts from"),
    Shown("Start from a run", empty="random weights", rare=True),
]
EncoderLayers = Annotated[
    int,
    Meta(ge=0, le=100, description="Layers of the pretrained encoder to use; 0 uses all"),
    Shown(empty="all", rare=True),
]
FrozenLayers = Annotated[
    int, Meta(ge=0, le=100, description="Its lowest layers, which are left as they are"), RARE
]
EncoderPace = Annotated[
    float,
    Meta(ge=0, le=1, description="The encoder's share of the learning rate"),
    Shown("Encoder's share of the rate", rare=True),
]
