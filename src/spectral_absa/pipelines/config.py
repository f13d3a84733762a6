"""The part of a model's config that text handling and decoding read."""

from typing import Any

SENTIMENTS = ("negative", "neutral", "positive")


class InferenceConfig:
    """It needs no transformers, so that an ONNX model starts without that library."""

    id2label: Any
    style: str | None
    styles: list[str] | None

    implicit_aspects = implied_opinions = requests = read_questions = False
    exact_scores = True

    @property
    def labels(self) -> list[str]:
        """The sentiments, in the order of the outputs."""
        return [label for _, label in sorted((self.id2label or {}).items())]

    @property
    def request_label(self) -> int | None:
        """The index of the sentiment that requests have, if the model finds any."""
        labels = [label.casefold() for label in self.labels]
        finds_any = self.requests and self.implied_opinions and "negative" in labels
        return labels.index("negative") if finds_any else None

    def style_index(self, style: str | None = None) -> int:
        """The place in `styles` of a style, by default of the one that the model answers in."""
        style, styles = style or self.style, self.styles or []
        if style is not None and style not in styles:
            known = f"choose from {', '.join(styles)}" if styles else "it has only its own"
            raise ValueError(f"this model has no style {style!r}; {known}")
        return styles.index(style) if style else 0
