"""Pretrained models' scores, against direct computations and published numbers."""

import csv
import gzip
import math
import random
from itertools import groupby

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

import tiny_transformers
from groundtree import engine
from groundtree.engine.corpora.stimuli import Sentence
from groundtree.engine.events import run_to_end
from groundtree.engine.surprisal.language import bits, load_language_model, score
from groundtree.engine.surprisal.measures import measuring_texts
from groundtree.engine.surprisal.options import Search

PIECES = ["<end>", "a", "b", ",", "Ġ", "Ġa", "Ġb", "ab", "Ġab", "c"]
SIZES = {"vocab_size": len(PIECES), "hidden_size": 16, "num_hidden_layers": 2}
SIZES |= {"num_attention_heads": 2, "initializer_range": 0.5, "bos_token_id": 0, "eos_token_id": 0}
ARCHITECTURES = {
    "gpt2": {"max_position_embeddings": 32},
    "llama": {"intermediate_size": 16},
    "gpt_neox": {"intermediate_size": 16},
    "bloom": {},  # ALiBi takes no positions
    "mpt": {},
}


def build(folder, kind="gpt2"):
    merges = [("Ġ", "a"), ("Ġ", "b"), ("Ġa", "b"), ("a", "b")]
    splitter = Tokenizer(models.BPE({piece: at for at, piece in enumerate(PIECES)}, merges))
    splitter.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    splitter.decoder = decoders.ByteLevel()
    marks = {"bos_token": "<end>", "eos_token": "<end>"}
    transformers.PreTrainedTokenizerFast(tokenizer_object=splitter, **marks).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **SIZES, **ARCHITECTURES[kind])
    (network := transformers.AutoModelForCausalLM.from_config(config)).save_pretrained(folder)
    return (
        lambda ids: network.eval()(torch.tensor([ids])).logits[0, -1].softmax(0).detach(),
        splitter,
    )


def direct(after, splitter, words, is_corrected):
    """Each word's bits, from one pass of the network for each piece."""
    begins = [at for at, piece in enumerate(PIECES) if piece[0] == "Ġ"]
    goes_on = [at for at in range(1, len(PIECES)) if at not in begins]
    ids, found = [0], []
    for at, word in enumerate(words):
        before, probability = after(ids)[[0, *(begins if at else goes_on)]].sum(), 1
        for piece in splitter.encode(" " * bool(at) + word).ids:
            probability *= after(ids)[piece]
            ids.append(piece)
        if is_corrected:
            probability *= after(ids)[[0, *begins]].sum() / before
        found.append(-math.log2(probability))
    return found


def sentences(count, seed):
    rng, words = random.Random(seed), ["a", "b", "ab", "aba", "b,", "cab"]
    return [" ".join(rng.choices(words, k=rng.randint(1, 5))) for _ in range(count)]


@pytest.mark.parametrize("kind", ARCHITECTURES)
@pytest.mark.parametrize("boundary", ["corrected", "plain"])
def test_words_equal_a_direct_computation_whatever_they_share(kind, boundary, tmp_path):
    after, splitter = build(tmp_path / "tiny", kind)
    texts = sentences(14, seed=len(kind))
    (path := tmp_path / "a.csv").write_text("sentence\n" + "".join(f'"{x}"\n' for x in texts))
    options = {} if boundary == "corrected" else {"word_boundary": "plain"}
    rows = csv.DictReader(engine.predict("ngram", path, beside=str(tmp_path / "tiny"), **options))
    found = [float(row["surprisal"]) for row in rows if row["model"] == "tiny"]
    wanted = [x for text in texts for x in direct(after, splitter, text.split(), not options)]
    assert found == pytest.approx(wanted, abs=2e-3)
    assert load_language_model(str(tmp_path / "tiny")).reads_trees == (kind not in ("bloom", "mpt"))


def test_only_corrected_words_have_probabilities_that_sum_to_at_most_one(tmp_path):
    build(tmp_path / "tiny")
    words = [first + "c" * n for first in ("a", "b", "ab", "") for n in range(6) if first or n]
    texts = [Sentence.of(f"{context} {word}") for context in sentences(12, 0) for word in words]

    def greatest_sum(boundary):
        model = load_language_model(str(tmp_path / "tiny"), word_boundary=boundary)
        return np.exp([row[-2] for row in score(model, texts)]).reshape(12, -1).sum(axis=1).max()

    assert greatest_sum("corrected") <= 1.0001
    assert greatest_sum("corrected") != pytest.approx(greatest_sum("plain"), abs=0.01)


