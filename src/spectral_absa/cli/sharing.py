"""The commands that hand a model on."""

from typing import Annotated

from typer import Argument, Option

from . import options as o


def export(
    model: o.ModelArgument,
    folder: o.NewFolder,
    onnx: Annotated[bool, Option("--onnx", help="Also write its ONNX graphs.")] = False,
) -> None:
    """Write a model as a folder that runs with transformers alone."""
    from ..hub import sharing
    from .console import quiet_libraries

    quiet_libraries()
    print(sharing.export(model, folder, onnx=onnx))


def push(
    model: o.ModelArgument,
    repo_id: Annotated[str, Argument(help="The repository, as owner/name.")],
    private: Annotated[bool, Option("--private", help="Create it as private.")] = False,
) -> None:
    """Upload a model to the Hugging Face Hub, with its tokenizer, code and card."""
    from ..hub import sharing
    from .console import quiet_libraries

    quiet_libraries()
    print(sharing.push(model, repo_id, private=private))
