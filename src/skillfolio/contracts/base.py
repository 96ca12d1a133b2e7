"""What every contract shares."""

from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

Json = dict[str, Any]
Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


class Contract(BaseModel):
    # Deferred, so that a process builds only the validators that it uses.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Payload(Contract):
    """The content of an artifact."""

    kind: ClassVar[str]
    producer: ClassVar[str]
    # The inputs that its envelope must name.
    made_from: ClassVar[tuple[str, ...]] = ()
    # The kinds that its producer writes beside it.
    companions: ClassVar[tuple[str, ...]] = ()
    # The fields that grow with the portfolio, and are stored in parts once it is large.
    long_fields: ClassVar[tuple[str, ...]] = ()


def describe_errors(error: ValidationError, limit: int = 5) -> str:
    """Name the faulty fields without repeating their values, which may be secret."""
    faults = error.errors(include_input=False, include_url=False)[:limit]
    return "; ".join(f"{'.'.join(map(str, fault['loc'])) or 'document'}: {fault['msg']}" for fault in faults)
