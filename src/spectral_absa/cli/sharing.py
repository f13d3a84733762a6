"""The commands that hand a model on."""

from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from . import options as o


def export(
    model: o.ModelArgument,
    folder: o.NewFolder,
    onnx: Annotated[bool, Option("--onnx", help="Also write its ONNX graphs.")] = False,
    check_int8: Annotated[
        str | None, Option(help=f"Make int8 its default, if it agrees with torch here. {o.DATA}")
    ] = None,
) -> None:
    """Write a model as a folder that runs with transformers alone."""
    from ..data.readers import read_records
    from ..sharing import folders

    records = read_records(check_int8, "dev") if check_int8 else None
    print(folders.export(model, folder, onnx=onnx, check_int8=records))


def push(
    model: o.ModelArgument,
    repo_id: Annotated[str, Argument(help="The repository, as owner/name.")],
    private: Annotated[bool, Option("--private", help="Create it as private.")] = False,
) -> None:
    """Upload a model to the Hugging Face Hub, with its tokenizer, code and card."""
    from ..sharing import uploads

    print(uploads.push(model, repo_id, private=private))


def serve(
    loading: o.ModelFlags,
    model: Annotated[
        list[str] | None,
        Option(help="By default auto. One of each kind at most; a bundled one brings its partner."),
    ] = None,
    host: Annotated[str, Option(help="0.0.0.0 lets other computers in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    token: Annotated[
        str | None, Option(envvar="SPECTRAL_ABSA_TOKEN", help="Demand this bearer token.")
    ] = None,
    topics: Annotated[str | None, Option(help="Names, a ready set or a .toml file.")] = None,
    request_timeout: Annotated[
        int, Option(min=1, help="Seconds after which a request is given up.")
    ] = 600,
    shutdown_timeout: Annotated[
        int, Option(min=0, help="Seconds that accepted requests get after SIGTERM.")
    ] = 20,
) -> None:
    """Answer over HTTP, at /analyze and /classify."""
    from ..hub.bundled import with_partner
    from ..loading import ModelOptions
    from ..server import running as server

    first, *partners = with_partner(model or ["auto"])
    options = ModelOptions(first, **vars(loading))
    others = [replace(options, name=name, style=None) for name in partners]
    server.serve(
        options,
        *others,
        host=host,
        port=port,
        token=token,
        topics=topics,
        request_timeout=request_timeout,
        shutdown_timeout=shutdown_timeout,
    )