def test_each_prefix_is_read_once(tmp_path):
    build(tmp_path / "tiny")
    model, read = load_language_model(str(tmp_path / "tiny")), []
    assert model.reads_trees
    with model.network.get_input_embeddings().register_forward_pre_hook(
        lambda _, inputs: read.append(inputs[0].numel())
    ):
        score(model, [Sentence.of(f"a b ab a b {last}") for last in ("a", "b", "ab")])
    assert sum(read) == 1 + 5 + 3


def test_a_long_text_is_read_in_windows_that_overlap_by_half(tmp_path):
    after, splitter = build(tmp_path / "tiny")
    model = load_language_model(str(tmp_path / "tiny"), word_boundary="plain")
    words = random.Random(0).choices(["a", "b", "ab"], k=100)
    (found,) = run_to_end(measuring_texts(model, [words], Search(), ["entropy"]))
    ids = [0, *splitter.encode(" ".join(words)).ids]
    for at in range(1, len(ids)):
        starts = [0] if at < 32 else range(at - 31, at - 15)
        options = [after(ids[start:at]) for start in starts]
        wanted = [(-math.log2(p[ids[at]]), float(-(p * p.log2()).sum())) for p in options]
        assert (
            pytest.approx((found["surprisal"][at - 1], found["entropy"][at - 1]), abs=1e-3)
            in wanted
        )
    with pytest.raises(engine.InputError, match="101 pieces; the limit is 32"):
        model.trace(Sentence.of(" ".join(words)), Search())


def test_half_precision_is_close(tmp_path):
    build(tmp_path / "tiny", "llama")
    full, half = (
        load_language_model(str(tmp_path / "tiny"), precision=p) for p in ("auto", "half")
    )
    assert (full.network.dtype, half.network.dtype) == (torch.float32, torch.bfloat16)
    texts = list(map(Sentence.of, sentences(8, 1)))
    one, other = (np.concatenate([row[:-1] for row in score(m, texts)]) for m in (full, half))
    assert np.corrcoef(one, other)[0, 1] > 0.99


def test_a_masked_model_hides_the_rest_of_each_word_and_says_what_it_gives(tmp_path):
    encoder, pieces = tiny_transformers.build(tmp_path / "tiny", "encoder")
    encoder.config.initializer_range = 0.5
    (network := transformers.BertForMaskedLM(encoder.config).eval()).save_pretrained(
        tmp_path / "tiny"
    )

    def cost(masked, piece):
        ids = torch.tensor([[pieces[x] for x in f"[CLS] {masked} [SEP]".split()]])
        at = masked.split().index("[MASK]") + 1
        return -network(ids).logits[0, at].log_softmax(0)[pieces[piece]].item() / math.log(2)

    (path := tmp_path / "a.txt").write_text("The dogs bark\n")
    notes, options = [], {"beside": str(tmp_path / "tiny")}
    rows = csv.DictReader(engine.predict("ngram", path, listener=notes.append, **options))
    assert [float(r["surprisal"]) for r in rows if r["model"] == "tiny (PLL)"] == pytest.approx(
        [
            cost("[MASK] dog ##s bark", "the"),
            cost("the [MASK] [MASK] bark", "dog") + cost("the dog [MASK] bark", "##s"),
            cost("the dog ##s [MASK]", "bark"),
        ],
        abs=1e-3,
    )
    assert any("pseudo-log-likelihood" in getattr(note, "text", "") for note in notes)
    metrics = engine.evaluate("ngram", path, **options)
    assert [value for name, value in metrics.items() if name.endswith("perplexity")][1] is None


def test_the_plain_sum_is_that_of_the_sap_benchmark(data):
    try:
        model = load_language_model("hf:openai-community/gpt2", word_boundary="plain")
    except engine.InputError as error:
        pytest.skip(str(error))
    with gzip.open(data / "sap_benchmark" / "items_ClassicGP.gpt2.csv.gz", "rt") as file:
        items = [list(rows) for _, rows in groupby(csv.DictReader(file), lambda row: row[""])][::6]
    # The authors put a space before the first word too.
    texts = [Sentence(" " + x, tuple(x.split())) for x in (rows[0]["Sentence"] for rows in items)]
    assert len(texts) == 24
    for rows, log_probs in zip(items, score(model, texts), strict=True):
        published = [float(row["sum_surprisal_base2"]) for row in rows]
        assert bits(log_probs[:-1]) == pytest.approx(published, abs=0.01)
