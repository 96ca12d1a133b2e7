"""skillfolio route"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from skillfolio.cli import options, shell
from skillfolio.contracts.failures import ExitCode
from skillfolio.orchestrator.scope import Selection
from skillfolio.report.screen import Screen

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
    top: Annotated[int, Option("--top", min=1, metavar="N", help="Rank so many skills for each request.")] = 5,
    everything: Annotated[bool, Option("--all", help="Show every ranking, theft, problem and skill left out.")] = False,
    semantic: Annotated[
        bool, Option("--semantic", help="Add a small local embedding model, which is downloaded once.")
    ] = False,
    model: _Model = None,
    allow_link_root: options.LinkRoots = None,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Simulate which skills a request would draw, and show which steal the requests of others."""
    # Imported here, so that no other command pays for them.
    from skillfolio.orchestrator import route as orchestrator
    from skillfolio.report.route_screen import print_route

    settings = shell.read_settings()
    question = orchestrator.Question(
        Selection(root or (), provider or (), allow_link_root or (), settings),
        prompt=prompt,
        files=[path.expanduser() for path in prompts or ()],
        own_evals=evals,
        top=top,
        semantic=semantic or model is not None,
        model=model,
    )
    with shell.progress_on_long_work() as progress:
        simulation = orchestrator.route(question, shell.open_workbench(workbench, settings), progress)
    if as_json:
        from skillfolio.report.route_json import route_json

        shell.print_json(route_json(simulation))
    else:
        print_route(simulation, Screen(), everything=everything)
    raise Exit(ExitCode.OK if simulation.skills.complete else ExitCode.GATE_FAILED)
