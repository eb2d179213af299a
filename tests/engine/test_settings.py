from pathlib import Path

import numpy as np
import pytest

from groundtree.engine import InputError, catalog
from groundtree.engine.settings import CORPUS, INSPECT, build, fields

OPTIONS = catalog.specs()["ngram"].options


def test_python_values_serve_where_text_is_taken():
    typed = build(OPTIONS, {"region": "5", "condition": "verb,cue", "beside": "my-run"})
    for region in (5, np.int64(5)):
        values = {"region": region, "condition": ["verb", "cue"], "beside": Path("my-run")}
        assert build(OPTIONS, values) == typed


@pytest.mark.parametrize("value", [True, None, {}])
def test_other_values_are_not_taken_for_text(value):
    with pytest.raises(InputError, match="region cannot be"):
        build(OPTIONS, {"region": value})


@pytest.mark.parametrize("spec", catalog.specs().values(), ids=catalog.specs())
def test_words_are_for_real_choices_and_options_act_on_real_views(spec):
    views = {view.name for other in catalog.specs().values() for view in other.views}
    for field in fields(spec.options) + fields(spec.settings):
        assert set(field.shown.acts) <= views | {CORPUS, INSPECT, "predict"}
        if field.choices and field.name not in ("task", "precision"):  # these share their words
            assert set(field.shown.words) <= set(field.choices), field.name
