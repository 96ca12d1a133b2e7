"""skillfolio route"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from skillfolio.audit.scope import Selection
from skillfolio.cli import common, options, reviewer_flags
from skillfolio.contracts.failures import ExitCode
from skillfolio.output.screen import Screen

_Prompt = Annotated[str | None, Argument(help="A request, in quotes. With none, the skills' own evals are used.")]
_Roots = Annotated[
    list[Path] | None,
    Option(
        "--root",
        metavar="DIR",
        readable=False,
        help="A folder of skills. May be repeated. By default, those of the last audit, or else of every agent.",
    ),
]
_Files = Annotated[
    list[Path] | None,
    Option(
        "--prompts",
        metavar="FILE",
        readable=False,
        help='Requests, with a {"prompt": "…", "skill": "…"} on each line. May be repeated.',
    ),
]
_Model = Annotated[
    str | None,
    Option("--model", metavar="NAME|DIR", help="An ONNX model on the hub or in a folder. Implies --semantic."),
]


def route(
    prompt: _Prompt = None,
    root: _Roots = None,
    provider: options.Providers = None,
    prompts: _Files = None,
    evals: Annotated[bool, Option("--evals", help="Use the requests in the skills' own evals files.")] = False,
    top: Annotated[int, Option("--top", min=1, metavar="N", help="Show the top N skills for each request.")] = 5,
    everything: Annotated[
        bool, Option("--all", help="Show all rankings, misrouted requests, problems and excluded skills.")
    ] = False,
    semantic: Annotated[
        bool, Option("--semantic", help="Add a small local embedding model, which is downloaded once.")
    ] = False,
    model: _Model = None,
    search: Annotated[
        bool, Option("--search", help="Search all skills and their instructions, those off the agents' lists too.")
    ] = False,
    allow_link_root: options.LinkRoots = None,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
    reviewer: reviewer_flags.Command = None,
    second_opinion: reviewer_flags.Configured = False,
    max_packets: reviewer_flags.Cap = None,
    reviewer_timeout: reviewer_flags.Timeout = None,
) -> None:
    """Simulate which skills an agent would pick for a request, and show which skills win requests meant for others."""
    # Imported here, so that no other command pays for them.
    from skillfolio.route.simulation import RouteQuery, simulate
    from skillfolio.route.view import print_route, print_search

    settings = common.read_settings()
    asking = reviewer_flags.asked_for(reviewer, second_opinion, None, max_packets, reviewer_timeout, settings)
    opened = common.open_workbench(workbench, settings)
    question = RouteQuery(
        Selection(root or (), provider or (), allow_link_root or (), settings),
        prompt=prompt,
        files=[path.expanduser() for path in prompts or ()],
        own_evals=evals,
        top=top,
        semantic=semantic or model is not None,
        model=model,
        search=search,
    )
    with common.progress_on_long_work() as progress:
        simulation = simulate(question, opened, progress)
    picks = consultation = None
    if asking:
        from skillfolio.audit.layout import root_folders
        from skillfolio.route.second_opinion import print_picks, reviewers_picks

        with asking.consulting(opened, root_folders(simulation.skills.scope)) as consulting:
            picks, consultation = reviewers_picks(simulation, consulting), consulting.result
    if as_json:
        from skillfolio.route.output import route_json

        common.print_json(route_json(simulation, picks, consultation))
    else:
        if search:
            print_search(simulation, Screen())
        else:
            print_route(simulation, Screen(), everything=everything)
        if picks is not None:
            print_picks(picks, len(simulation.results), Screen(), everything=everything)
        reviewer_flags.print_opinions(consultation)
    raise Exit(ExitCode.OK if simulation.skills.complete else ExitCode.GATE_FAILED)
