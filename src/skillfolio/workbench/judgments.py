"""The reviewer's answers that later audits use. Unlike the cache, this file outlasts pruning and upgrades."""

from collections.abc import Sequence

from pydantic import ValidationError

from skillfolio.contracts.base import describe_errors
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.judgments import Judgments, PairReview
from skillfolio.workbench.files import write_atomically
from skillfolio.workbench.workbench import JUDGMENTS, Workbench

_MOST_KEPT = 10_000


def read_judgments(workbench: Workbench) -> Judgments:
    path = workbench.path / JUDGMENTS
    try:
        return Judgments.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return Judgments()
    except ValidationError as error:
        remedy = "Delete it. `skillfolio audit --reviewer` writes it again."
        raise SkillfolioError(f"{path} is damaged ({describe_errors(error)}).", remedy) from None


def add_judgments(workbench: Workbench, reviews: Sequence[PairReview]) -> None:
    """Each replaces an earlier answer on its pair. Past the limit, the oldest go."""
    with workbench.writing(lambda _: None):
        stored = read_judgments(workbench).reviews
        merged = tuple({review.hashes: review for review in (*stored, *reviews)}.values())[-_MOST_KEPT:]
        if merged != stored:
            data = Judgments(reviews=merged).model_dump_json().encode()
            write_atomically(workbench.path / JUDGMENTS, data, durable=True, private=True)
