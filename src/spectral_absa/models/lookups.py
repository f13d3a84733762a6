"""What is looked up in a model's settings. It needs no transformers, and so nor does a graph."""

from typing import Any


class Lookups:
    """The part of a config that reading and decoding use."""

    id2label: Any
    style: str | None
    styles: list[str] | None
    score_calibration: dict[str, list[float | int]] | None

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

    def calibration_key(self, kind: str) -> str:
        """Where `score_calibration` keeps the fit of a kind of mention in the present style."""
        return f"{kind}:{self.style}" if self.style_index() else kind

    def calibration(self, kind: str) -> list[float | int] | None:
        """The slope and bias for a kind of mention, if they have been fitted."""
        fits = self.score_calibration or {}
        return fits.get(self.calibration_key(kind), fits.get(kind))
