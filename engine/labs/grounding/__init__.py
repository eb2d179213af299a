"""Grounding: from words to logical forms to the world, from Andreas's and Hill's lectures."""

from groundtree.engine.catalog import Example, Experiment, Lab, ModelSpec, ViewSpec
from groundtree.engine.labs.grounding import findings, settings
lazy from groundtree.engine.labs.grounding.experiments import (
    colours,
    perception,
    probes,
    routes,
    supervision,
)
lazy from groundtree.engine.labs.grounding.models.colour_composer import ColourComposer
lazy from groundtree.engine.labs.grounding.models.montague import Montague
lazy from groundtree.engine.labs.grounding.models.reading_policy import ReadingPolicy
lazy from groundtree.engine.labs.grounding.models.scene_parser import SceneParser
lazy from groundtree.engine.labs.grounding.models.semantic_parser import SemanticParser

_ORDERS = "an order or a question, with its outcome"

_MONTAGUE = ModelSpec(
    "montague",
    "Composes meanings by a grammar that you can edit",
    "Montague grammar, the classical perspective of Hill's lecture",
    lambda: Montague,
    settings.GrammarSettings,
    settings.GrammarOptions,
    (
        ViewSpec(
            "tree",
            "Composition",
            "main",
            "Each constituent with its type and its meaning, built from the words up. A quantifier "
            "that takes scope over more than its sister leaves a variable behind. Click a "
            "constituent to go to its step.",
        ),
        ViewSpec(
            "reductions",
            "This step",
            "strip",
            "A rule puts its daughters' meanings together, and each beta reduction then rewrites "
            "the marked part. The last step evaluates the result in the world.",
        ),
        ViewSpec(
            "readings",
            "Readings",
            "side",
            "Every parse in every order of scope, without those that come to the same formula. "
            "Click one to see how it is built.",
        ),
        ViewSpec(
            "world",
            "World",
            "lower-side",
            "What each predicate is true of. Click a line to copy it into the input, where you can "
            "change it.",
            printed=False,
        ),
        ViewSpec(
            "grammar",
            "Grammar",
            "lower-side",
            "The rules and the lexicon, with those in use first. Click a line to copy it into the "
            "input, where you can change it; or open a file of your own under Options.",
            printed=False,
        ),
    ),
    (
        Example("From the lecture", "cats like milk"),
        Example("Two scopes", "every cat chases a mouse"),
        Example("Two parses", "John sees a cat with the telescope"),
        Example("Negation and scope", "Felix does not chase every mouse"),
        Example("A quantifier inside another", "every cat in a box sleeps"),
        Example("A failed presupposition", "the cat sleeps"),
        Example("A word of your own", 'Rex fears Tom; Vt -> "fears" : λy.λx.chase(y, x)'),
        Example("A change to the world", "every cat sleeps; sleep = {felix, tom}"),
        Example("A term, with no sentence", "(λP.λQ.∀x.P(x) → Q(x))(cat)(λy.like(y, milk))"),
    ),
    settings.ENGLISH,
    title="Montague grammar",
    group="Logical forms",
)

_PARSER = ModelSpec(
    "semantic-parser",
    "A perceptron over logical forms, taught by outcomes",
    "After Liang et al. 2011 and Artzi and Zettlemoyer 2013, as in Andreas's lecture",
    lambda: SemanticParser,
    settings.ParserSettings,
    settings.ParserOptions,
    (
        ViewSpec(
            "candidates",
            "Candidates",
            "main",
            "Forms by score, with what each does. ŷ is the prediction, and y* the best that is "
            "right. A spurious form has the right outcome but is not the gold form, or without "
            "one, not y*. If ŷ is wrong, each step is an update to a copy of the weights.",
        ),
        ViewSpec(
            "words",
            "Words",
            "strip",
            "The word that each part of the chosen form is anchored at. A part without one floats. "
            "Words that training left without any weight are in dotted italics.",
        ),
        ViewSpec(
            "weights",
            "Weights",
            "side",
            "If ŷ is wrong, the update that is about to be made: up for the features of y*, and "
            "down for those of ŷ. Otherwise, what each feature adds to the chosen form's score.",
            printed=False,
        ),
        ViewSpec("world", "World", "lower-side", "What the chosen form does when it is executed."),
    ),
    (
        Example("From the lecture", "Open the pod bay doors, HAL => open(HAL, podBayDoors)"),
        Example("Watch it learn new words", "Unbolt the portal => podBayDoors open"),
        Example("Order", "Open the pod bay doors after making me a sandwich"),
        Example("An indirect request", "I'm ready to come inside now"),
        Example("A nested description", "Open the red door located between two small doors"),
        Example("Coreference", "Turn on the radio and then turn it off again"),
        Example("For a run on geoquery", "What rivers flow through states that border Texas?"),
        Example("For a run on sail", "[grid 0,9,0] go to the chair and turn right"),
    ),
    settings.POD_BAY,
    title="Semantic parser",
    group="Logical forms",
    input_kind=_ORDERS,
)

