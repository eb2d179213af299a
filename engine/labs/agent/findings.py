"""What each of the lab's experiments found, in one chart and one sentence."""

from groundtree.engine.events import Report
from groundtree.engine.results import Curves
from groundtree.engine.results.findings import (
    Finding,
    Scores,
    heights,
    part,
)

_CURVES = "Learning curves"


def _after(report: Report, point: int = -1) -> tuple[str, Scores]:
    """Return how far training had come at a point of the curves, and the successes there."""
    plot = part(report.results, _CURVES, Curves)
    thousands = plot.series[0].x[point]
    return f"{1000 * round(thousands):,} frames", heights(plot, thousands, is_rate=True)


def _finding(report: Report, sentence: str) -> Finding:
    return Finding(sentence, _CURVES, part(report.results, _CURVES, Curves))


def auxiliary(report: Report) -> Finding:
    frames, success = _after(report)
    helped = success["all four"].called("an agent with all four objectives")
    return _finding(
        report,
        f"After {frames}, {helped.versus(success['none'].called('one with reward alone'))}; "
        f"with reward prediction only, it reaches {success['reward prediction']}.",
    )


def curriculum(report: Report) -> Finding:
    frames, success = _after(report)
    led = success["curriculum"].called("an agent led through easier lessons")
    direct = success["none"].called("one that starts on the last")
    return _finding(report, f"After {frames}, {led.versus(direct)}.")


def composition(report: Report) -> Finding:
    _, success = _after(report)
    new, without = success["with words, held out"], success["pairs only, held out"]
    effect = new.word(without, "helps", "hurts", "has no effect that can be told")
    return _finding(
        report,
        f"The agent finds {new} of pairs that were never named, against "
        f"{success['with words, trained']} of trained ones; hearing single words {effect} "
        f"({without} without them).",
    )


def comparatives(report: Report) -> Finding:
    _, success = _after(report)
    new = success.containing("unseen").highest.called("shapes that it never saw")
    old = success.containing("trained").highest.called("that on trained ones")
    order = new.versus(old, "is above", "is below")
    return _finding(report, f"With “larger” and “smaller”, the agent's success on {order}.")


def known_words(report: Report) -> Finding:
    (early, start), (late, end) = _after(report, 1), _after(report)
    knowing, new = start["10 words known"], start["none known"]
    order = knowing.called("an agent that knows ten other words").versus(new.called("a new one"))
    ending = f"; after {late} they reach {end[knowing.name]} and {end[new.name]}"
    return _finding(report, f"After {early}, {order}{ending if late != early else ''}.")


def vocabulary(report: Report) -> Finding:
    plot = part(report.results, "Agent", Curves)
    words, frames = plot.series[0].y, [f"{1000 * round(x):,}" for x in plot.series[0].x]
    gain, at = max((words[at + 1] - words[at], -at) for at in range(len(words) - 1))
    spurt = f", and learns fastest between {frames[-at]} and {frames[1 - at]}"
    return Finding(
        f"The agent knows {words[-1]:.0f} words after {frames[-1]} frames"
        f"{spurt if gain > 0 and len(words) > 2 else ''}.",
        "Agent",
        plot,
    )
