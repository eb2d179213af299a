"""The Words lab has the models of Nematzadeh's lecture: learning, generalization, association."""

from functools import partial

from groundtree.engine.catalog import Example, Experiment, Lab, ModelSpec, ViewSpec
from groundtree.engine.labs.words import findings, settings
from groundtree.engine.labs.words.settings import GENERATED, TAXONOMY
lazy from groundtree.engine.labs.words.experiments.word_association import nelson_norms
lazy from groundtree.engine.labs.words.experiments.word_generalization import four_conditions
lazy from groundtree.engine.labs.words.experiments.word_learning import biases, human_fit, rollins
lazy from groundtree.engine.labs.words.models.cooccurrence import Cooccurrence
lazy from groundtree.engine.labs.words.models.glove import GloVe
lazy from groundtree.engine.labs.words.models.lda import LDA
lazy from groundtree.engine.labs.words.models.skip_gram import SkipGram
lazy from groundtree.engine.labs.words.models.word_generalizer import WordGeneralizer
lazy from groundtree.engine.labs.words.models.word_learner import WordLearner

_LEARNER_VIEWS = (
    ViewSpec(
        "alignment",
        "Alignment",
        "main",
        "How strongly each word of the utterance is aligned with each feature of the scene, which "
        "is what this pair adds to their association. Click a word to follow it.",
    ),
    ViewSpec(
        "referents",
        "By referent",
        "main",
        "Words by referents. A whole-object learner computes these alignments itself; for the "
        "others, each is the mean over the referent's features.",
        printed=False,
    ),
    ViewSpec(
        "lexicon",
        "Lexicon",
        "main",
        "P(feature | word) for the most frequent words, at this point of the timeline. Drag to "
        "pan, Ctrl+wheel to zoom, and click a word to follow it.",
        printed=False,
    ),
    ViewSpec(
        "versus",
        "Two learners",
        "main",
        "Two learners' alignments of words with referents, on the same input.",
        needs="a second learner: choose its bias under versus in Options (--set versus=BIAS)",
    ),
    ViewSpec(
        "scene",
        "Utterance and scene",
        "strip",
        "The words heard, above the referents seen; stronger alignments are thicker. Take over "
        "inserts an utterance with a new word at this point, as a line of input that you can edit.",
        printed=False,
    ),
    ViewSpec(
        "meaning",
        "Meaning",
        "side",
        "P(feature | word) for the word being followed, beside its gold meaning. The tick marks "
        "where a bar stood before the word was last heard. Each column has its own scale.",
    ),
    ViewSpec(
        "history",
        "History",
        "side",
        "How the likeliest features of the word being followed changed as it was heard.",
        printed=False,
    ),
    ViewSpec(
        "frequency",
        "Frequency",
        "lower-side",
        "The mean cosine of learned and gold meanings, by how often a word has been heard so far.",
        needs="gold meanings: set lexicon in Options",
        printed=False,
    ),
    ViewSpec(
        "classes",
        "Class",
        "lower-side",
        "The mean cosine of learned and gold meanings over the words heard, by part of speech.",
        needs="gold meanings: set lexicon in Options",
        printed=False,
    ),
)

_NEW_WORD = "dax = whisk: tool metal; the dog and the dax | the, dog, and, whisk"
_LEARNER_EXAMPLES = (
    Example("A new word beside a known one", _NEW_WORD),
    Example("The same, for a whole-object learner too", f"{_NEW_WORD}; versus: word-competition"),
    Example("From the lecture", '"look at the dax" with a dog and a ball'),
    Example(
        "Three situations, from nothing",
        "dax = dog; dax wug | dog, ball; wug fep | ball, cup; dax fep | dog, cup; word: dax; "
        "corpus: none; beta: 20; alpha: 1; smoothing: 0.01",
    ),
    Example("A familiar word", "word: dog"),
    Example("A longer childhood, with and without a bias", f"corpus: {GENERATED}; versus: none"),
)

