"""Passes a figure to `st.plotly_chart` without Plotly's validation and deep copies."""

from typing import Any

from plotly.basedatatypes import BaseFigure


class UnvalidatedFigure(BaseFigure):  # type: ignore[misc]
    """Wraps `spec`. Streamlit validates a dict, but only calls `to_dict` on a `BaseFigure`."""

    def __init__(self, spec: dict[str, Any]) -> None:
        self._spec = spec

    def to_dict(self) -> dict[str, Any]:
        return self._spec
