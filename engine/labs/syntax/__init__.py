"""Syntax tests: surprisal, agreement and acceptability, from Blunsom's and Bowman's lectures."""

from groundtree.engine.catalog import Example, Experiment, Lab, ModelSpec, Pretrained, ViewSpec
from groundtree.engine.labs.syntax import findings
from groundtree.engine.labs.syntax.experiments import reading_times, syntaxgym
from groundtree.engine.labs.syntax.settings import (
    AcceptabilityOptions,
    AcceptabilitySettings,
    LSTMLMSettings,
    NgramSettings,
    TransformerLMSettings,
)
from groundtree.engine.surprisal.architectures import CAUSAL, MASKED
from groundtree.engine.surprisal.options import SurprisalOptions
lazy from groundtree.engine.labs.syntax.experiments import (
    acceptability,
    agreement,
    auxiliary_fronting,
    perplexity,
    rated_sentences,
)
lazy from groundtree.engine.labs.syntax.models.acceptability import AcceptabilityModel
lazy from groundtree.engine.labs.syntax.models.lstm_lm import LSTMLanguageModel
lazy from groundtree.engine.labs.syntax.models.ngram import NgramModel
lazy from groundtree.engine.labs.syntax.models.pretrained import PretrainedLanguageModel
lazy from groundtree.engine.labs.syntax.models.transformer_lm import TransformerLanguageModel

_GENERATED = "agreement-pairs"
_FILE = "a file of stimuli as the input, such as stimuli.csv,"
_TIMES = "a table of reading times as the input"

_SURPRISAL_VIEWS = (
    ViewSpec(
        "surprisal",
        "Surprisal",
        "main",
        "Minus log₂ of each token's probability, given those before it. The first is scored as the "
        "start of a sentence. An unknown word is spelled out, and costs its letters too. Type "
        "[is/are] for alternatives, or put / between sentences.",
    ),
    ViewSpec(
        "parses",
        "Parses",
        "main",
        "The parses in the RNNG's beam after each word, as tall as their shares of its "
        "probability. In a garden path, the wide stream ends and a thin one takes over, unless the "
        "beam has already lost it.",
    ),
    ViewSpec(
        "units",
        "Units",
        "main",
        "The output of some of the LSTM's units after each word. The option “units” chooses them.",
        printed=False,
    ),
    ViewSpec(
        "measures",
        "Measures",
        "main",
        "The entropy of what comes next, before each token, and how much the token reduces it. For "
        "the RNNG, the nodes that its best parse opens and closes, the actions that its search "
        "tries, and the part of the surprisal that is owed to structure.",
        printed=False,
    ),
    ViewSpec(
        "conditions",
        "Conditions",
        "main",
        "Mean surprisal in each condition, summed over the critical region if there is one.",
        needs=f"{_FILE} with a condition column",
    ),
    ViewSpec(
        "regions",
        "Regions",
        "main",
        "Mean surprisal in each region of the sentence, with a line for each condition.",
        needs=f"{_FILE} with regions",
    ),
    ViewSpec(
        "pairs",
        "Pairs",
        "main",
        "How often the grammatical sentence of a minimal pair is the less surprising.",
        needs=f"{_FILE} with grammatical and ungrammatical conditions",
    ),
    *(
        ViewSpec(name, title, "main", description, needs, is_rare=True)
        for name, title, description, needs in (
            (
                "effects",
                "Effects",
                "The main effects and interactions of the factors, with 95% intervals over items.",
                f"{_FILE} and several columns as its conditions",
            ),
            (
                "suites",
                "Suites",
                "The share of items of which every prediction holds, by suite.",
                "a SyntaxGym suite or a folder of them as the input, or a prediction for a sheet",
            ),
            (
                "circuits",
                "Circuits",
                "Accuracy by the circuits of Hu et al. (2020), beside their models.",
                "SyntaxGym's suites as the input",
            ),
            (
                "why",
                "Prediction",
                "Each comparison that the item's prediction makes, with its two sides.",
                "an item of a suite as the input",
            ),
            ("text", "Along the text", "Reading times and surprisal, word by word.", _TIMES),
            ("fit", "Fitted effect", "How reading time grows with surprisal.", _TIMES),
            (
                "gain",
                "Gain",
                "How much better each model predicts held-out times than length and frequency do.",
                _TIMES,
            ),
        )
    ),
    ViewSpec(
        "beam",
        "Beam at this word",
        "strip",
        "The RNNG's parses of the words so far, with their shares of the beam. Open phrases have "
        "no closing bracket. The one that becomes the final parse is coloured.",
        printed=False,
    ),
    ViewSpec(
        "next",
        "Expected here",
        "lower-side",
        "What each model found likeliest in place of this word, and what it gave the word itself.",
        printed=False,
    ),
    ViewSpec(
        "totals",
        "Totals",
        "side",
        "Each sentence's summed surprisal. For a file, the differences between its conditions.",
    ),
)

