"""Every listed set is downloaded from a local stand-in for its publisher, and then read.

The stand-ins have the publishers' file names and formats, and a few made-up records.
"""

import ast
import inspect
import io
import json
import pickle
import re
import threading
from dataclasses import replace
from http.server import HTTPServer
from pathlib import Path

import numpy as np
import pytest
import rdata
from PIL import Image

from groundtree.engine import catalog
from groundtree.engine.corpora.datasets import data_folder, files_of, only_file
from groundtree.engine.corpora.definitions import read_definitions
from groundtree.engine.corpora.downloads import download
from groundtree.engine.corpora.judgements import read_judgements
from groundtree.engine.corpora.labelled import read_labelled
from groundtree.engine.corpora.minimal_pairs import read_stimuli
from groundtree.engine.corpora.published import published
from groundtree.engine.corpora.reading_times import read_reading_times
from groundtree.engine.corpora.running_text import read_running_text
from groundtree.engine.corpora.treebank import read_treebank
from groundtree.engine.corpora.word_vectors import read_vectors
from groundtree.engine.errors import InputError, MissingData
from groundtree.engine.labs.agent.experiments import wordbank_curve
from groundtree.engine.labs.beliefs.data.stories import read_stories, story_files
from groundtree.engine.labs.grounding.data import lsp
from groundtree.engine.labs.grounding.data.colour_names import read_names
from groundtree.engine.labs.grounding.worlds.tasks import read_task
from groundtree.engine.labs.sentences.data.captions import read_captions
from groundtree.engine.labs.sentences.data.relatedness import read_relatedness
from groundtree.engine.labs.words.data import taxonomy
from groundtree.engine.labs.words.data.association_norms import read_norms
from groundtree.engine.labs.words.data.pair_corpus import read_corpus
from groundtree.engine.labs.words.data.xsl_experiments import (
    XSLCondition,
    XSLTrial,
    read_conditions,
)
from groundtree.engine.labs.words.settings import InputSettings
from groundtree.engine.tasks.parse_scoring.search import searching
from publisher import FILES, Publisher, tarred, zipped

TREE = "(ROOT (S (NP (NNS Dogs)) (VP (VBP bark))))\n"
MASKED = "(ROOT (S (NP (DT ___) (NNS ____)) (VP (VBP ____)) (. _)))\n" * 3
PAIR = json.dumps({"sentence1": "Dogs bark.", "sentence2": "Cats do.", "gold_label": "neutral"})
SICK = (
    "pair_ID\tsentence_A\tsentence_B\trelatedness_score\tentailment_judgment\n"
    "1\tDogs bark\tCats do\t2.5\tNEUTRAL\n2\tDogs bark\tDogs do\t4.5\tENTAILMENT\n"
)
STORY = "1 Sally is in the hall.\n2 Where is Sally?\thall\t1\n"
NOVELS = (
    *("24_o_pioneers", "45_anne_of_green_gables", "155_the_moonstone", "345_dracula"),
    *("766_david_copperfield", "1155_the_secret_adversary"),
)
TRAINING_SETS = (
    "one example",
    *(f"three {level} examples" for level in ("subordinate", "basic-level", "superordinate")),
)
MAPS, ROUTE = ("grid", "jelly", "l"), "FORWARD(0,0,90);(1,0,90)"
SCENE, GEOQA = "data/cobot/set/kinect", "data/cobot/set/language_geography/small_domains/geoqa2"


def each(pattern, parts, content):
    return {pattern.format(part): content for part in parts}


def tom_qa(folder, examples):
    names = "qa21_task_AB_train", "fb_belief_val_test", "fb_belief_test_test"
    worlds = (f"{folder}/world_large_nex_{examples}_{noise}" for noise in (0, 10))
    return {f"{world}/{name}.txt": STORY for world in worlds for name in names}


def wordbank(form, ages):
    rows = (f'"{form}",{age},{600 / (1 + np.exp((24 - age) / 3))}\n' for age in ages)
    return '"form","age","0.50"\n' + "".join(rows)


def photograph():
    Image.new("RGB", (4, 4)).save(content := io.BytesIO(), "JPEG")
    return content.getvalue()


