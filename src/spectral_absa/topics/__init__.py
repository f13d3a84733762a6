"""Key points, which many reviews make in different words, and the topics that they fall under."""

from .entries import KeyPoint, Topic
from .sets import Topics, TopicsSource, ready_sets

__all__ = ["KeyPoint", "Topic", "Topics", "TopicsSource", "ready_sets"]
