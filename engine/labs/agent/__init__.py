"""3D agent: words learned from pixels and reward, from Blunsom's lecture."""

from groundtree.engine.catalog import Example, Lab, ModelSpec, ViewSpec
from groundtree.engine.labs.agent.settings import (
    GENERATED,
    AgentOptions,
    AgentSettings,
    ImitationSettings,
)

_VIEWS = (
    ViewSpec(
        "view",
        "First person",
        "main",
        "The agent gets only the 84×84 inset and the words. The view stays bright where it "
        "attends, and a ring marks the peak. Point at a word to see where it finds that word. "
        "Click an object to change it. W, A, S, D, Q and E drive; Space lets the agent carry on.",
        printed=False,
    ),
    ViewSpec(
        "value",
        "Value and reward",
        "strip",
        "The reward that the agent expects, discounted, at each step. Touching what was named "
        "gives 1, and touching anything else −1. Click to go to a step.",
    ),
    ViewSpec(
        "actions",
        "Actions",
        "side",
        "The policy's probabilities, with the action taken in bold. Click one, or press its key, "
        "to take over: the agent carries on from there.",
        printed=False,
    ),
    ViewSpec(
        "thoughts",
        "Thoughts",
        "side",
        "The words that the agent predicts for what it sees, without hearing the instruction. An "
        "object's colour and its shape share the probability.",
        printed=False,
    ),
    ViewSpec(
        "map",
        "Map",
        "lower-side",
        "The path and the field of view from above; the agent never sees this. A ring marks what "
        "the instruction names. Drag an object or the start to move it, click an object to change "
        "it, and click the floor to add one.",
        printed=False,
    ),
    ViewSpec(
        "compose",
        "Compose",
        "lower-side",
        "Every word that the agent knows. Click to put one into the instruction or take it out. "
        "Part of the way through an episode, the change holds from that step on.",
        printed=False,
    ),
)

_EXAMPLES = (
    Example("Three objects", "red guitar; with blue guitar, red chair, red guitar; seed 1"),
    Example("A pair never named in training", "green pencil; with green hat, green pencil"),
    Example("One word", "zebra; with pink pig, white zebra, brown cow"),
    Example("All five attributes", "large light chequered blue suitcase"),
    Example("Larger", "larger tree; with small green tree, large green tree"),
    Example("Darker", "darker car; with dark cyan car, light cyan car"),
    Example("Next to", "red apple next to the blue bottle"),
    Example("Two rooms", "orange saxophone; with purple ladder, orange saxophone; rooms blue red"),
    Example("In the … room", "white cake in the green room"),
    Example("A change of mind", "red ball; step 2: blue key; with red ball, blue key"),
)

LAB = Lab(
    id="agent",
    title="3D agent",
    summary="Words from pixels and reward",
    position=6,
    input_hint="An instruction, as in: red mug; with red mug, blue hat; seed 3",
    data_hint=f"“{GENERATED}” for fresh episodes, or a text file with one episode a line",
    models=tuple(
        ModelSpec(
            name,
            summary,
            "Hermann, Hill et al. 2017, Grounded language learning in a simulated 3D world",
            "groundtree.engine.labs.agent.model:AgentModel",
            settings,
            AgentOptions,
            _VIEWS,
            _EXAMPLES,
            default_data=GENERATED,
        )
        for name, summary, settings in (
            ("agent", "Learns words from pixels and reward, by actor-critic", AgentSettings),
            ("agent-imitation", "The same network, taught by a scripted expert", ImitationSettings),
        )
    ),
)
