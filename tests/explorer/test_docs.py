"""The manual is true: its commands and Python run, its references are whole, its links resolve.

A page's commands run in order, in a folder of small files that have the names the pages use.
- A command with a placeholder in capitals, such as MODEL, is a synopsis. Its options must exist.
- One that needs a network, a cluster or a plug-in is parsed and never run, nor is one that needs
  what it would make. The commands on the models' cards are only parsed too.
- Those that need a corpus run last, and are skipped without one. The rest get no data folder.
- A figure that a page shows must be the one that its command makes.
- Jobs are shrunk in one way: see SMALL.
"""

import inspect
import re
import shlex
import shutil
from pathlib import Path

import pictures
import pytest
import typer
from markdown_it import MarkdownIt
from PIL import Image, ImageChops, ImageStat

from groundtree import engine
from groundtree.engine import catalog
from groundtree.engine.corpora.published import published
from groundtree.engine.settings import build, fields
from groundtree.explorer import cli

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
CARDS = sorted(ROOT.glob("assets/models/*/card.md"))
COMMANDS = typer.main.get_command(cli.app).commands

# A model gets those of these that it has. An experiment that is to be run gets --quick.
SMALL = {
    "train": {"steps": 1, "snapshots": 1, "dev_size": 4, "batch_size": 4, "beam": 4, "stories": 8},
    "evaluate": {"max_length": 10, "items": 1, "episodes": 4, "stories": 4},
}
MOST_SEEDS = 2
ELSEWHERE = re.compile(r"--cluster|hf:|^data \w|^train (span-parser|dan) ")

_TREES = (
    "(S (NP (DT The) (NN dog)) (VP (VBD saw) (NP (DT a) (NN cat))) (. .))\n"
    "(S (NP (NP (DT A) (NN cup)) (PP (IN of) (NP (NN tea)))) (VP (VBD fell)) (. .))\n"
) * 10
_TEXT = "".join(
    f"The {noun} {verb} near the old house.\n"
    for noun in ("dog", "cat", "boy", "girl")
    for verb in ("slept", "waited", "played")
)
FILES = {
    **dict.fromkeys(("gold.mrg", "predicted.mrg", "my-test.mrg", "my-text.mrg"), _TREES),
    "my-treebank/trees.mrg": _TREES,
    "my-text.txt": _TEXT,
    "stimuli.csv": "item,condition,sentence\n"
    "1,good,The keys | are | here.\n1,bad,The keys | is | here.\n"
    "2,good,The dogs | are | old.\n2,bad,The dogs | is | old.\n",
    "scenes.csv": "utterance,scene\nthe dog,dog ball\nthe ball,ball cup\n",
    "lexicon.csv": "word,feature\ndog,dog\nball,ball\n",
    "my-colours.csv": "name,hex\nblue,#0000ff\ndark blue,#000080\nred,#ff0000\ndark red,#800000\n",
    "questions.jsonl": '{"question": "What is the capital of Ohio?", "sql_answer": ["columbus"]}\n',
}