def xsl_datasets(path):
    def trials(words, objects):
        return {"words": list(np.array(words, float)), "objects": list(np.array(objects, np.int32))}

    fields = {"train": trials([[1, 2], [2, np.nan]], [[2, 1], [2, 3]]), "n_subj": 9.0}
    fields |= {"accuracy": np.array([0.5, 0.25])}
    tested = {"label": "b", "test": trials([[1]], [[1, 3]])}
    rdata.write_rda(
        path, {"xsl_datasets": [fields | {"label": "a", "test": None}, fields | tested]}
    )
    return path.read_bytes()


# By repository, for an archive from GitHub.
SUITE = {
    "meta": {"name": "cleft", "metric": "sum"},
    "region_meta": {"1": "all"},
    "predictions": [{"type": "formula", "formula": "(1;%a%) > 0"}],
    "items": [
        {
            "item_number": 1,
            "conditions": [
                {"condition_name": "a", "regions": [{"region_number": 1, "content": "Go"}]}
            ],
        }
    ],
}
REPOSITORIES = {
    "syntactic-generalization": {
        "test_suites/json/cleft.json": json.dumps(SUITE),
        "data/other.json": "[]",
    },
    "gum": {
        **each("const/GUM_news_{}.ptb", "abc", TREE),
        **each("_build/src/const/GUM_news_{}.ptb", "abc", TREE),
        **each("{}const/GUM_reddit_a.ptb", ("", "_build/src/"), MASKED),
        "splits.md": "# Splits\n\n## dev\n * GUM_news_a\n * GUM_reddit_a\n"
        "\n## test\n * GUM_news_b\n\n## train\n * GUM_news_c\n",
        "LICENSE.txt": "",
    },
    "CRAFT": {
        "structural-annotation/treebank/penn/11319941.tree": TREE,
        **each("articles/ids/craft-ids-{}.txt", ("train", "dev", "test"), "11319941\n"),
    },
    "masc": {"1/original-annotations/Penn_Treebank/110CYL067.mrg": TREE},
    "blimp": {"data/causative.jsonl": '{"sentence_good": "It is.", "sentence_bad": "It are."}'},
    "colorlessgreenRNNs": {
        "data/linzen_testset/subj_agr_filtered.text": "the dog is here <eos>\n",
        "data/linzen_testset/subj_agr_filtered.gold": "2\tis\tare\t0\n",
        "data/agreement/English/generated.tab": "form\tclass\ttype\tprefix\tn_attr\n"
        "is\tcorrect\toriginal\tThe dog\t0\nare\twrong\toriginal\tThe dog\t0\n",
    },
    "LM_syneval": {
        "EMNLP2018/templates/simple_agrmt.pickle": pickle.dumps(
            {"sing_MS": [("it is", "it are")], "plur_MS": [("we are", "we is")]}, 2
        ),
        "EMNLP2018/templates/simple_npi_anim.pickle": pickle.dumps(
            {"past": [("no one ever did", "the one ever did", "most ever did")]}, 0
        ),
    },
    "rnn-hierarchical-biases": each("data/question{}.dev", ("", "_bracket", "_main"), "a\tb\n"),
    "litbank": each("original/{}.txt", NOVELS, "It was late.\n"),
    "XSLmodels": {
        **each("data-raw/data/FGT_data/{}.txt", ("words", "objects", "gold"), "dog dog\n"),
        "data-raw/data/FMcorpus/A12.csv": '"video","utt","objects.present"\n"A12","a dog","dog"\n',
    },
    "novel_word_generalization": {
        f"data/{folder}/{name}.json": json.dumps(content)
        for folder in ("simple", "grid_simple")
        for name, content in {
            "feature_group_to_level_map": {"instance": "instance"},
            "feature_to_feature_group_map": {"f": "instance"},
            "stimuli": {
                "training set": each("{}", TRAINING_SETS, {"a": ["f"]}),
                "test set": each(
                    "{} matches", ("subordinate", "basic-level", "superordinate"), {"b": ["f"]}
                ),
            },
        }.items()
    },
    "navi": {
        **each(
            "resources/maps/map-{}.xml",
            MAPS,
            '<map><node x="0" y="0"/><node x="1" y="0"/>'
            '<edge node1="0,0" node2="1,0" wall="fish" floor="grass"/></map>',
        ),
        **{
            f"resources/data/test.chen/{name}.settrc": f"a\nmap={name}\ngo\n{ROUTE}"
            for name in MAPS
        },
    },
    "lsp": {
        f"{SCENE}/000001/osm_kb.domain.entities": "mug0,T,red,1\n",
        f"{SCENE}/000001/osm_kb.domain.relations": "mug0,mug0,T,near,1\n",
        f"{SCENE}/000001/training.txt": "the mug;mug0\n",
        f"{SCENE}/000001/training.annotated.txt": "*mug;mug0\nthe mug;mug0\n",
        f"{GEOQA}/environments/fl/cat_features.txt": "miami,T,city,1\n",
        f"{GEOQA}/environments/fl/rel_features.txt": "miami,miami,T,near,1\n",
        f"{GEOQA}/environments/fl/training.txt": "what cities are there;miami\n",
    },
}
# By the last part of the address: an archive's members, or a single file's content.
OTHERS = {
    "treebank.zip": {"treebank/combined/wsj_0001.mrg": TREE, "treebank/raw/wsj_0001": "Dogs bark"},
    "test_d20s.tsv": "6\t( ( ( [MAX 6 ) 5 ) ] )\n",
    "trainDevTestTrees_PTB.zip": each("trees/{}.txt", ("train", "dev", "test"), "(3 (2 I) (4 do))"),
    "snli_1.0.zip": {
        **each("snli_1.0/snli_1.0_{}.jsonl", ("train", "dev", "test"), PAIR),
        **dict.fromkeys(("snli_1.0/Icon\r", "__MACOSX/snli_1.0/._snli_1.0_dev.jsonl"), ""),
    },
    "multinli_1.0.zip": each(
        "multinli_1.0/multinli_1.0_{}.jsonl", ("train", "dev_matched", "dev_mismatched"), PAIR
    ),
    **{
        f"sick_{part}.zip": {f"SICK_{part}.txt": SICK, "readme.txt": ""}
        for part in ("train", "trial", "test_annotated")
    },
    "cola_public_1.1.zip": each(
        "cola_public/raw/{}.tsv",
        ("in_domain_train", "in_domain_dev", "out_of_domain_dev"),
        "gj04\t1\t\tDogs bark.\ngj04\t0\t*\tDogs barks.\n",
    ),
    "wikitext-2-v1.zip": each("wikitext-2/wiki.{}.tokens", ("train", "valid", "test"), " It is ."),
    "glove.6B.zip": each("glove.6B.{}d.txt", (50, 100), "dog 1 2\n"),
    "word2vec_sample.zip": {"word2vec_sample/pruned.word2vec.txt": "1 2\ndog 1 2\n"},
    "Stsbenchmark.tar.gz": {
        "stsbenchmark/LICENSE.txt": "",
        "stsbenchmark/sts-test.csv": "main-news\tMSRpar\t2012test\t0001\t2.5\tDogs bark.\tI do.\n",
    },
    "rt-polaritydata.tar.gz": each(
        "rt-polaritydata/rt-polarity.{}", ("neg", "pos"), b"clich\xe9\n"
    ),
    "rotten_imdb.tar.gz": each("{}.tok.gt9.5000", ("plot", "quote"), b"a caf\xe9\n"),
    **each("{}.label", ("train_5500", "TREC_10"), "NUM:date When was it ?\n"),
    "annotations_trainval2017.zip": each(
        "annotations/{}2017.json",
        ("captions_train", "captions_val", "instances_train"),
        '{"images": [{"id": 9, "file_name": "000000000009.jpg"}],'
        ' "annotations": [{"image_id": 9, "caption": "Night."}]}',
    ),
    **{f"{p}2017.zip": {f"{p}2017/000000000009.jpg": photograph()} for p in ("train", "val")},
    "data_lexicon.tgz": {
        "input_wn_fu_cs_scaled_categ.dev": "1-----\nSENTENCE: dog:N \nSEM_REP:  ,dog#0\n",
        "norm_prob_lexicon_cs.all": "dog:N dog#0:1.0,\n\n",
    },
    "vocabulary_norms_table_WG_Prod.csv": wordbank("WG", range(8, 19)),
    "vocabulary_norms_table_WS_Prod.csv": wordbank("WS", range(16, 31)),
    **each(
        "Cue_Target_Pairs.{}",
        ("A-B", "C", "D-F", "G-K", "L-O", "P-R", "S", "T-Z"),
        b"<HTML>\n<PRE>\nCUE, TARGET, FSG, BSG\nDOG, CAT, .5, \xa5\n</PRE>\n",
    ),
    "SimLex-999.zip": {"SimLex-999/SimLex-999.txt": ""},
    "wordsim353.zip": each("{}.csv", ("combined", "set1", "set2"), ""),
    "WNdb-3.0.tar.gz": {"dict/data.noun": "00001930 03 n 01 dog 0 000 | an animal of 25 legs\n"},
    "babi_tasks_1-20_v1-2.tar.gz": {
        f"tasks_1-20_v1-2/{name}": STORY
        for part in ("train", "test")
        for name in (
            "LICENSE.txt",
            *(f"{size}/qa1_single-supporting-fact_{part}.txt" for size in ("en", "en-10k", "hn")),
        )
    },
    "tom_easy.zip": tom_qa("tom_easy", 1000),
    "normal_train_qs_at_end_test_1k.zip": tom_qa("normal_train_qs_at_end_test_1k", 100),
    "tomi_balanced_story_types.zip": {
        **each("tomi_balanced_story_types/fb_all_{}.txt", ("train", "val"), STORY),
        **each("tomi_balanced_story_types/fb_all_{}.trace", ("train", "val"), "memory,true_belief"),
    },
    "geography-db.txt": "state('utah','ut','salt lake city',1.0e+3,8.0e+3,45,'a','b','c','d').\n",
    "corpus-true.xml": '<examples><example id="0"><nl lang="en">Name the states .</nl>'
    '<mrl lang="geo-funql">answer(state(all))</mrl></example></examples>',
    "processed_wordinfo.tsv": "word\tzone\titem\tmeanItemRT\nyou\t2\t1\t300\nIf\t1\t1\t350\n",
    "rgb.txt": "License: http://creativecommons.org/publicdomain/zero/1.0/\nblue\t#0343df\t\n",
}


