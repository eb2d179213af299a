"""Inspect a story at each sentence, with a model and with the symbolic record."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from groundtree.engine.errors import InputError, quote, some
from groundtree.engine.events import Inspected, Verdict
from groundtree.engine.labs.beliefs.data.stories import Question, Story, parse_story, words_of
from groundtree.engine.labs.beliefs.encoding import EncodedStory
from groundtree.engine.labs.beliefs.network import StoryNetwork
from groundtree.engine.labs.beliefs.record import PRONOUNS, SymbolicRecord, parse_question
from groundtree.engine.labs.beliefs.results import (
    AnswerDistribution,
    Beliefs,
    Floats,
    HopAttention,
    ModelBeliefs,
    RankedAnswers,
    RoomPlan,
    StoryAttention,
    StoryText,
    probe_question,
)
from groundtree.engine.labs.beliefs.settings import MAX_PEOPLE, MAX_THINGS
from groundtree.engine.model import Query
from groundtree.engine.results import Result

_TOP_K = 5  # answers to keep at each step


def _question_to_ask(story: Story, record: SymbolicRecord, gold: str) -> Question:
    """Return the story's question or, if it has none, that of the Sally-Anne task."""
    if story.questions:
        question = story.questions[0]
        if pronouns := {*PRONOUNS, "it"}.intersection(words_of(question.text.lower())):
            pronoun = quote(min(pronouns))
            raise InputError(f"{question.place}: write a name or a noun in place of {pronoun}")
    elif record.things:
        question = Question(probe_question(record.things[0], *record.people[:1]))
    else:
        raise InputError(
            "end the story with a question, such as: Where will Sally look for the milk?"
        )
    return replace(question, answer="_".join(words_of(gold.lower())) or question.answer)


def _gold_answers(record: SymbolicRecord, question: Question) -> tuple[tuple[str, ...], str]:
    steps, parsed = len(record.events), parse_question(question.text)
    if question.answer:
        return (*[""] * (steps - 1), question.answer), "as given"
    if not parsed.kind:
        return ("",) * steps, "the record cannot read the question"
    if unparsed := record.relevant_unparsed(parsed):
        return ("",) * steps, f"the record cannot read sentence {unparsed[0] + 1}"
    return tuple(record.answer(parsed, step + 1) for step in range(steps)), "by the record"


def _room_plan(record: SymbolicRecord) -> RoomPlan:
    containers: dict[tuple[str, str], int] = {}
    contents: list[dict[str, int]] = [{}]
    for event, scene in zip(record.events, record.scenes, strict=True):
        contents.append(dict(contents[-1]))
        if event.thing and event.kind != "believe":
            for place in filter(None, (event.source, event.place)):
                contents[-1][event.thing] = containers.setdefault((place, scene), len(containers))
    visited = (room for rooms in record.rooms for room in rooms.values() if room)
    return RoomPlan(
        tuple(dict.fromkeys((*(room for _, room in containers), *visited))),
        tuple(containers),
        tuple(map(str.capitalize, record.people)),
        record.things,
        tuple(tuple(rooms[person] for person in record.people) for rooms in record.rooms),
        tuple(tuple(map(held.get, record.things)) for held in contents),
        ((), *((*map(str.capitalize, event.who), event.thing) for event in record.events)),
    )


def _believers(record: SymbolicRecord) -> list[tuple[str, ...]]:
    """Return each person alone, and then nobody, who stands for reality."""
    return [*((person,) for person in record.people), ()]


def _recorded_beliefs(record: SymbolicRecord, step: int) -> tuple[tuple[str, ...], ...]:
    believers, things = _believers(record), record.things
    return tuple(tuple(record.belief(who, thing, step) for who in believers) for thing in things)


def _memory_contents(
    encoded: EncodedStory, record: SymbolicRecord, gates: torch.Tensor | None
) -> tuple[str, Floats]:
    """Return how the memories are filled, and how far each holds each sentence, as [T, P + 1]."""
    steps, columns = len(record.events), len(record.people) + 1
    if gates is not None:
        by_thing = gates[0, 1:].view(-1, columns, steps).numpy(force=True)
        return "learned gates", by_thing.max(0, initial=0).T
    if encoded.people:
        return "told by the record", np.roll(encoded.arrays.memory_mask, -1, 0).T.astype(np.float32)
    return "one for all", np.eye(columns, dtype=np.float32)[[-1] * steps]