_SCENES = ModelSpec(
    "scene-parser",
    "Learns a classifier for each word, and a parser",
    "After Krishnamurthy and Kollar 2013, as in Andreas's lecture",
    lambda: SceneParser,
    settings.SceneSettings,
    settings.SceneOptions,
    (
        ViewSpec(
            "scene",
            "Scene",
            "main",
            "Each word's classifier scores every thing, and the denotation narrows from the "
            "innermost predicate out. A relation's score is with the landmark that fits best. "
            "Describe a scene of your own in square brackets.",
        ),
        ViewSpec(
            "form",
            "Logical form",
            "strip",
            "The predicate that each word becomes. Words that it was not trained on are in dotted "
            "italics, and mean nothing.",
        ),
        ViewSpec(
            "database",
            "Induced database",
            "side",
            "The things and pairs that each classifier scores above one half. The form is executed "
            "against this.",
        ),
        ViewSpec(
            "roles",
            "Parser",
            "lower-side",
            "The probability of each role for each word. Nobody told it which words are which.",
            printed=False,
        ),
    ),
    (
        Example("A relation", "the blue mug left of the ladder"),
        Example("Several things", "the blue things"),
        Example("Two relations", "the mug behind the ladder next to the red mug"),
        Example(
            "A scene of your own",
            "[front pink pig, back green tree, small front white cow, back pink cow] the cow "
            "behind the pig",
        ),
        Example("A scene by its number", "[scene 14] the tennis racket behind a knife"),
        Example("For a run on lsp_geoqa", "[lsp_geoqa:fl] what cities are in Florida?"),
        Example("For a run on lsp_scene", "[lsp_scene:000001] mug to the left of the monitor"),
    ),
    settings.SCENES,
    title="Scene parser",
    group="Perception",
)

_COLOURS = ModelSpec(
    "colour-composer",
    "Learns dark and pastel as functions on colours",
    "After the composed grounding functions of Andreas's lecture",
    lambda: ColourComposer,
    settings.ColourSettings,
    settings.ColourOptions,
    (
        ViewSpec(
            "space",
            "Colour space",
            "main",
            "The name's path through CIELAB, from its last word to its first. The thin arrows show "
            "what the present modifier does to other colours.",
        ),
        ViewSpec("swatches", "Swatches", "strip", "The colour after each word.", printed=False),
        ViewSpec(
            "others",
            "On other colours",
            "side",
            "The present modifier, applied to some basic colours. Click a swatch to inspect it.",
            printed=False,
        ),
    ),
    (
        Example("From the lecture", "dark pastel blue"),
        Example("In the other order", "pastel dark blue"),
        Example("A colour as a modifier", "pale reddish purple"),
        Example("Again and again", "very dark dark green"),
        Example("Against a colour of yours", "dusty orange => #d08050"),
    ),
    settings.PAINTS,
    title="Colour composer",
    group="Perception",
)

_POLICY = ModelSpec(
    "reading-policy",
    "Reads and acts with no logical form, taught by reward",
    "After Vogel and Jurafsky 2010 and Branavan et al., as in Andreas's lecture",
    lambda: ReadingPolicy,
    settings.PolicySettings,
    settings.TaskOptions,
    (
        ViewSpec("world", "World", "main", "The world at this step, and what has changed so far."),
        ViewSpec(
            "cursor",
            "Cursor",
            "strip",
            "The phrase being read is part of the state. Under each phrase is what was done there. "
            "Words that it was not trained on are in dotted italics.",
        ),
        ViewSpec(
            "values",
            "Action values",
            "side",
            "The learned estimate of the reward still to come after each action, discounted by 0.9 "
            "a step. A perfect episode earns 1 in all. The policy is learned beside these values, "
            "and may disagree with them.",
            printed=False,
        ),
        ViewSpec(
            "policy",
            "Policy",
            "lower-side",
            "The probability of each action. Next and back move the cursor, and next from the last "
            "phrase ends the episode. Click one to take over.",
            printed=False,
        ),
    ),
    (
        Example("From the lecture", "Open the pod bay doors after making me a sandwich"),
        Example("An indirect request", "I'm ready to come inside now"),
        Example("Coreference", "Turn on the radio and then turn it off again"),
        Example(
            "Hard: a nested description",
            "Open the red door located between two small doors => door3 open",
        ),
        Example(
            "Hard: in reverse",
            "Open the cockpit, then turn on the radio. Now follow these steps in reverse => "
            "cockpitDoors open, radio on, radio off, cockpitDoors closed",
        ),
        Example("For a run on sail", "[grid 0,9,0] go to the chair and turn right"),
    ),
    settings.POD_BAY,
    title="Reading policy",
    group="Action",
    input_kind=_ORDERS,
)