_GENERALIZER_VIEWS = (
    ViewSpec(
        "taxonomy",
        "Taxonomy",
        "main",
        "How readily the word extends to a new thing of each kind, relative to the best match. "
        "Click a kind to add an example of it. The timeline goes through the examples.",
    ),
    ViewSpec(
        "people",
        "Beside people",
        "side",
        "Generalization to things of the first example's subordinate, basic and superordinate "
        "category. People's figures are the shares that they chose, where the examples make one "
        "of Xu and Tenenbaum's conditions; the model's are relative to the subordinate match.",
    ),
    ViewSpec(
        "groups",
        "Feature groups",
        "lower-side",
        "For each level: the distinct features met with the word, the smoothing γ that they give, "
        "and the probability of the commonest feature and of one not met.",
    ),
)

_GENERALIZER_EXAMPLES = (
    Example("Three subordinate examples", "dalmatian, dalmatian, dalmatian"),
    Example("One example", "dalmatian"),
    Example("Three basic-level examples", "dalmatian, poodle, terrier"),
    Example("Three superordinate examples", "dalmatian, tabby, penguin"),
)

_ASSOCIATION_VIEWS = (
    ViewSpec(
        "graph",
        "Associations",
        "main",
        "The word's strongest associates for people and for the model. An arrow from one word to "
        "another is P(other | one). Click a word to go to it.",
        printed=False,
    ),
    ViewSpec(
        "asymmetry",
        "Asymmetry",
        "main",
        "Pairs that are associated both ways. People's strengths can differ tenfold between the "
        "two directions; a cosine is the same in both.",
        printed=False,
    ),
    ViewSpec(
        "triangles",
        "Triangle inequality",
        "main",
        "Chains w₁ → w₂ → w₃, kept when both links pass a threshold, by how strong w₁ → w₃ is. "
        "In a vector space, strong links push it up. Click a bar for a triple, again for the next.",
        printed=False,
    ),
    ViewSpec(
        "associates", "Associates", "side", "P(word | cue), and the word's rank for the model."
    ),
    ViewSpec(
        "triple",
        "Triple",
        "lower-side",
        "The three links of a chain: one that you typed or clicked, or else one that starts at the "
        "cue. Each has its probability and its percentile among all the pairs.",
        needs="three words, or a click on a bar under Triangle inequality",
    ),
)

_ASSOCIATION_EXAMPLES = (
    Example("From the lecture", "table"),
    Example("Two senses", "spring"),
    Example("An asymmetry", "lamb"),
    Example("A triple", "bark, tree, leaf"),
)


_association = partial(
    ModelSpec,
    views=_ASSOCIATION_VIEWS,
    examples=_ASSOCIATION_EXAMPLES,
    default_data=GENERATED,
    group="Word association",
)

_EXPERIMENTS = (
    Experiment(
        "word-biases",
        "Biases, frequency and ambiguity",
        "Each bias on the first 20,000 utterances of Fazly et al.'s corpus (the data set "
        "wordlearning), with scenes sampled from its lexicon under three seeds. Ambiguity adds the "
        "referents of the next one or two utterances. The lecture's plots give no numbers; the "
        "authors' program was run for the last table.",
        lambda: biases,
        finding=findings.biases,
    ),
    Experiment(
        "word-generalization",
        "Xu and Tenenbaum's four conditions",
        "The generalizer with the authors' parameters, none fitted here, and without type "
        "frequency. Beside it stand adults (Lewis and Frank 2018; Xu and Tenenbaum 2007) and "
        "children (2007), who were tested on other taxonomies. Of the 2007 figures, only "
        "those that Lewis and Frank report are given. Nothing is random.",
        lambda: four_conditions,
        finding=findings.generalization,
    ),
    Experiment(
        "word-human-fit",
        "Fit to people's word learning",
        "Each learner hears the trials of the conditions in xsl_human (Kachergis, Yu, Shiffrin and "
        "others) and chooses among objects in proportion to P(object | word). It is scored with "
        "the authors' parameters, and with β and λ fitted to all conditions but the one scored. "
        "Nothing is random.",
        lambda: human_fit,
        finding=findings.human_fit,
    ),
    Experiment(
        "word-rollins",
        "A lexicon from the Rollins corpus",
        "Word-object links above a threshold, against the 37 gold pairs of rollins_frank2009, "
        "after one pass. β, λ and the threshold are chosen on fernald_morikawa, where a word's "
        "gold object is the one spelled like it. Nothing is random.",
        lambda: rollins,
        finding=findings.rollins,
    ),
    Experiment(
        "word-associations",
        "Models against the Nelson norms",
        "Correlation, median rank, asymmetry and the triangle inequality against usf_norms, on the "
        "pairs that every model knows. The shipped models saw 7 million words of novels and "
        "WordNet glosses, far fewer than the lecture's; the published GloVe and word2vec vectors "
        "are added if the data sets glove and word2vec are at hand.",
        lambda: nelson_norms,
        finding=findings.associations,
    ),
)

