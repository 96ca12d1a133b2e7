"""`bundle --json`."""

from pydantic import Field

from skillfolio import __version__
from skillfolio.bundle.writing import Bundle
from skillfolio.output.models import Output


class BundleOutput(Output):
    path: str
    name: str
    sha256: str
    files: list[str]
    written: list[str] = Field(description="The files that were new or changed.")
    removed: list[str]
    left_alone: list[str] = Field(description="Files in the folder that are not the bundle's.")
    version: str


def bundle_json(bundle: Bundle) -> BundleOutput:
    return BundleOutput.of(bundle, version=__version__)
