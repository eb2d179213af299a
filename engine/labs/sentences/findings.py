"""What each of the lab's experiments found, in one chart and one sentence."""

from groundtree.engine.events import Report
from groundtree.engine.results import Curves, Table
from groundtree.engine.results.findings import (
    Finding,
    Scores,
    chart,
    column,
    heights,
    part,
)


def inference(report: Report) -> Finding:
    table = part(report.results, "Inference", Table)
    ours = column(table, "SNLI")
    vectors = ours["two sentence vectors"]
    hinted, plain = ours["match-LSTM"], ours["match-LSTM, no hints"]
    series = {"here": ours, "published, all of SNLI": column(table, "published, all of SNLI")}
    return Finding(
        f"On a small part of SNLI, {hinted.called('the match-LSTM with hints').versus(vectors)}, "
        f"and without hints it is {plain.word(vectors, 'ahead', 'behind', 'level')} ({plain}); "
        f"the hypothesis alone gives {ours['hypothesis alone']}.",
        "Accuracy on SNLI",
        chart(series, "model", "accuracy %", "After equal training on one small set; one seed."),
    )


def transfer(report: Report) -> Finding:
    scores = column(part(report.results, "Transfer", Table), "STS")
    average = scores["average of word vectors"].called("averaged word vectors")
    trained = scores.without(*scores.containing(", untrained"))
    encoders = trained.without("average of word vectors")
    untrained = Scores({name: scores[f"{name}, untrained"] for name in encoders})
    helped = sum(encoders[name].sign(untrained[name]) > 0 for name in encoders)
    ahead = sum(score.sign(average) > 0 for score in encoders.values())
    return Finding(
        f"On relatedness, training helps {helped} of {len(encoders)} encoders and puts {ahead} "
        f"ahead of {average.cited}; the best is {encoders.highest.cited}.",
        "Relatedness",
        chart(
            {"trained": trained, "untrained": untrained},
            "encoder",
            "Spearman's ρ on STS",
            "Cosines against people's ratings; one seed.",
        ),
    )


def latent_spaces(report: Report) -> Finding:
    plot = part(report.results, title := "Along a path", Curves)
    start, middle = heights(plot, 0), heights(plot, 0.5)
    return Finding(
        f"Half way between two sentences, {middle['sentence-vae']} of the VAE's points decode to "
        f"fluent English and {middle['autoencoder']} of the plain autoencoder's, against "
        f"{start['sentence-vae']} and {start['autoencoder']} at the start.",
        title,
        plot,
    )
