"""Topics: the few subjects that thousands of differently worded mentions come down to."""

from .phrases import Topic
from .sets import Topics, TopicsSource, ready_sets

__all__ = ["Topic", "Topics", "TopicsSource", "ready_sets"]
