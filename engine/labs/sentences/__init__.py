"""Sentences: what a sentence vector knows, attention between sentences, and latent spaces."""

from functools import partial
from typing import Any

from groundtree.engine.catalog import Experiment, Lab, ModelSpec
from groundtree.engine.labs.sentences import findings, settings, views
from groundtree.engine.labs.sentences.settings import EVERYDAY, OBJECTS, SCENES, SHARED_VECTORS
from groundtree.engine.settings import with_defaults
from groundtree.engine.tasks.classification.settings import ListingOptions
lazy from groundtree.engine.labs.sentences.experiments import (
    inference_table,
    latent_spaces,
    transfer_table,
)
lazy from groundtree.engine.labs.sentences.models.autoencoder import AutoencoderModel
lazy from groundtree.engine.labs.sentences.models.captionrep import CaptionRepModel
lazy from groundtree.engine.labs.sentences.models.dictrep import DictRepModel
lazy from groundtree.engine.labs.sentences.models.fastsent import FastSentModel
lazy from groundtree.engine.labs.sentences.models.image_vae import (
    ImageAutoencoderModel,
    ImageVAEModel,
)
lazy from groundtree.engine.labs.sentences.models.match_lstm import MatchLSTMModel
lazy from groundtree.engine.labs.sentences.models.pair_encoder import PairEncoderModel
lazy from groundtree.engine.labs.sentences.models.sentence_transformer import (
    SentenceTransformerModel,
)
lazy from groundtree.engine.labs.sentences.models.sentence_vae import SentenceVAEModel
lazy from groundtree.engine.labs.sentences.models.skip_thought import SkipThoughtModel
lazy from groundtree.engine.labs.sentences.models.word_attention import WordAttentionModel
lazy from groundtree.engine.labs.sentences.models.word_vectors import MeanOfVectorsModel

_HILL = "Hill, Cho and Korhonen 2016, Learning distributed representations of sentences"
_KINGMA = "Kingma and Welling 2013, Auto-encoding variational Bayes"

_TRAINING: dict[str, Any] = {"learning_rate": 0.008, "weight_decay": 0.02, "snapshots": 8}
_ON_TEXT = _TRAINING | {"batch_size": 96, "dev_size": 400}
_ON_DEFINITIONS = _TRAINING | {"batch_size": 256, "reader": 32, "dropout": 0.1, "vocabulary": 100}
_ON_DEFINITIONS |= {"dev_size": 3000, "steps": 2000, "weight_decay": 0.1}
_ON_CAPTIONS = _TRAINING | {"batch_size": 128, "learning_rate": 0.003, "reader": 48}
_ON_PAIRS = {"steps": 1200, "batch_size": 64, "learning_rate": 0.005, "snapshots": 12}
_ON_IMAGES = _TRAINING | {"batch_size": 64, "learning_rate": 0.004}

_encoder = partial(
    ModelSpec,
    options=settings.EncoderOptions,
    views=views.ENCODER,
    examples=views.SENTENCES,
    default_data=EVERYDAY,
    group="Sentence encoders",
)
_autoencoder = partial(
    _encoder,
    options=settings.AutoencoderOptions,
    views=views.AUTOENCODER,
    examples=views.PATHS,
    samples=True,
    group="Autoencoders",
)
_pair_model = partial(
    ModelSpec,
    options=ListingOptions,
    examples=views.PAIRS,
    default_data="snli:train",
    group="Inference",
)
_image_model = partial(
    ModelSpec,
    options=settings.ImageOptions,
    examples=views.THINGS,
    default_data=OBJECTS,
    group="Pictures",
)

