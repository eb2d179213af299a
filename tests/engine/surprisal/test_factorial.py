"""Main effects and interactions agree with an analysis of variance."""

import csv
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.anova import AnovaRM

from groundtree import engine
from groundtree.engine import jobs
from groundtree.engine.corpora.minimal_pairs import read_stimuli
from groundtree.engine.events import Note
from groundtree.engine.surprisal.design import Design
from groundtree.engine.surprisal.factorial import Factorial
from groundtree.engine.surprisal.options import DesignOptions
from groundtree.engine.surprisal.statistics import by_item

NPZ = Path(__file__).parents[2] / "data" / "cases" / "garden-path-npz.csv"


def evaluated(path, **options):
    events = list(jobs.evaluation("lstm-lm", str(path), options | {"region": "5"}, 0, "cpu"))
    return events[-1], " ".join(each.text for each in events if isinstance(each, Note))


def estimates(folder, frame, factors):
    """Return the effects on column y, by their keys, or None if the design has none."""
    frame.assign(sentence="Go.").to_csv(path := folder / "s.csv", index=False)
    design = Design.of(read_stimuli(str(path)), DesignOptions(condition=factors, item="item"))
    if not (factorial := Factorial.of(design, "")):
        return None
    values = by_item(zip(design.conditions, design.items, frame.y, strict=True))
    return {effect.key: contrast for effect, contrast in factorial.estimates(values)}


def crossed(**levels):
    frame = pd.DataFrame(product(range(9), *levels.values()), columns=["item", *levels])
    return frame.assign(y=np.random.default_rng(0).normal(size=len(frame)))


def test_the_npz_study_agrees_with_an_anova_of_its_rows():
    words = pd.DataFrame(csv.DictReader(engine.predict("lstm-lm", str(NPZ), measures="none")))
    region = words[words.region == "5"].astype({"surprisal": float})
    cells = region.groupby(["item", "verb", "cue"]).surprisal.sum()
    anova = AnovaRM(cells.reset_index(), "surprisal", "item", ["verb", "cue"]).fit().anova_table
    report, _ = evaluated(NPZ, condition="verb,cue")
    t = np.array([row[-3] for row in report.results["Factorial tests"].rows])
    assert t**2 == pytest.approx(anova["F Value"].to_numpy(), rel=1e-2)
    means = cells.groupby(["verb", "cue"]).mean()
    cue = means[:, "cue"] - means[:, "nocue"]
    assert report.metrics["effect_cue"] == pytest.approx(cue.mean(), abs=1e-3)
    interaction = report.metrics["interaction_verb_cue"]
    assert interaction == pytest.approx(cue["unambig"] - cue["ambig"], abs=1e-3)
    plot = report.results["Factorial effects"]
    assert plot.x_names[2] == "verb × cue: (unambig − ambig) × (cue − nocue)"
    assert plot.series[0].low[2] == report.metrics["interaction_verb_cue_low"] < interaction
    assert len(report.results["Effects"].rows) == 3


def test_three_factors(tmp_path):
    frame = crossed(a="pq", b="rs", c="tu")
    anova = AnovaRM(frame, "y", "item", ["a", "b", "c"]).fit().anova_table
    found = estimates(tmp_path, frame, "a,b,c").values()
    assert [each.t**2 for each in found] == pytest.approx(list(anova["F Value"]))
    assert [each.p for each in found] == pytest.approx(list(anova["Pr > F"]))


def test_each_further_level_is_compared_with_the_first(tmp_path):
    frame = crossed(a="pqr", b="st")
    found, means = estimates(tmp_path, frame, "a,b"), frame.groupby(["a", "item"]).y.mean()
    paired = stats.ttest_rel(means["r"], means["p"]).confidence_interval()
    assert (found["effect_a_r"].low, found["effect_a_r"].high) == pytest.approx(paired)
    assert len(found) == 5


def test_a_factor_between_items_gets_welchs_test(tmp_path):
    frame = crossed(b="st")
    frame["a"] = np.where(frame.item < 4, "p", "q")
    means = frame.groupby(["a", "item"]).y.mean()
    welch = stats.ttest_ind(means["q"], means["p"], equal_var=False)
    found = estimates(tmp_path, frame, "a,b")["effect_a"]
    assert (found.t, found.p) == pytest.approx((welch.statistic, welch.pvalue), rel=1e-3)


def test_fillers_stand_apart_and_a_missing_cell_gives_no_effects(tmp_path):
    frame = crossed(a="pq", b="rs")
    filler = pd.DataFrame([{"item": 99, "a": "filler", "b": "r", "y": 50}])
    with_filler = estimates(tmp_path, pd.concat([filler, frame]), "a,b")
    assert with_filler == estimates(tmp_path, frame, "a,b")
    assert estimates(tmp_path, frame[frame.a + frame.b != "qs"], "a,b") is None


def test_names_that_cross_are_factors_and_incomplete_items_are_named(tmp_path):
    frame = pd.read_csv(NPZ).drop(index=5)
    frame.assign(condition=frame.verb + "_" + frame.cue).to_csv(tmp_path / "s.csv", index=False)
    report, said = evaluated(tmp_path / "s.csv")
    assert "cross as ambig/unambig × nocue/cue" in said and "lack a condition (line 6)" in said
    named, _ = evaluated(tmp_path / "s.csv", condition="verb,cue")
    assert report.metrics["interaction_factor_1_factor_2"] == named.metrics["interaction_verb_cue"]
    assert {row[3] for row in report.results["Factorial tests"].rows} == {11}