def encoded(content):
    return content if isinstance(content, bytes) else content.encode()


def served(url, others):
    if found := re.search(r"/([^/]+)/archive/(\w+)\.zip$", url):
        content = {f"{found[1]}-{found[2]}/{n}": own for n, own in REPOSITORIES[found[1]].items()}
    else:
        content = others[url.rpartition("/")[2]]
    if not isinstance(content, dict):
        return encoded(content)
    members = {name: encoded(own) for name, own in content.items()}
    return zipped(members) if url.endswith(".zip") else tarred(members)


@pytest.fixture(scope="module")
def downloaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    others = OTHERS | {"xsl_datasets.rda": xsl_datasets(tmp_path_factory.mktemp("r") / "a.rda")}
    with pytest.MonkeyPatch.context() as patch, HTTPServer(("127.0.0.1", 0), Publisher) as server:
        patch.setenv("GROUNDTREE_DATA", str(folder))
        patch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def local(source):
            patch.setitem(
                FILES, path := f"/{len(FILES)}/{source.file_name}", served(source.url, others)
            )
            return replace(source, url=f"http://127.0.0.1:{server.server_port}{path}", sha256="")

        try:
            for wanted in published().values():
                list(download(replace(wanted, downloads=tuple(map(local, wanted.downloads)))))
        finally:
            server.shutdown()
    return folder