_SURPRISAL_EXAMPLES = (
    Example("Agreement across an attractor", "The keys to the cabinet [are/is] on the table."),
    Example("One sentence", "The students who are sleeping are enjoying the lecture."),
    Example(
        "Garden path: object or subject",
        "While the men were eating[/,] the food fell on the floor.",
    ),
    Example("Garden path: object or clause", "She knew [/that ]the answer was wrong."),
    Example("Garden path: reduced relative", "The woman [/who was ]brought the letter fell."),
    Example(
        "Auxiliary fronting",
        "Are the students who are sleeping enjoying the lecture? / "
        "Are the students who sleeping are enjoying the lecture?",
    ),
    Example("A reflexive", "The boys near the girl hurt [themselves/herself]."),
    Example("A filler and its gap", "I know [what/that] the boy found [/it ]in the garden."),
    Example("Unknown words", "Colourless green oranges sleep furiously."),
)

_ACCEPTABILITY_VIEWS = (
    ViewSpec(
        "rating",
        "Rating",
        "main",
        "From 0 to 1; above a half is acceptable. A word's effect is the rating less the rating "
        "with that word hidden, so a negative one marks a word that the model holds against the "
        "sentence. Type [to/at] for alternatives, or put / between sentences.",
    ),
    ViewSpec(
        "scores",
        "Scores",
        "side",
        "Lau, Clark and Lappin's scores from a language model; higher is more acceptable. SLOR is "
        "the log probability, less that of the words by frequency alone, a word.",
    ),
)

# The lecture's sentences. A star is its judgement, and is not shown to the model.
_ACCEPTABILITY_EXAMPLES = (
    Example("A pair", "Nora sent [/at ]the book to Peter."),
    Example(
        "Datives and ditransitives",
        "Nora sent the book to Peter. / Bill sent Tom a package. / "
        "Nora sent the book from Paris to London. / *Nora sent at the book to Peter. / "
        "*Jake sent the box towards Carson. / *Felicia sent the box out of the storeroom. / "
        "A review copy of the book was sent to her by the publisher. / "
        "*I sent the devil the salesman.",
    ),
    Example(
        "Islands",
        "*Which problem do you wonder whether John said Mary solved? / "
        "*This rock is too heavy for us to try to claim that we picked up. / "
        "*What did Bill cook and wash the dishes? / "
        "The money which I have hopes that the company will squander amounts to $400,000. / "
        "Why do you wonder whether she will invite me?",
    ),
    Example("Verbs and prepositions", "The earth [revolves/circles] [around /]the sun."),
    Example("A verb's form", "Maryann should [leave/leaving]."),
)

_PRETRAINED = Pretrained(
    ModelSpec(
        "pretrained",
        "A causal or masked language model in Hugging Face's format",
        "Words are scored as by Oh and Schuler 2024 and Pimentel and Meister 2024, or for a masked "
        "model as by Kauf and Ivanova 2023",
        lambda: PretrainedLanguageModel,
        object,  # it is not trained here
        SurprisalOptions,
        _SURPRISAL_VIEWS,
        _SURPRISAL_EXAMPLES,
        _GENERATED,
        samples=True,
        group="Pretrained models",
    ),
    kinds={
        CAUSAL: "A causal language model: it predicts each word from those before it",
        MASKED: "A masked language model: it predicts each word from those on both sides, so its "
        "scores are pseudo-log-likelihoods (PLL), which do not compare with surprisal",
    },
    suggestions={
        "hf:distilbert/distilgpt2": "A causal language model, distilled from GPT-2",
        "hf:openai-community/gpt2": "A causal language model, the usual one in reading studies",
        "hf:google-bert/bert-base-cased": "A masked language model",
    },
)

