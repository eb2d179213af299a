"""3D agent: words learned from pixels and reward, from Blunsom's lecture."""

from groundtree.engine.catalog import Deferred, Example, Experiment, Lab, ModelSpec, ViewSpec
from groundtree.engine.labs.agent import findings
from groundtree.engine.labs.agent.settings import (
    GENERATED,
    AgentOptions,
    AgentSettings,
    ImitationSettings,
)
lazy from groundtree.engine.labs.agent.experiments import (
    run_auxiliary,
    run_comparatives,
    run_composition,
    run_curriculum,
    run_known_words,
    run_vocabulary,
)
lazy from groundtree.engine.labs.agent.models.dagger import DAggerModel
lazy from groundtree.engine.labs.agent.models.ppo import PPOModel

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

_SETUP = (
    " Each curve is three agents trained from nothing, for far fewer frames than the lecture's, "
    "and scored on fresh episodes. The lecture shows only plots, so there is no published column."
)
_EXPERIMENTS = tuple(
    Experiment(f"agent-{name}", title, description + _SETUP, run, finding=finding)
    for name, run, finding, title, description in (
        (
            "auxiliary",
            lambda: run_auxiliary,
            findings.auxiliary,
            "Auxiliary objectives",
            "Can words be learned from reward alone? Colour-shape pairs over 6 shapes and 4 "
            "colours, by PPO unless marked. With no auxiliary objective, the policy's gradient "
            "reaches vision from every frame; otherwise, from one in 16.",
        ),
        (
            "curriculum",
            lambda: run_curriculum,
            findings.curriculum,
            "Curriculum on two rooms",
            "One room, then two rooms facing the door, then two rooms facing any way, moving on at "
            "80% success, against the last lesson alone. 6 shapes and 4 colours.",
        ),
        (
            "composition",
            lambda: run_composition,
            findings.composition,
            "New colour-shape pairs",
            "400 pairs are named in training and 120 never are, though they are seen as "
            "distractors. With words, a third of the episodes name only a shape or a colour, "
            "and the target may then be of any pair.",
        ),
        (
            "comparatives",
            lambda: run_comparatives,
            findings.comparatives,
            "Larger and smaller",
            "The words are learned on 30 shapes and tested on 10 that were never seen. A lesson on "
            "colour words comes first, and they remain a sixth of the episodes. Wrong touches "
            "cost nothing in training.",
        ),
        (
            "known-words",
            lambda: run_known_words,
            findings.known_words,
            "Knowing some words",
            "Ten shape words are learned by a new agent, and by one that has spent as long on "
            "ten others. That one has also learned to walk and to find objects. Wrong touches "
            "cost nothing in training.",
        ),
        (
            "vocabulary",
            lambda: run_vocabulary,
            findings.vocabulary,
            "Vocabulary growth",
            "Words understood as training goes on, beside words that children produce as they "
            "grow. Only the shapes of the two curves can be compared.",
        ),
    )
)


def _spec(name: str, summary: str, model: Deferred, settings: type, title: str) -> ModelSpec:
    citation = "Hermann, Hill et al. 2017, Grounded language learning in a simulated 3D world"
    shared = AgentOptions, _VIEWS, _EXAMPLES, GENERATED
    return ModelSpec(name, summary, citation, model, settings, *shared, title=title, group="Agents")


LAB = Lab(
    id="agent",
    title="3D agent",
    summary="Words from pixels and reward",
    position=6,
    input_hint="An instruction, as in: red mug; with red mug, blue hat; seed 3",
    data_hint=f"“{GENERATED}” for fresh episodes, or a text file with one episode a line",
    models=(
        _spec(
            "agent",
            "Learns words from pixels and reward, by PPO",
            lambda: PPOModel,
            AgentSettings,
            title="Reward learner",
        ),
        _spec(
            "agent-imitation",
            "The same network, taught by an expert with DAgger",
            lambda: DAggerModel,
            ImitationSettings,
            title="Imitation learner",
        ),
    ),
    experiments=_EXPERIMENTS,
)
