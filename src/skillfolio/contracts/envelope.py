"""The one envelope around every artifact."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Literal, TypeVar

from pydantic import ValidationError

from skillfolio import __version__
from skillfolio.contracts.base import Contract, Payload, Sha256, describe_errors
from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.hashing import canonical_json, digest, sha256

P = TypeVar("P", bound=Payload)

_PAYLOAD_KEY = b',"payload":'


class Header(Contract):
    """Everything in an artifact but its payload. It holds no clock and no run id."""

    kind: str
    schema_version: Literal[1] = 1
    producer: str
    producer_version: str
    inputs: dict[str, Sha256]
    settings_sha256: Sha256
    payload_sha256: Sha256


def opening(payload: Payload, inputs: Mapping[str, str], settings: object, payload_sha256: str) -> bytes:
    """The bytes before the payload. That comes last, so that a reader can hash its bytes without parsing them."""
    header = Header(
        kind=payload.kind,
        producer=payload.producer,
        producer_version=__version__,
        inputs=dict(inputs),
        settings_sha256=digest(settings),
        payload_sha256=payload_sha256,
    )
    return canonical_json(header)[:-1] + _PAYLOAD_KEY


def wrap(payload: Payload, inputs: Mapping[str, str], settings: object) -> bytes:
    body = canonical_json(payload)
    return b"".join((opening(payload, inputs, settings, sha256(body)), body, b"}"))


def header_of(data: bytes) -> Header:
    try:
        return Header.model_validate_json(data[: data.find(_PAYLOAD_KEY)] + b"}")
    except ValidationError as error:
        raise StageFailure(Failure.SCHEMA_MISMATCH, f"Not an artifact: {describe_errors(error)}.") from None


def split(data: bytes) -> tuple[Header, bytes]:
    """The header, and the payload's bytes once they match its hash."""
    header, body = header_of(data), data.partition(_PAYLOAD_KEY)[2][:-1]
    if sha256(body) != header.payload_sha256:
        raise StageFailure(Failure.SCHEMA_MISMATCH, f"The {header.kind} payload does not match its hash.")
    return header, body


@contextmanager
def checked_as(contract: type[Payload], header: Header) -> Iterator[None]:
    """Around the parsing of a payload."""
    if (header.kind, header.producer) != (contract.kind, contract.producer):
        raise StageFailure(
            Failure.SCHEMA_MISMATCH,
            f"Expected {contract.kind} from {contract.producer}, found {header.kind} from {header.producer}.",
        )
    try:
        yield
    except ValidationError as error:
        cause = f"The {header.kind} artifact breaks its contract: {describe_errors(error)}."
        raise StageFailure(Failure.SCHEMA_MISMATCH, cause) from None


def unwrap(data: bytes, contract: type[P]) -> tuple[Header, P]:
    header, body = split(data)
    with checked_as(contract, header):
        return header, contract.model_validate_json(body)
