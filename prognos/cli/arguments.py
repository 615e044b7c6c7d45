"""Arguments that several commands take."""

from typing import Annotated

import typer

Model = Annotated[str, typer.Argument(metavar="MODEL", help="NAME for its Production version, or NAME/VERSION.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document on standard output.")]
SourceName = Annotated[
    str | None, typer.Option("--source", metavar="NAME", help="Whose patients these are. By default, the model's own.")
]