LAB = Lab(
    id="grounding",
    title="Grounding",
    summary="From words to forms to the world",
    position=5,
    input_hint="Type a sentence, an order, a description or a colour; a right answer may follow =>",
    signatures=(
        (r"\A.+\.settrc\Z", "semantic-parser"),
        (r"\A(?:\*[\w-]+;\w|[^;\n]+;[^;\n]*;\d;\(lambda)", "scene-parser"),
        (r'\A\{.*"funql"', "semantic-parser"),
        (r"<!DOCTYPE examples\b|<mrl lang=.geo-(?:funql|prolog).>", "semantic-parser"),
        (r"^parse\(\[.*\], ?answer\(", "semantic-parser"),
        (r"^[a-z ]+\t#[0-9a-f]{6}\b", "colour-composer"),
    ),
    data_hint="A file of inputs, or a name such as probes, geoquery, sail:grid or lsp_geoqa:fl",
    models=(_MONTAGUE, _PARSER, _SCENES, _COLOURS, _POLICY),
    experiments=(
        Experiment(
            "grounding-supervision",
            "Full against distant supervision",
            "What is lost by learning from answers in place of logical forms? semantic-parser is "
            "trained each way on GeoQuery's 600 training questions, and scored on them by "
            "four-fold cross-validation; the settings were chosen on two such folds. The recorded "
            "result uses only the 508 answers that two other executors confirm. From the published "
            "files, all 600 answers come from executing the gold forms. "
            "Published figures are on the test questions and could not be checked, so none is "
            "shown. Needs the data set geoquery.",
            lambda: supervision,
            finding=findings.supervision,
        ),
        Experiment(
            "grounding-perception",
            "Weak against full supervision of perception",
            "Can word classifiers be learned from denotations alone? scene-parser is trained from "
            "those, and again with labels for which things each word is true of: on rendered "
            "scenes, and on the data of Krishnamurthy and Kollar (2013), leaving out each "
            "environment in turn. Settings were chosen with fl, mi, pa and the scenes 0, 4, 5 and "
            "9 as the ones left out. One seed. Needs the data sets lsp_geoqa and lsp_scene.",
            lambda: perception,
            finding=findings.perception,
        ),
        Experiment(
            "grounding-colours",
            "Unseen colour compositions",
            "Is a modifier a function, or only a vector? Compound names of the xkcd survey are "
            "held out, a fifth at a time, while their words stay in training. The penalty was "
            "chosen on one further fifth, which is not scored. Needs the data set xkcd_colors.",
            lambda: colours,
            finding=findings.colours,
        ),
        Experiment(
            "grounding-probes",
            "Parser against policy",
            "The shipped semantic-parser and reading-policy, both taught by outcomes alone, on 200 "
            "generated orders of each kind in fresh bays. The parser is given predicates for "
            "descriptions and for “it”; the policy sees each door's neighbours and what it last "
            "touched, and its text comes cut into phrases, which does much of the work for three "
            "steps. Neither has a way to undo what it did.",
            lambda: probes,
            finding=findings.probes,
        ),
        Experiment(
            "grounding-routes",
            "Following routes on the SAIL maps",
            "semantic-parser and reading-policy learn from where each sentence ends, in four "
            "passes over two maps, and are scored on the third. A sentence needs the right place "
            "and heading, and a paragraph the right place. Settings were checked on a random "
            "quarter of the sentences of grid and jelly; l had no part in that. One seed. Needs "
            "the data set sail.",
            lambda: routes,
            finding=findings.routes,
        ),
    ),
)
