"""The commands that hand a model on."""

from typing import Annotated, Any

from typer import Argument, Option

from . import groups as g
from . import options as o
from .groups import with_groups


def export(
    model: o.ModelArgument,
    folder: o.NewFolder,
    onnx: Annotated[bool, Option("--onnx", help="Also write its ONNX graphs.")] = False,
) -> None:
    """Write a model as a folder that runs with transformers alone."""
    from ..sharing import folders
    from .console import quiet_libraries

    quiet_libraries()
    print(folders.export(model, folder, onnx=onnx))


def push(
    model: o.ModelArgument,
    repo_id: Annotated[str, Argument(help="The repository, as owner/name.")],
    private: Annotated[bool, Option("--private", help="Create it as private.")] = False,
) -> None:
    """Upload a model to the Hugging Face Hub, with its tokenizer, code and card."""
    from ..sharing import uploads
    from .console import quiet_libraries

    quiet_libraries()
    print(uploads.push(model, repo_id, private=private))


@with_groups(running=g.running)
def serve(
    model: Annotated[
        list[str] | None,
        Option(help="One of each kind at most. A bundled one brings its partner."),
    ] = None,
    host: Annotated[str, Option(help="0.0.0.0 lets other computers in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    token: Annotated[
        str | None, Option(envvar="SPECTRAL_ABSA_TOKEN", help="Demand this bearer token.")
    ] = None,
    topics: Annotated[str | None, Option(help="Names, a ready set or a .toml file.")] = None,
    *,
    running: Any,
) -> None:
    """Answer over HTTP, at /analyze and /classify."""
    from ..hub.bundled import with_partner
    from ..loading import ModelOptions
    from ..server import running as server
    from .console import quiet_libraries

    quiet_libraries()
    names = with_partner(model or ["triplets"])
    models = [
        ModelOptions(names[0], **running),
        *(ModelOptions(x, **running | {"style": None}) for x in names[1:]),
    ]
    server.serve(*models, host=host, port=port, token=token, topics=topics)