LAB = Lab(
    id="syntax",
    title="Syntax tests",
    summary="Surprisal, agreement and acceptability",
    position=3,
    input_hint="A sentence, with [one/another] word to compare; or a stimulus file's path",
    data_hint="Stimuli: a CSV file with a sentence column, a text, or a name such as blimp",
    signatures=(
        (r'\A\{.*"sentence_good"', "lstm-lm"),
        (r'"(?:region_meta|condition_name)"\s*:', "lstm-lm"),
        (r'(?i)(?:^|[\t,;])"?sentence"?(?:[\t,;]|$)', "lstm-lm"),
        (r"\A(?:pattern\tconstr_id|test case\t|(?:sing|plur|past|future)\w*\t.+\t)", "lstm-lm"),
        (r" <eos>$", "lstm-lm"),
        (r"\A\w+\t[01]\t[*?]*\t\S", "acceptability"),
    ),
    models=(
        ModelSpec(
            "lstm-lm",
            "Per-word surprisal, beside the other language models",
            "Zaremba, Sutskever and Vinyals 2014, Recurrent neural network regularization",
            lambda: LSTMLanguageModel,
            LSTMLMSettings,
            SurprisalOptions,
            _SURPRISAL_VIEWS,
            _SURPRISAL_EXAMPLES,
            _GENERATED,
            samples=True,
            title="LSTM",
            group="Language models",
        ),
        ModelSpec(
            "ngram",
            "Counts, with interpolated Kneser-Ney smoothing",
            "Kneser and Ney 1995, with the three discounts of Chen and Goodman 1998",
            lambda: NgramModel,
            NgramSettings,
            SurprisalOptions,
            _SURPRISAL_VIEWS,
            _SURPRISAL_EXAMPLES,
            _GENERATED,
            title="5-gram",
            group="Language models",
        ),
        ModelSpec(
            "transformer-lm",
            "Causal, on the same text as the LSTM and the RNNG",
            "Vaswani et al. 2017, Attention is all you need",
            lambda: TransformerLanguageModel,
            TransformerLMSettings,
            SurprisalOptions,
            _SURPRISAL_VIEWS,
            _SURPRISAL_EXAMPLES,
            _GENERATED,
            samples=True,
            title="Transformer",
            group="Language models",
        ),
        ModelSpec(
            "acceptability",
            "Learned to spot fakes, then linguists' judgements",
            "Warstadt, Singh and Bowman 2018, Neural network acceptability judgments",
            lambda: AcceptabilityModel,
            AcceptabilitySettings,
            AcceptabilityOptions,
            _ACCEPTABILITY_VIEWS,
            _ACCEPTABILITY_EXAMPLES,
            _GENERATED,
            title="Acceptability rater",
            group="Judgements",
        ),
    ),
    first_color=1,  # the RNNG of the Parsing lab stands beside these models
    pretrained=_PRETRAINED,
    experiments=(
        Experiment(
            "perplexity",
            "Perplexity of four language models",
            "Does structure make a better language model? The shipped 5-gram, LSTM, transformer "
            "and RNNG, which share their training sentences and vocabulary, on GUM's test "
            "documents and on a novel that none has seen. The RNNG's sum over trees is estimated "
            "by its beam, and by importance sampling from rnng-disc. Needs gum and "
            "gutenberg_novels.",
            lambda: perplexity.run,
            finding=findings.perplexity,
        ),
        Experiment(
            "syntaxgym",
            "SG score",
            "Do the models make the syntactic generalisations of Hu et al.'s (2020) test suites? "
            "The four shipped models and GPT-2, which is read without a start mark as in the "
            "paper, on the suites at hand. Needs syntaxgym, and takes GPT-2 if it is there.",
            lambda: syntaxgym.run,
            finding=syntaxgym.finding,
        ),
        Experiment(
            "reading-times",
            "Surprisal and reading times",
            "Does surprisal predict reading times beyond length and frequency? The four shipped "
            "models and GPT-2 on Natural Stories, with shuffled surprisal as a control. Needs "
            "natural_stories, and takes GPT-2 if it is there.",
            lambda: reading_times.run,
            finding=reading_times.finding,
        ),
        Experiment(
            "agreement",
            "Agreement by attractors",
            "Does an LSTM track the subject across nouns of the other number? One small LSTM is "
            "trained under each of Linzen's four objectives, from one seed, and tested on "
            "sentences from Linzen's test set. His training set is not at hand, so the verbs come "
            "from other text, in which attractors are rare. lstm-lm and ngram take a "
            "sample of the test. Needs agreement_linzen, gum, masc, craft, wikitext2 and "
            "gutenberg_novels.",
            lambda: agreement.run,
            finding=findings.agreement,
        ),
        Experiment(
            "auxiliary-fronting",
            "Auxiliary fronting",
            "Move the first auxiliary, or the main one? Networks learn to repeat statements and to "
            "turn them into questions, from generated data that fits both rules, and are then "
            "asked for questions on which the rules differ. The tree-structured ones are given "
            "the trees. After McCoy, Frank and Linzen 2020, with a smaller grammar and smaller "
            "networks. Three seeds; no data is needed.",
            lambda: auxiliary_fronting.run,
            finding=findings.auxiliary_fronting,
        ),
        Experiment(
            "acceptability",
            "Proxy task and acceptability",
            "Which fakes teach an encoder most about acceptability? A small encoder learns briefly "
            "to tell the sentences of four novels from each kind of fake, and then learns CoLA's "
            "training set. Beside them stand the shipped model, which learned for much longer and "
            "mixes in the unsupervised scores, a bag of words, and those scores alone. Thresholds "
            "come from the training set. Needs cola and gutenberg_novels.",
            lambda: acceptability.run,
            finding=findings.acceptability,
        ),
        Experiment(
            "rated-sentences",
            "The lecture's rated sentences",
            "The shipped model rates the sentences on four of Bowman's slides. They come from the "
            "books that CoLA does, so each is marked if its training set has it. Needs cola.",
            lambda: rated_sentences.run,
            finding=findings.rated_sentences,
        ),
    ),
)