@pytest.fixture
def arrived(downloaded, monkeypatch):
    monkeypatch.setenv("GROUNDTREE_DATA", str(downloaded))


def trees(name):
    return read_treebank(name).trees


def items(name):
    return read_labelled(name).items


def stimuli(name):
    return read_stimuli(name).rows


def stories(name):
    return read_stories(name)


def vectors(name):
    return read_vectors(only_file(name), 9).words


def pairs(name):
    return read_corpus(name, InputSettings(), 0, 0).pairs


def examples(name):
    return read_task([name], 0, 0, forms=True).examples


def descriptions(name):
    return [t for own in lsp.environment_folders(name) for t in lsp.read_environment(own).texts]


def trials(name):
    folders = {path.parent for path in files_of(name)}
    return [trial for folder in folders for trial in taxonomy.read_stimuli(folder)]


# The reader of each name, and how many records it must find. No model reads those of `files_of`.
READ = {
    "gum": (trees, 3),
    "gum:dev": (trees, 1),
    "craft:train": (trees, 1),
    "masc": (trees, 1),
    "ptb_sample": (trees, 1),
    "listops": (items, 1),
    "sst:train": (items, 1),
    "snli:dev": (items, 1),
    "multinli:val": (items, 1),
    "sick:test": (items, 2),
    "sick:trial": (read_relatedness, 2),
    "cola:dev": (lambda name: read_judgements(name).labels, 2),
    "blimp": (stimuli, 2),
    "syntaxgym": (stimuli, 1),
    "natural_stories": (lambda name: read_reading_times(name).words, 2),
    "agreement_linzen": (stimuli, 2),
    "agreement_gulordava": (stimuli, 2),
    "agreement_marvin_linzen": (stimuli, 6),
    "question_formation": (files_of, 2),
    "gutenberg_novels:test": (lambda name: read_running_text(name).trees, 2),
    "wikitext2/wiki.train.tokens": (lambda name: read_running_text(name).trees, 1),
    "glove": (vectors, 1),
    "word2vec": (vectors, 1),
    "stsbenchmark:test": (read_relatedness, 1),
    "sentence_classification/mr": (items, 2),
    "sentence_classification/subj": (items, 2),
    "sentence_classification/trec/TREC_10.label": (items, 1),
    "coco_captions": (lambda name: read_captions(name, "train"), 1),
    "coco_captions:val": (lambda name: read_captions(name, "train"), 1),
    "wordlearning": (pairs, 1),
    "rollins_frank2009": (pairs, 1),
    "fernald_morikawa": (pairs, 1),
    "xsl_human": (lambda name: read_conditions(only_file(name)), 2),
    "wordbank": (lambda _: wordbank_curve().series[0].x, 23),
    "word_generalization": (trials, 8),
    "usf_norms": (read_norms, 1),
    "simlex999": (files_of, 1),
    "wordsim353": (files_of, 3),
    "wordnet30:test": (lambda name: read_definitions(name, ""), 1),
    "babi:1-test": (stories, 1),
    **{
        f"tom_qa:{name}-{part}": (stories, 1)
        for name in ("easy", "hard")
        for part in ("train", "test", "noisy-test")
    },
    "tomi:val": (stories, 1),
    "geoquery:all": (examples, 1),
    "sail:not-grid": (examples, 2),
    "lsp_geoqa": (descriptions, 1),
    "lsp_scene": (descriptions, 1),
    "xkcd_colors": (read_names, 1),
}


