"""The Beliefs lab has the memory networks and false-belief stories of Nematzadeh's lecture."""

from functools import partial

from groundtree.engine.catalog import Example, Experiment, Lab, ModelSpec, ViewSpec
from groundtree.engine.labs.beliefs import findings
from groundtree.engine.labs.beliefs.settings import (
    GENERATED,
    MemorySettings,
    StoryOptions,
    TrackerSettings,
)
lazy from groundtree.engine.labs.beliefs.experiments import babi, sally_anne, tom_qa, tomi
lazy from groundtree.engine.labs.beliefs.models.belief_tracker import BeliefTrackerModel
lazy from groundtree.engine.labs.beliefs.models.memn2n import MemN2NModel
lazy from groundtree.engine.labs.beliefs.models.multi_observer import MultiObserverModel

_VIEWS = (
    ViewSpec(
        "minds",
        "Minds",
        "main",
        "Above, where each person will look for each object: as the model answers when asked, and "
        "as the symbolic record, which is rules, has it. Below, each person's memory: a ring if "
        "the record says that they saw a sentence, and a dot if the model holds it for them. The "
        "belief tracker keeps only sentences that place an object. Click a belief to ask about "
        "it, a sentence to go there, or its × to delete it.",
    ),
    ViewSpec(
        "rooms",
        "Rooms, by the record",
        "strip",
        "Where the people, containers and objects are at this step. It is drawn from the symbolic "
        "record; no model has a part in it.",
        printed=False,
    ),
    ViewSpec(
        "answer",
        "Answer",
        "side",
        "The model's likeliest answers, were the question asked at this step. The right answer "
        "comes from the symbolic record, unless you write one after the question mark.",
    ),
    ViewSpec(
        "attention",
        "Attention",
        "lower-side",
        "The model's attention at each hop, over the sentences and over the memories. What is "
        "missing from a column went to an empty memory. The belief tracker has one hop, and opens "
        "the memories of those whom the question names.",
    ),
)


def _example(title: str, story: str) -> Example:
    return Example(title, story.replace(". ", ".\n"))


_BOTH = "Sally entered the kitchen. Anne entered the kitchen. "
_EXAMPLES = (
    _example(
        "Sally and Anne",
        f"{_BOTH}Sally placed the milk in the pantry. Sally exited the kitchen. Anne moved the "
        "milk to the fridge. Sally entered the kitchen. Where will Sally look for the milk?",
    ),
    _example(
        "From the lecture: belief → action",
        "Sally believes the milk is in the pantry. Sally exited the kitchen. Anne moved the milk "
        "to the fridge. Sally entered the kitchen. Where did Sally search for the milk?",
    ),
    _example(
        "From the lecture: action → belief, true",
        "Sally placed the milk in the pantry. Anne moved the milk to the fridge. Where does Sally "
        "believe the milk is?",
    ),
    _example(
        "In everyday words",
        "Sally put her marble in the basket. She went for a walk. Anne took the marble out of the "
        "basket and put it in the box. Then Sally came back. Where will Sally look for her marble?",
    ),
    _example(
        "Second order",
        f"{_BOTH}The cake is in the box. Anne exited the kitchen. Sally moved the cake to the "
        "oven. Sally exited the kitchen. Anne entered the kitchen. Anne moved the cake to the "
        "fridge. Where does Sally think that Anne will look for the cake?",
    ),
    _example(
        "Four people, two rooms",
        "Mary, John and Leo entered the study. Rosa entered the garden. Mary put the key in the "
        "drawer. John went to the garden. Rosa hid the ball in the bucket. Leo moved the key to "
        "the safe. Mary left the study. Leo moved the key to the bag. Where will Mary look for "
        "the key?",
    ),
    _example(
        "Unknown words",
        "Zork and Ada entered the hangar. Zork put the wug in the blue locker. Zork left the "
        "hangar. Ada moved the wug to the red locker. Where will Zork look for the wug?",
    ),
)

_spec = partial(
    ModelSpec, options=StoryOptions, views=_VIEWS, examples=_EXAMPLES, default_data=GENERATED
)

LAB = Lab(
    id="beliefs",
    title="Beliefs",
    summary="Who saw what, and what they think",
    position=8,
    input_hint="Write a story, a sentence a line, and end it with a question",
    signatures=((r"^\d+ [^\t]+\? ?\t[\w,]+\t", "belief-tracker"),),
    data_hint="Stories: a file, a folder or a name such as tomi:val or babi:1-test",
    input_lines=6,
    models=(
        _spec(
            "belief-tracker",
            "Gates each person's memory by who witnessed an event",
            "Groundtree's own model, beyond the lecture",
            lambda: BeliefTrackerModel,
            TrackerSettings,
            title="Belief tracker",
            group="Learns who saw what",
        ),
        _spec(
            "memn2n",
            "One memory of the story, read in several hops",
            "Sukhbaatar, Szlam, Weston and Fergus 2015, End-to-end memory networks",
            lambda: MemN2NModel,
            MemorySettings,
            title="MemN2N",
            group="Memory networks",
        ),
        _spec(
            "multi-observer",
            "A memory for each person; is told who witnessed what",
            "Grant, Nematzadeh and Griffiths 2017, How can memory-augmented neural networks pass a "
            "false-belief task?",
            lambda: MultiObserverModel,
            MemorySettings,
            title="Multi-observer network",
            group="Memory networks",
        ),
    ),
    experiments=(
        Experiment(
            "sally-anne",
            "Five ways to train for Sally and Anne",
            "Does a model that has learned how actions cause beliefs (A→B) and how beliefs cause "
            "actions (B→A) pass the Sally-Anne task (A→B→A)? Each model is trained afresh in each "
            "of the lecture's five conditions, on 1,000 generated stories in the lecture's "
            "wording, with five seeds. Half the test stories have a false belief. The templates "
            "only ever ask about Sally, so noticing that someone left is enough to pass; as a "
            "control beyond the lecture, the false-belief stories are also asked about Anne, who "
            "stayed.",
            lambda: sally_anne,
            finding=findings.sally_anne,
        ),
        Experiment(
            "babi",
            "The 20 bAbI tasks",
            "memn2n on each task alone, with 1,000 examples and its default settings: ten "
            "restarts, of which a held-out tenth picks one. Unlike the paper it trains with "
            "AdamW, and keeps sentences older than the latest 50. Where there is no test file, a "
            "further tenth of the training file is cut off and scored. Needs the data set babi.",
            lambda: babi,
            finding=findings.babi,
        ),
        Experiment(
            "tom-qa",
            "tom_qa, with and without noise",
            "Each model is trained afresh on the noiseless stories of Nematzadeh et al. (2018), "
            "and tested with and without distractor sentences. multi-observer is told who "
            "witnessed what by the symbolic record. Needs the data set tom_qa.",
            lambda: tom_qa,
            finding=findings.tom_qa,
        ),
        Experiment(
            "tomi",
            "ToMi by question type",
            "Each model is trained afresh on the training file of ToMi (Le, Boureau and Nickel "
            "2019) and scored on its validation file. multi-observer is told who witnessed what "
            "by the symbolic record. Some of ToMi's second-order answers hinge on whether an "
            "irrelevant third person enters the room, and a model can learn that. Needs the data "
            "set tomi.",
            lambda: tomi,
            finding=findings.tomi,
        ),
    ),
)
