"""A reviewer's opinions on the terminal."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence

from skillfolio.contracts.opinions import Assessment, Consultation, Opinion, Topic
from skillfolio.output.opinions import LABEL, NOTE
from skillfolio.output.screen import Screen
from skillfolio.text.display import counted, listed

_MOST_IN_FULL = 20
_MOST_QUOTES = 3
# The other kinds are part of their command's own result.
_IN_FULL = {"check", "scorecard"}
# These ask nothing of the owner, and get no more than a mention.
_NO_FAULT = {"fine", "pass"}


def verdicts_of(opinions: Sequence[Opinion]) -> str:
    views = (view for opinion in opinions for view in opinion.reply.views)
    verdicts = Counter("unverified " * (not view.verified) + view.verdict for view in views)
    counts = [verdict + f" × {count}" * (len(opinions) > 1) for verdict, count in verdicts.most_common()]
    return f"a {LABEL}: {listed(counts)}"


def in_a_line(opinions: Sequence[Opinion]) -> str:
    if not opinions:
        return ""
    reason = opinions[0].reply.views[0].reason if len(opinions) == 1 else ""
    return f"{verdicts_of(opinions)} (e shows it). {reason}"


def print_beside(opinions: Sequence[Opinion], screen: Screen) -> None:
    """Under the proposal that they bear on."""
    if opinions:
        screen.heading(f"A {LABEL} ({listed(sorted({opinion.reply.reviewer for opinion in opinions}))})")
        _print_opinions(opinions, screen)


def print_consultation(result: Consultation, screen: Screen) -> None:
    screen.heading(f"A {LABEL} ({result.reviewer})" if result.reviewer else "Packets for a reviewer")
    screen.paragraph(_tally(result), indent=2)
    if on_pairs := [opinion for opinion in result.opinions if opinion.topic.kind == "pair"]:
        screen.paragraph(f"On pairs, {verdicts_of(on_pairs)}. `show` gives each proposal's quotes.", indent=2)
    _print_opinions([opinion for opinion in result.opinions if opinion.topic.kind in _IN_FULL], screen)
    for drawn in result.drawn:
        if not drawn.file:
            screen.heading(drawn.topic.title)
            screen.console.file.write(drawn.text)
    by_message = defaultdict(list)
    for problem in result.problems:
        by_message[problem.code, problem.message].append(os.path.basename(problem.path))
    for (code, message), names in by_message.items():
        where = f" ({listed([*filter(None, names)])})" if any(names) else ""
        screen.paragraph((f"{code}{where}: ", "yellow"), message, indent=2)


def _tally(result: Consultation) -> str:
    if not result.packets:
        return "No packet was made." if result.problems else "Nothing here needs a reviewer, so there is no packet."
    file = result.drawn[0].file if result.drawn else None
    counts = {
        f"written to {os.path.dirname(file)}" if file else "printed": len(result.drawn),
        "answered": result.sent - result.failed,
        "answered before": result.cached,
        "failed": result.failed,
        "not sent": result.not_sent,
        f"over the cap of {result.cap}": result.over_cap,
    }
    said = f"{counted(result.packets, 'packet')}: {', '.join(f'{n:,} {what}' for what, n in counts.items() if n)}."
    if result.reviewer is None:
        return f"{said} Nothing was called."
    said += f" About {result.tokens:,} tokens were sent." * bool(result.tokens)
    return said + " Run it again for the next ones, or raise --max-packets." * bool(result.over_cap)


def _print_opinions(opinions: Sequence[Opinion], screen: Screen) -> None:
    """New ones first, and of those the ones that have something to say."""
    ranked = sorted(opinions, key=lambda opinion: (opinion.cached, all(map(_finds_no_fault, opinion.reply.views))))
    for topic, reply, _ in ranked[:_MOST_IN_FULL]:
        screen.line()
        screen.paragraph((topic.title, "bold"), ("  (it saw an excerpt)" * reply.cut, "dim"), indent=2)
        for view in reply.views:
            if not _finds_no_fault(view):
                _print_view(view, topic, screen)
        if fine := [view for view in reply.views if _finds_no_fault(view)]:
            screen.paragraph(f"{fine[0].verdict}: {', '.join(view.question for view in fine)}", indent=4)
    if opinions:
        screen.line()
        if len(opinions) > _MOST_IN_FULL:
            screen.line(f"and {len(opinions) - _MOST_IN_FULL:,} more (--json lists them)", indent=2)
        screen.paragraph((NOTE, "dim"), indent=2)


def _finds_no_fault(view: Assessment) -> bool:
    return view.verified and view.verdict in _NO_FAULT


def _print_view(view: Assessment, topic: Topic, screen: Screen) -> None:
    verdict = (view.verdict, "bold cyan") if view.verified else (f"{view.verdict} (unverified)", "yellow")
    screen.paragraph(f"{view.question}: ", verdict, f". {view.reason}", indent=4)
    if not view.verified:
        screen.paragraph((f"Not evidence: {view.unverified_because}.", "yellow"), indent=6)
    for quote in view.quotes[: _MOST_QUOTES + (topic.kind == "pair")]:
        whose = {"skill": "", "A": "A/", "B": "B/"}.get(quote.side, f"{topic.sides[quote.side].name}/")
        screen.paragraph((f"{whose}{quote.file}:{quote.line} ", "dim"), (quote.text, "italic"), indent=6)
    if view.suggestion and view.verified:
        screen.paragraph(f"It suggests: {view.suggestion}", indent=6)
