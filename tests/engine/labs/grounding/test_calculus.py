"""The lambda calculus and Montague grammar."""

import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundtree import engine
from groundtree.engine.errors import InputError
from groundtree.engine.labs.grounding.calculus.executor import execute, logic
from groundtree.engine.labs.grounding.calculus.notation import read_term, show
from groundtree.engine.labs.grounding.calculus.terms import (
    Apply,
    Lambda,
    Name,
    call,
    canonical,
    normal_form,
    reductions,
)
from groundtree.engine.labs.grounding.calculus.types import LOGIC, arrow, show_type, type_of
from groundtree.engine.labs.grounding.composing import english

variables = st.sampled_from("xyz")
terms = st.recursive(
    st.sampled_from(["x", "y", "z", "cat"]).map(Name),
    lambda inner: st.one_of(
        st.builds(Apply, inner, inner),
        st.builds(Lambda, variables, inner),
        st.builds(call, st.sampled_from("∧∨→="), inner, inner),
        st.builds(call, st.just("¬"), inner),
        st.builds(call, st.sampled_from("∀∃ι"), st.builds(Lambda, variables, inner)),
    ),
    max_leaves=10,
)
# Well-typed formulas with free x, y and z, and redexes whose arguments invite capture.
formulas = st.recursive(
    st.builds(call, st.just("r"), variables.map(Name), variables.map(Name)),
    lambda inner: st.one_of(
        st.builds(call, st.sampled_from("∧∨→"), inner, inner),
        st.builds(call, st.sampled_from("∀∃"), st.builds(Lambda, variables, inner)),
        st.builds(Apply, st.builds(Lambda, variables, inner), variables.map(Name)),
    ),
    max_leaves=6,
)


@given(terms)
def test_what_is_shown_reads_back(term):
    assert read_term(show(term)) == term


@given(formulas, st.sets(st.tuples(st.integers(0, 2), st.integers(0, 2))))
def test_reduction_keeps_the_type_and_the_value(formula, pairs):
    types = LOGIC | dict.fromkeys("xyz", "e") | {"r": arrow("e", "e", "t")}
    world = logic(range(3)) | {"x": 0, "y": 1, "z": 2, "r": lambda a: lambda b: (a, b) in pairs}
    for _, term in reductions(formula):
        assert type_of(term, types) == "t"
        assert execute(term, world) == execute(formula, world)


def test_church_numerals_multiply():
    def numeral(n):
        return f"(λf x.{'f(' * n}x{')' * n})"

    product = read_term(f"(\\m n f.m(n(f)))({numeral(3)}, {numeral(4)})")
    assert canonical(normal_form(product)) == canonical(read_term(numeral(12)))
    assert show_type(type_of(product, {})) == "⟨⟨α,α⟩,⟨α,α⟩⟩"


def readings(text, **options):
    return engine.inspect("montague", text, **options)["readings"].lines


def test_cats_like_milk_one_reduction_at_a_time():
    found = engine.inspect("montague", "Cats like milk.")
    assert [own.after for own in found["reductions"].rewrites] == [
        "(λy.λx.like(x, y))(milk)",
        "λx.like(x, milk)",
        "(λx.like(x, milk))(cats)",
        "like(cats, milk)",
        "true",
    ]
    types = {own.label: own.type for own in found["tree"].constituents}
    assert types == {"S": "t", "NP": "e", "VP": "⟨e,t⟩", "Vt": "⟨e,⟨e,t⟩⟩"}
    assert engine.evaluate("montague") == {"n": 18, "accuracy": 1.0}


def test_both_scopes_agree_with_python_in_every_small_world():
    cats, mice = ("felix", "tom"), ("jerry", "minnie")
    pairs = list(itertools.product(cats, mice))
    for chased in itertools.chain(*(itertools.combinations(pairs, n) for n in range(1, 5))):
        world = ", ".join(f"({cat}, {mouse})" for cat, mouse in chased)
        found = readings(f"every cat chases a mouse; chase = {{{world}}}")
        surface = all(any((c, m) in chased for m in mice) for c in cats)
        inverse = any(all((c, m) in chased for c in cats) for m in mice)
        assert [value for value, _ in found] == [str(surface).lower(), str(inverse).lower()]


def test_quantifiers_take_every_order_that_binds_their_variables():
    gives = '; VP -> "gives" NP NP : λx.give(x, NP, NP2); give = {(john, tom, rex)}'
    assert len(readings("every person gives a cat no dog" + gives)) == math.factorial(3)
    # In the sixth order, “no” would come between “every” and the “a” inside its restriction.
    assert len(readings("every cat in a box chases no mouse")) == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat(cat)", "ill-typed: 'cat' takes type e, but 'cat' is of type ⟨e,t⟩"),
        ("tom(rex)", "not a function"),
        ("(λx.x(x))(λx.x(x))", "its type would contain itself"),
        ("λx.cat(x", "ends where a comma or a closing bracket should follow"),
        ("__import__('os')", "the world has no '__import__'"),
        ("cats adore milk", "the lexicon has no 'adore'"),
        ("like cats cats", "no parse"),
        ('a wug sleeps; N -> "wug" : catt', "did you mean cat?"),
        ('a wug sleeps; N -> "wug" : tom', "NP → Det N fails on 'a wug': ill-typed"),
        ("a cat sleeps; N -> wug : cat", 'if it is a word, write "wug"'),
        ("a cat sleeps; Vi -> VP", "round in a circle"),
        ("a cat sleeps; cat = {tom, (tom, rex)}", "all of one size"),
        ("(" * 500 + "tom" + ")" * 500, "nested more than"),
        ("".join(f"∀x{n}." for n in range(9)) + "tom = tom", "more than 1,000,000 steps"),
        ("every cat sees a dog" + " with a cat" * 6, "too many readings"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InputError) as caught:
        readings(text)
    assert message in str(caught.value)


@pytest.mark.parametrize("term", ["(λx.x(x))(λx.x(x))", "(λx.x(x, x))(λx.x(x, x))"])
def test_a_reduction_without_an_end_is_stopped(term):
    with pytest.raises(InputError, match="the reduction does not end"):
        readings(term, typed=False)
    assert readings(f"(λy.tom)({term})", typed=False) == (("", "tom"),)


def test_a_grammar_of_ones_own_as_an_option_and_as_a_run(tmp_path):
    path = tmp_path / "own.txt"
    path.write_text(english.GRAMMAR + 'Vi -> "barks" : dog\n', "utf-8-sig", newline="\r\n")
    assert readings("Rex barks", grammar=str(path)) == (("true", "dog(rex)"),)
    run = engine.train("montague", tmp_path / "run", path)
    assert engine.inspect(run, "Tom barks")["readings"].lines == (("false", "dog(tom)"),)
    path.write_text('S -> Vi\nVi -> "barks" : λx.bark(x, x)\nbark = {rex}\n', "utf-8")
    with pytest.raises(InputError, match=r"own.txt:2: ill-typed"):
        readings("barks", grammar=str(path))


def test_every_line_of_the_listings_can_be_copied_to_the_input():
    found = engine.inspect("montague", "cats like milk")
    for request in (*found["grammar"].requests, *found["world"].requests):
        assert readings(request.text) == found["readings"].lines