def tokens(page):
    """Blocks, each followed by what is inside it."""
    blocks = MarkdownIt().enable("table").parse(page.read_text("utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def commands_on(page):
    """What follows `groundtree`, on each line of a block of code and in each span of it."""
    codes = [t.content for t in tokens(page) if t.type == "code_inline" or t.type == "fence"]
    return [
        found[1]
        for code in codes
        for line in code.replace("\\\n", " ").splitlines()
        if (found := re.fullmatch(r"groundtree (.+)", line))
    ]


def arguments_of(command):
    """Without a comment, or a file that the shell would send the output to."""
    words = shlex.split(re.sub(r"\s+# .*", "", command))
    return words[: words.index(">")] if ">" in words else words


def is_synopsis(command):
    unquoted = re.sub(r'"[^"]*"|\s# .*', "", command)
    return " " not in command or bool(re.search(r"(?<![\w-])[A-Z]{2,}(?![\w-])|…", unquoted))


def options_of(command):
    return {name for parameter in command.params for name in parameter.opts if name[0] == "-"}


def parsed(command):
    name, *rest = arguments_of(command)
    return COMMANDS[name].make_context(name, rest).params


def check_wording(command):
    name = command.split()[0]
    if name not in COMMANDS:  # the app's own form, or --help
        assert re.fullmatch(r"\[?[A-Z]+\]?|--help|--version", command), command
    elif re.search(r"\[[-A-Z]", re.sub(r'"[^"]*"', "", command)) or is_synopsis(command):
        assert set(re.findall(r"(?<=[ \[])--?[a-z-]+", command)) <= options_of(COMMANDS[name])
    else:
        parsed(command)
    if name == "train" and (spec := catalog.specs().get(command.partition(" ")[2].split(" ")[0])):
        build(spec.settings, dict(re.findall(r"--set (\w+)=(\S+)", command)))


def needs_corpus(command):
    names = {re.split(r"[:/]", word.rpartition("=")[2])[0] for word in arguments_of(command)[2:]}
    return bool(names & published().keys()) or "corpus: " in command


def small(verb, model):
    spec = catalog.find(model)[0]
    known = {field.name for field in fields(spec.settings if verb == "train" else spec.options)}
    return {name: value for name, value in SMALL[verb].items() if name in known}


def shrunk(command):
    arguments, given = arguments_of(command), parsed(command)
    if (verb := arguments[0]) in SMALL:
        arguments += [
            f"--set={name}={value}" for name, value in small(verb, given["model"]).items()
        ]
    if given.get("seeds"):
        arguments += [f"--seeds={min(given['seeds'], MOST_SEEDS)}", "--jobs=1"]
    if verb == "experiment" and not given["recorded"]:
        arguments.append("--quick")
    return arguments


def outputs_of(command):
    given = parsed(command).get("output") or ()
    return list(map(str, given if isinstance(given, list | tuple) else [given]))


def set_aside(commands, is_wanted):
    """Those that are not wanted; and those that are, or that use what such a one makes."""
    others, chosen, made = [], [], set()
    for command in commands:
        if is_wanted(command) or made & {w.rpartition("=")[2] for w in arguments_of(command)}:
            chosen.append(command)
            made.update(outputs_of(command))
        else:
            others.append(command)
    return others, chosen


def run(commands, capsys):
    for command in commands:
        status, printed = cli.run(shrunk(command)), capsys.readouterr()
        assert status == 0, f"groundtree {command}\n{printed.err}"
        outputs = outputs_of(command)
        assert printed.out or outputs, f"groundtree {command} gave nothing"
        assert all(Path(output).exists() for output in outputs), command


@pytest.fixture
def scratch(qapp, tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    shutil.copy(ROOT / "tests/data/workspace-format-1.groundtree", tmp_path / "paper.groundtree")
    pictures.write_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GROUNDTREE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


def by_name(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


def runnable(page):
    whole = [command for command in commands_on(page) if not is_synopsis(command)]
    return set_aside(whole, ELSEWHERE.search)[0]


def python_on(page):
    return [t.content for t in tokens(page) if t.type == "fence" and t.info == "python"]


def test_every_command_is_one_that_the_program_takes():
    commands = [command for page in PAGES + CARDS for command in commands_on(page)]
    assert len(commands) > 100
    for command in commands:
        check_wording(command)


def check_pictures(page):
    """Those that have been made. Another test makes sure that some command makes each."""
    for link in links_on(page):
        if link.startswith("figures/") and (path := Path(Path(link).name)).exists():
            made, shown = (Image.open(each).convert("L") for each in (path, page.parent / link))
            assert made.size == shown.size, f"{link}: run scripts/pictures.py"
            assert ImageStat.Stat(ImageChops.difference(made, shown)).mean[0] < 2, link


@by_name([page for page in PAGES if runnable(page)])
def test_the_commands_run(page, scratch, monkeypatch, capsys, request):
    offline, on_corpora = set_aside(runnable(page), needs_corpus)
    with monkeypatch.context() as patch:
        patch.setenv("GROUNDTREE_DATA", str(Path("no-data").absolute()))
        run(offline, capsys)
    check_pictures(page)
    if on_corpora:
        request.getfixturevalue("data")
        run(on_corpora, capsys)
        check_pictures(page)


@by_name([page for page in PAGES if python_on(page)])
def test_the_python_runs(page, scratch, monkeypatch):
    def briefly(model, *arguments, train=engine.train, **settings):
        return train(model, *arguments, **settings | small("train", model))

    monkeypatch.setattr(engine, "train", briefly)
    monkeypatch.setenv("GROUNDTREE_DATA", str(Path("no-data").absolute()))
    for block in python_on(page):
        exec(compile(block, page.name, "exec"), {"__name__": "__main__"})


def anchors(page):
    """As GitHub makes them from headings."""
    blocks = tokens(page)
    titles = [blocks[at + 1].content for at, t in enumerate(blocks) if t.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links_on(page):
    targets = (t.attrs.get("href") or t.attrs.get("src") for t in tokens(page))
    return [target for target in targets if target and not re.match("https?:", target)]


def test_every_link_resolves_and_the_readme_lists_every_page():
    for page in PAGES + CARDS:
        for link in links_on(page):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {link}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {link}"
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links_on(PAGES[0]))


def test_each_figure_stands_beside_the_command_that_makes_it():
    shown = {(page, link) for page in PAGES for link in links_on(page) if link[:8] == "figures/"}
    assert {ROOT / "docs" / link for _, link in shown} == set(ROOT.glob("docs/figures/*"))
    assert len(shown) >= len(catalog.labs())
    for page, link in shown:
        assert any(Path(link).name in outputs_of(command) for command in runnable(page)), link


def test_the_references_are_whole():
    def words_in(name):
        codes = [t.content for t in tokens(ROOT / "docs" / name) if t.type == "code_inline"]
        return set(re.findall(r"[\w-]+", " ".join(codes)))

    commands = {*COMMANDS, *(name for each in COMMANDS.values() for name in options_of(each))}
    assert commands <= words_in("command-line.md")
    functions = [getattr(engine, name) for name in engine.__all__ if name.islower()]
    keywords = {
        parameter.name
        for function in functions
        for parameter in inspect.signature(function).parameters.values()
        if parameter.kind != parameter.VAR_KEYWORD
    }
    assert {*engine.__all__, *keywords} <= words_in("python.md")
    experiments = {experiment.id for lab in catalog.labs() for experiment in lab.experiments}
    assert experiments <= words_in("lectures.md")
    assert catalog.specs().keys() <= set().union(*(words_in(page.name) for page in PAGES[1:]))
