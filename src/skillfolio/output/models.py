"""What the JSON of all commands shares. The name of each field of an output model is public."""

from functools import cache
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field


class JsonModel(BaseModel):
    """An object in a command's output. A field of this type accepts any object that has the same attributes."""

    # Deferred, so that a command builds only the validators that it uses.
    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, from_attributes=True, serialize_by_alias=True
    )

    @classmethod
    def of(cls, source: object, /, **given: object) -> Self:
        """Build the model from the given fields, and take each other required field from an attribute of `source`."""
        return cls(**{name: getattr(source, name) for name in _required(cls) if name not in given}, **given)


@cache
def _required(model: type[JsonModel]) -> list[str]:
    return [name for name, field in model.model_fields.items() if field.is_required()]


def omitted_if_none(description: str) -> Any:
    """Declare a field that is left out of the output when it is None."""
    return Field(default=None, exclude_if=lambda value: value is None, description=description)


class Output(JsonModel):
    """The whole document that a command prints."""

    schema_version: Literal[1] = 1


class RootJson(JsonModel):
    label: str
    path: str
    provider: str


class SkillJson(JsonModel):
    id: str
    name: str
    path: str


class ErrorJson(JsonModel):
    code: str = Field(description="`usage`, or the kind of failure.")
    message: str


class ErrorOutput(Output):
    """What any command prints in place of its own document when it cannot do its work."""

    error: ErrorJson