_MODELS = (
    _autoencoder(
        "sentence-vae",
        "A space of sentences to sample from and walk through",
        "Bowman et al. 2016, Generating sentences from a continuous space",
        lambda: SentenceVAEModel,
        with_defaults(settings.SentenceVAESettings, **_ON_TEXT, word_dropout=0.2),
        views=views.SENTENCE_VAE,
        title="Sentence VAE",
    ),
    _autoencoder(
        "autoencoder",
        "Writes a sentence back from its vector",
        "Dai and Le 2015, Semi-supervised sequence learning",
        lambda: AutoencoderModel,
        with_defaults(settings.AutoencoderSettings, **_ON_TEXT),
        title="Sequence autoencoder",
    ),
    _autoencoder(
        "sdae",
        "Restores a sentence with deleted and swapped words",
        _HILL,
        lambda: AutoencoderModel,
        with_defaults(settings.AutoencoderSettings, **_ON_TEXT, deletion=0.1, swaps=0.1),
        title="Denoising autoencoder",
    ),
    _encoder(
        "skip-thought",
        "From stories: writes the sentences before and after",
        "Kiros et al. 2015, Skip-thought vectors",
        lambda: SkipThoughtModel,
        with_defaults(settings.SkipThoughtSettings, **_ON_TEXT | {"batch_size": 48, "size": 96}),
        views=views.SKIP_THOUGHT,
        title="Skip-thought",
    ),
    _encoder(
        "fastsent",
        "From stories: summed vectors predict the words nearby",
        _HILL,
        lambda: FastSentModel,
        with_defaults(settings.SentenceEncoderSettings, **_ON_TEXT | {"batch_size": 256}),
        views=views.FASTSENT,
        title="FastSent",
    ),
    _encoder(
        "dictrep",
        "From dictionaries: a definition's vector is its word's",
        "Hill et al. 2016, Learning to understand phrases by embedding the dictionary",
        lambda: DictRepModel,
        with_defaults(settings.DictRepSettings, **_ON_DEFINITIONS),
        views=views.DICTREP,
        examples=views.DEFINITIONS,
        default_data="wordnet30",
        title="DictRep",
    ),
    _encoder(
        "captionrep",
        "From images: a caption's vector is its picture's",
        _HILL,
        lambda: CaptionRepModel,
        with_defaults(settings.CaptionRepSettings, **_ON_CAPTIONS, vocabulary=100),
        options=settings.CaptionRepOptions,
        views=views.CAPTIONREP,
        examples=views.CAPTIONS,
        default_data=SCENES,
        title="CaptionRep",
    ),
    _encoder(
        SHARED_VECTORS,
        "Baseline: the fixed vectors that the others start from",
        "Pennington, Socher and Manning 2014, GloVe: global vectors for word representation",
        lambda: MeanOfVectorsModel,
        settings.WordTableSettings,
        title="Averaged word vectors",
    ),
    _encoder(
        "sentence-transformer",
        "Reference: a pretrained encoder from Hugging Face",
        "Reimers and Gurevych 2019, Sentence-BERT",
        lambda: SentenceTransformerModel,
        settings.SentenceTransformerSettings,
        unshipped="`groundtree train sentence-transformer -o RUN`, or Train, fetches one (90 MB)",
        title="Sentence transformer",
    ),
    _pair_model(
        "match-lstm",
        "Reads each word beside its match in the premise",
        "Wang and Jiang 2016, Learning natural language inference with LSTM",
        lambda: MatchLSTMModel,
        with_defaults(settings.PairAttentionSettings, **_ON_PAIRS),
        views=views.MATCH_LSTM,
        title="Match-LSTM",
    ),
    _pair_model(
        "word-attention",
        "Attends to the premise from each word of the hypothesis",
        "Rocktäschel et al. 2016, Reasoning about entailment with neural attention",
        lambda: WordAttentionModel,
        with_defaults(settings.PairAttentionSettings, **_ON_PAIRS),
        views=views.WORD_ATTENTION,
        title="Word-by-word attention",
    ),
    _pair_model(
        "pair-encoder",
        "From two sentence vectors, or the hypothesis alone",
        "Bowman et al. 2015, A large annotated corpus for learning natural language inference",
        lambda: PairEncoderModel,
        with_defaults(settings.PairEncoderSettings, **_ON_PAIRS),
        views=views.PAIR_ENCODER,
        title="Pair encoder",
    ),
    _image_model(
        "image-vae",
        "A variational autoencoder for pictures of things",
        _KINGMA,
        lambda: ImageVAEModel,
        with_defaults(
            settings.ImageVAESettings, **_ON_IMAGES, free_bits=0.0, annealing=0.2, noise=0.25
        ),
        views=views.IMAGE_VAE,
        title="Image VAE",
    ),
    _image_model(
        "image-autoencoder",
        "A plain autoencoder for pictures of things",
        _KINGMA,
        lambda: ImageAutoencoderModel,
        with_defaults(settings.ImageSettings, **_ON_IMAGES),
        views=views.IMAGE_AUTOENCODER,
        title="Image autoencoder",
    ),
)

LAB = Lab(
    id="sentences",
    title="Sentences",
    summary="What a sentence vector knows",
    position=4,
    input_hint="Type a sentence, or several with a | between them",
    data_hint="Text, pairs with scores or labels, sentences with labels, or a name: sick:trial",
    signatures=(
        (r"\A(?:.+\.label|rt-polarity\.(?:neg|pos)|\w+\.tok\.gt9\.5000)\Z", "fastsent"),
        (r"\Adata\.(?:noun|verb|adj|adv)\Z", "dictrep"),
        (r'(?i)\A(?:.*\n)?"?[^\t,;\n]+\.(?:png|jpe?g|webp|bmp)"?[\t,;]', "captionrep"),
        (r"\A.+\.(?:png|jpe?g|webp|bmp)\Z", "image-vae"),
        (r'(?i)\b(?:sentence1|sentence_A|premise)"?[\t,;:].*(?:label|judgment)', "match-lstm"),
        (r"\A(?:[^\t\n]*\t){3}\d+\t\d\.\d+\t[^\t\n]+\t", "fastsent"),
        (
            r"(?i)\A(?=.*\b(?:sentence1|premise)\b)(?=.*\bsentence2\b|.*\bhypothesis\b)"
            r"(?=.*\b(?:score|relatedness|similarity)\b)(?!.*label)[^\n]*[\t,;]",
            "fastsent",
        ),
        (r"(?i)\A(?=.*\bword\b)(?=.*\b(?:definition|gloss)\b)[^\n]*[\t,;]", "dictrep"),
        (r'\A\s*\{[\s\S]*"(?:file_name|coco_url|COCO \d+ Dataset)"', "captionrep"),
    ),
    file_option=("corpus", "map"),
    strip_share=34,
    models=_MODELS,
    experiments=(
        Experiment(
            "inference",
            "Inference: does interaction win?",
            "Hill's SNLI tables. Each model is trained briefly on SNLI's dev file and scored on "
            "2,688 pairs of its training set, then trained on SICK and scored on its trial file. "
            "The published models saw sixty times as many pairs. Hints give each word its "
            "similarity to those of the other sentence, which a small training set cannot teach.",
            lambda: inference_table,
            finding=findings.inference,
        ),
        Experiment(
            "sentence-transfer",
            "What does a sentence vector know?",
            "The shipped encoders on relatedness and under linear probes, each beside the same "
            "network untrained and the average of the word vectors that it starts from.",
            lambda: transfer_table,
            finding=findings.transfer,
        ),
        Experiment(
            "latent-spaces",
            "Autoencoder against VAE",
            "Do points between two sentences, and points drawn at random, decode to English? The "
            "three models share their sizes, text and training; the ends are from two unseen "
            "novels. The judge is a language model, which also likes short, common sentences.",
            lambda: latent_spaces,
            finding=findings.latent_spaces,
        ),
    ),
)
