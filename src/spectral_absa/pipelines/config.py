"""The part of a model's config that text handling and decoding read."""

from typing import Any

SENTIMENTS = ("negative", "neutral", "positive")


class InferenceConfig:
    """It needs no transformers, so that an ONNX model starts without that library."""

    id2label: Any
    style: str | None
    styles: list[str] | None

    implicit_aspects = implied_opinions = False

    @property
    def labels(self) -> list[str]:
        """The sentiments, in the order of the outputs."""
        return [label for _, label in sorted((self.id2label or {}).items())]

    def style_index(self, style: str | None = None) -> int:
        """The place in `styles` of a style, by default of the one that the model answers in."""
        style, styles = style or self.style, self.styles or []
        if style is not None and style not in styles:
            known = f"choose from {', '.join(styles)}" if styles else "it has only its own"
            raise ValueError(f"this model has no style {style!r}; {known}")
        return styles.index(style) if style else 0