def set_of(name):
    return re.split("[:/]", name)[0]


@pytest.mark.parametrize("name", READ)
def test_a_downloaded_set_is_read(arrived, name):
    read, count = READ[name]
    assert len(read(name)) == count


def test_no_listed_set_goes_untested():
    assert set(map(set_of, READ)) == published().keys()


@pytest.mark.parametrize("name", [name for name in READ if name != "wordbank"])
def test_an_absent_set_is_named_so_that_it_can_be_offered(name, tmp_path, monkeypatch):
    monkeypatch.setenv("GROUNDTREE_DATA", str(tmp_path))
    with pytest.raises(MissingData) as missing:
        READ[name][0](name)
    assert missing.value.names == (set_of(name),)


def test_conversions_keep_the_content(arrived):
    assert items("sentence_classification/mr")[0].sentences == (("cliché",),)
    agreement, polarity = (path.read_text() for path in files_of("agreement_marvin_linzen"))
    assert agreement == "sing_MS\tit is\tit are\nplur_MS\twe are\twe is\n"
    assert polarity == "past\tno one ever did\tthe one ever did\tmost ever did\n"
    train = [XSLTrial([1, 2], [2, 1]), XSLTrial([2], [2, 3])]
    assert read_conditions(only_file("xsl_human")) == [
        XSLCondition("a", 9, [0.5, 0.25], train),
        XSLCondition("b", 9, [0.5, 0.25], train, [XSLTrial([1], [1, 3])]),
    ]


