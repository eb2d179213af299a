"""The settings of training, and the options of a trained agent."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from groundtree.engine.settings import CORPUS, RARE, Precision, Shown

# These repeat `world.tasks.Kind`, because importing the world is too slow for a lab's declaration.
TaskName = Literal["pair", "word", "attributes", "size", "shade", "next-to", "two-rooms", "in-room"]
_TASKS = {"pair": "Colour and shape", "word": "One word", "in-room": "In a room"}
Rounds = Annotated[
    int,
    Meta(ge=1, le=10**7, description="Rounds of acting and learning, 1,024 frames each"),
    Shown("Rounds"),
]
GENERATED = "world"  # the name of the data that the lab makes itself


@dataclass(frozen=True)
class AgentSettings:
    steps: Rounds = 1300
    algorithm: Annotated[
        Literal["ppo", "a2c"],
        Meta(description="a2c is the lecture's A3C in its synchronous form"),
        Shown(words={"ppo": "PPO", "a2c": "A2C"}),
    ] = "ppo"
    task: Annotated[
        Literal["all", TaskName], Meta(description="What to learn"), Shown(words=_TASKS)
    ] = "all"
    curriculum: Annotated[
        bool,
        Meta(description="Begin with easier lessons, and move on when each is passed"),
        Shown("Begin with easier lessons"),
    ] = True
    shapes: Annotated[int, Meta(ge=2, le=40, description="How many of the shapes to use"), RARE] = (
        40
    )
    colours: Annotated[
        int, Meta(ge=2, le=13, description="How many of the colours to use"), RARE
    ] = 13
    language_prediction: Annotated[
        bool, Meta(description="Predict the instruction from the frames that led to a reward"), RARE
    ] = True
    reward_prediction: Annotated[
        bool, Meta(description="Predict the reward's sign from the frames before a touch"), RARE
    ] = True
    frame_prediction: Annotated[
        bool,
        Meta(description="Predict the next frame, at 14×14, from the state and the action"),
        RARE,
    ] = True
    value_replay: Annotated[
        bool, Meta(description="Fit the value to earlier rounds again"), RARE
    ] = True
    end_to_end: Annotated[
        float,
        Meta(ge=0, le=1, description="Share of frames whose policy and value losses reach vision"),
        Shown("Share trained end to end", rare=True),
    ] = 0.0625
    learning_rate: Annotated[
        float, Meta(gt=0, le=1, description="Peak rate; it falls to zero over the last third")
    ] = 0.002
    discount: Annotated[float, Meta(gt=0, le=1, description="Discount of future rewards"), RARE] = (
        0.95
    )
    penalty: Annotated[
        float,
        Meta(ge=0, le=10, description="Cost of a wrong touch; with 0 it never holds back"),
        Shown("Cost of a wrong touch", rare=True),
    ] = 1.0
    entropy: Annotated[
        float,
        Meta(ge=0, le=10, description="Weight of the entropy bonus"),
        Shown("Entropy bonus", rare=True),
    ] = 0.01
    start_from: Annotated[
        str,
        Meta(description="A model or run folder whose weights to begin with, if any"),
        Shown("Start from a run", empty="random weights", rare=True),
    ] = ""
    snapshots: Annotated[
        int, Meta(ge=1, le=200, description="Times to validate and keep the weights"), RARE
    ] = 16
    precision: Precision = "auto"


@dataclass(frozen=True)
class ImitationSettings(AgentSettings):
    steps: Rounds = 400
    algorithm: Annotated[
        Literal["dagger"],
        Meta(description="The expert labels the frames that the agent visits"),
        Shown(words={"dagger": "DAgger"}, rare=True),
    ] = "dagger"  # type: ignore[assignment]


@dataclass(frozen=True)
class AgentOptions:
    task: Annotated[
        TaskName,
        Meta(description="The kind of episode to generate"),
        Shown(words=_TASKS, acts=(CORPUS,)),
    ] = "pair"
    split: Annotated[
        Literal["train", "held-out", "all"],
        Meta(description="Which colour-shape pairs generated episodes name"),
        Shown(
            "Colour-shape pairs",
            words={"train": "Seen in training", "held-out": "Held out"},
            acts=(CORPUS,),
        ),
    ] = "all"
    objects: Annotated[
        int,
        Meta(ge=2, le=6, description="Objects in a generated room"),
        Shown("Objects in a generated room", rare=True),
    ] = 2
    start: Annotated[
        Literal["usual", "facing", "anywhere"],
        Meta(description="The first heading: usually facing the objects, but any in two rooms"),
        Shown(
            "First heading",
            words={
                "usual": "As usual for the task",
                "facing": "Facing the objects",
                "anywhere": "Any",
            },
            rare=True,
            acts=(CORPUS,),
        ),
    ] = "usual"
    episodes: Annotated[
        int, Meta(ge=1, le=100_000, description="How many to generate"), Shown(acts=(CORPUS,))
    ] = 1000
    instruction: Annotated[
        Literal["own", "other"],
        Meta(description="other is a control: the agent hears another episode's instruction"),
        Shown(
            "The agent hears",
            words={"own": "Its own instruction", "other": "Another's (a control)"},
            rare=True,
            acts=(CORPUS,),
        ),
    ] = "own"
    actions: Annotated[
        Literal["sampled", "likeliest"],
        Meta(description="How the agent picks from its policy"),
        Shown(
            "Choice of action",
            words={"sampled": "Sampled from the policy", "likeliest": "The likeliest"},
        ),
    ] = "sampled"
    overlay: Annotated[
        str,
        Meta(description="On the view: attention, saliency, none, or a word to look for"),
        Shown(
            "Overlay, or a word to find",
            words={"attention": "Attention", "saliency": "Saliency", "none": "No overlay"},
            acts=("view",),
        ),
    ] = "attention"