LAB = Lab(
    id="words",
    title="Words",
    summary="Learning, extending and associating them",
    position=7,
    signatures=(
        (r'^SEM_REP:|"n_subj":|\A(?:.+\.cha|objects\.txt)\Z', "word-learner"),
        (r'(?i)\A.*\b(?:utt|utterance)"?[\t,;].*\b(?:scene|objects|referents)\b', "word-learner"),
        (r'(?i)\A(?=.*\bsuperordinate\b).*[\t,;] ?"?basic\b|"training set":', "word-generalizer"),
        (r'(?i)^"?cue"?[\t,;] ?"?(?:target|response|associate)\b', "skip-gram"),
    ),
    input_hint="Scenes (look at the dax | dog, ball), examples of a kind, or a cue word",
    data_hint="A corpus, a taxonomy or norms: a file, a folder or a name such as rollins_frank2009",
    experiments=_EXPERIMENTS,
    models=(
        ModelSpec(
            "word-learner",
            "Aligns words with features, an utterance at a time",
            "Fazly, Alishahi and Stevenson 2010; Nematzadeh, Beekhuizen, Huang and Stevenson 2017",
            lambda: WordLearner,
            settings.LearnerSettings,
            settings.LearnerOptions,
            _LEARNER_VIEWS,
            _LEARNER_EXAMPLES,
            default_data=GENERATED,
            title="Cross-situational learner",
            group="Word learning",
        ),
        ModelSpec(
            "word-generalizer",
            "Extends a new word over a taxonomy, by type frequency",
            "Nematzadeh, Grant and Stevenson 2015",
            lambda: WordGeneralizer,
            settings.GeneralizerSettings,
            settings.GeneralizerOptions,
            _GENERALIZER_VIEWS,
            _GENERALIZER_EXAMPLES,
            default_data=TAXONOMY,
            title="Word generalizer",
            group="Word learning",
        ),
        _association(
            "skip-gram",
            "Predicts neighbours; opens word2vec and GloVe files",
            "Mikolov et al. 2013; Nematzadeh, Meylan and Griffiths 2017",
            lambda: SkipGram,
            settings.SkipGramSettings,
            settings.VectorOptions,
            title="Skip-gram",
        ),
        _association(
            "glove",
            "Fits log counts; opens GloVe and word2vec files",
            "Pennington, Socher and Manning 2014; Nematzadeh, Meylan and Griffiths 2017",
            lambda: GloVe,
            settings.GloVeSettings,
            settings.VectorOptions,
            title="GloVe",
        ),
        _association(
            "cooccurrence",
            "Raw counts of neighbouring words",
            "Nematzadeh, Meylan and Griffiths 2017",
            lambda: Cooccurrence,
            settings.CooccurrenceSettings,
            settings.AssociationOptions,
            title="Co-occurrence",
        ),
        _association(
            "lda",
            "Associates words through the topics that they share",
            "Griffiths, Steyvers and Tenenbaum 2007; Nematzadeh, Meylan and Griffiths 2017",
            lambda: LDA,
            settings.LDASettings,
            settings.AssociationOptions,
            title="Topic model (LDA)",
        ),
    ),
)