def cloned(repository, folder):
    for name, content in REPOSITORIES[repository].items():
        (path := folder / repository / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    return folder / repository


@pytest.mark.parametrize(("ending", "count"), [("", 3), ("/const", 3), (":dev", 1)])
def test_a_clone_of_gum_gives_each_unmasked_tree_once(ending, count, tmp_path):
    name = f"{cloned('gum', tmp_path)}{ending}"
    bank, notes = read_treebank(name), [e.text for e in searching("S", name) if hasattr(e, "text")]
    assert [tree.words for tree in bank.trees] == [("Dogs", "bark")] * count
    assert any("masked" in note and "GUM_reddit_a.ptb" in note for note in notes)


def test_masked_trees_are_told_by_their_words(tmp_path):
    (path := tmp_path / "GUM_reddit_a.ptb").write_text(TREE + MASKED + TREE + "(X (SYM ____))")
    assert [len(tree.words) for tree in trees(str(path))] == [2, 2, 1]
    path.write_text(MASKED)
    with pytest.raises(InputError, match=r"no trees found.*masked"):
        trees(str(path))


def test_a_published_scene_is_read_once_and_with_its_predicates(tmp_path):
    (folder,) = lsp.environment_folders(str(cloned("lsp", tmp_path) / SCENE))
    assert lsp.read_environment(folder).predicates == {"mug": {(0,)}}


READERS = re.compile(
    "files_of|only_file|locate|require|lacking|story_files|open_vectors|short_trees|_on_corpus|"
    "read_(treebank|labelled|judgements|relatedness|stimuli|stories|norms|names|experience|corpus)"
)
GENERATED = {"toy-english", "child-like", "agreement-pairs", "everyday"}


def strings_and_names(experiment):
    """The strings in an experiment's module, and those that it uses as the names of data."""
    module = inspect.getmodule(catalog.resolve(experiment.implementation))
    nodes = list(ast.walk(ast.parse(Path(module.__file__).read_text("utf-8"))))

    def strings(value):
        if isinstance(value, dict):
            value = [*value, *value.values()]
        if isinstance(value, list | tuple):
            return {text for part in value for text in strings(part)}
        return {value} if isinstance(value, str) else set()

    def value(node):
        match node:
            case ast.Constant():
                return node.value
            case ast.Name():
                return vars(module).get(node.id)
            case ast.Attribute():
                return getattr(value(node.value), node.attr, None)

    pieces = {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    every = strings([value(node) for node in nodes if node not in pieces])
    names = {text for text in every if re.fullmatch(r"\w+:(train|dev|val|test|trial)", text)}
    for node in nodes:
        match node:
            case ast.Call(ast.Name(reader), [first, *_]) if READERS.fullmatch(reader):
                names |= strings(value(first))
    return every, names - GENERATED


@pytest.mark.parametrize("experiment", catalog.experiments().values(), ids=lambda each: each.id)
def test_an_experiment_names_only_data_that_can_be_had(arrived, experiment):
    every, names = strings_and_names(experiment)
    assert set(map(set_of, names)) <= published().keys()
    for name in every:
        if name in READ or set_of(name) not in published() or " " in name:
            continue
        if "*" in name:
            assert list(data_folder().glob(name)), name
        else:
            assert story_files(name) or files_of(name), name


def test_no_experiment_relies_on_a_corpus_that_is_here_but_unlisted(data):
    unlisted = {folder.name for folder in data.iterdir() if folder.is_dir()} - published().keys()
    for experiment in catalog.experiments().values():
        assert not set(map(set_of, strings_and_names(experiment)[0])) & unlisted, experiment.id
