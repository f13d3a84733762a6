"""Users' files of texts, in any usual format, as streams of rows."""

from .rows import Row, TableOptions
from .table import Table

__all__ = ["Row", "Table", "TableOptions"]