@torch.no_grad()
def _run_network(
    network: StoryNetwork, name: str, story: Story, record: SymbolicRecord, right: tuple[str, ...]
) -> tuple[ModelBeliefs, HopAttention, AnswerDistribution]:
    """Ask the story's question, and probe each person's belief about each object, at every step."""
    steps, believers = len(story.sentences), _believers(record)
    probes = (probe_question(thing, *who) for thing in record.things for who in believers)
    encoded = network.encode(replace(story, questions=(*story.questions, *map(Question, probes))))
    answer_probs, best, confidence, on_sentences, on_memories = [], [], [], [], []
    for step, output in enumerate(network.stepwise(network.collate([encoded])), 1):
        probabilities = output.log_probs[0, :, 0].exp().numpy(force=True)  # [Q, choices]
        answer_probs.append(probabilities[0])
        best.append(probabilities[1:].argmax(1).reshape(-1, len(believers)).tolist())
        confidence.append(probabilities[1:].max(1).reshape(-1, len(believers)))
        attention = output.sentence_attention[0, 0, 0].numpy(force=True)
        on_sentences.append(np.pad(attention, ((0, 0), (0, steps - step))))
        on_memories.append(output.memory_attention[0, 0, 0].numpy(force=True))
    if output.gates is not None and record.things:
        named = parse_question(story.questions[0].text).believers
        if unrecognized := {*record.people, *named} - {*encoded.people}:
            person = quote(min(unrecognized))
            raise InputError(f"{name} takes {person} for an ordinary word; use another name")

    words, probs = encoded.choices, np.array(answer_probs)
    places = tuple(tuple(tuple(words[index] for index in row) for row in rows) for rows in best)
    wanted = (words.index(word) for word in set(right) if word in words)
    listed = sorted({*np.argsort(-probs)[:, :_TOP_K].flat, *wanted})
    listed = [index for index in listed if not words[index].startswith("<")]
    owners = "the observer", *map(str.capitalize, encoded.people)
    memory, held = _memory_contents(encoded, record, output.gates)
    listed_words = tuple(words[index] for index in listed)
    return (
        ModelBeliefs(name, memory, held, places, np.array(confidence)),
        HopAttention(name, np.array(on_sentences), owners, np.array(on_memories)),
        AnswerDistribution(name, words[probs[-1].argmax()], listed_words, probs[:, listed]),
    )


def _summary(answers: RankedAnswers) -> str:
    parts = [
        f"{m.model}: {m.answer}, p = {m.probability(answers.steps, m.answer):.2f}"
        for m in answers.models
    ]
    right, source = answers.right[-1], answers.right_by
    parts.append(f"right answer: {right} ({source})" if right else source)
    if answers.story.unknown:
        parts.append(f"unknown words: {some(list(answers.story.unknown))}")
    return " · ".join(parts)


def _merge[Kind: (Beliefs, StoryAttention, RankedAnswers)](result: Kind, other: Any) -> Kind:
    """Add the same result from a second model, if there is one."""
    if other is None:
        return result
    if other.story.sentences != result.story.sentences:
        raise InputError(
            "the models split this story into different words; write blue_box for blue box"
        )
    unknown = tuple(dict.fromkeys((*result.story.unknown, *other.story.unknown)))
    models: Any = (*result.models, *other.models)
    return replace(result, story=replace(result.story, unknown=unknown), models=models)


def inspect_story(network: StoryNetwork, query: Query, rival: Inspected | None) -> Inspected:
    if query.moves or query.choice:
        raise InputError("a story has no moves or alternatives; edit its text to take over")
    story = network.vocabulary.join_compounds(parse_story(query.text))
    record = SymbolicRecord(story.sentences)
    for kind, items, most in (
        ("people", record.people, MAX_PEOPLE),
        ("objects", record.things, MAX_THINGS),
    ):
        if len(items) > most:
            raise InputError(f"the story has {len(items)} {kind}; the most is {most}")
    question = _question_to_ask(story, record, query.gold)
    story = replace(story, questions=(question,))
    right, right_by = _gold_answers(record, question)
    name = Path(query.model).name
    predicted, attention, distribution = _run_network(network, name, story, record, right)

    unread = tuple(index for index, event in enumerate(record.events) if not event.kind)
    unknown = network.vocabulary.unknown_words(story)
    text = StoryText(story.sentences, question.text, unknown, unread)
    places = tuple(_recorded_beliefs(record, step + 1) for step in range(len(story.sentences)))
    rooms = _room_plan(record)
    others = rival.results if rival else {}
    answers = _merge(RankedAnswers(text, right, right_by, (distribution,)), others.get("answer"))
    beliefs = Beliefs(text, rooms.people, record.things, record.witnessed(), places, (predicted,))
    results: dict[str, Result] = {
        "minds": _merge(beliefs, others.get("minds")),
        "rooms": rooms,
        "answer": answers,
        "attention": _merge(StoryAttention(text, (attention,)), others.get("attention")),
    }
    # A question that the user did not write is shown.
    summary = _summary(answers) if question.place else f"{question.text} {_summary(answers)}"
    answer, gold = distribution.answer, right[-1]
    probability = distribution.probability(answers.steps, answer)
    verdict = Verdict.of(answer, answer == gold if gold else None, gold, probability)
    return Inspected(results, summary, query.text, gold, answer, verdict=verdict, joint=(*results,))
