"""Which fields of a scene each panel depends on. A panel is stale when one of them changes."""

from knnviz.scene.scene import Scene

_QUERY_FIELDS = "query", "ranges", "pad"  # The axes widen to show the query.


def compute_panel_key(scene: Scene) -> dict[str, object]:
    """Return the fields of `scene` that the selected panel depends on.

    Only known exceptions are omitted, so a new field of `Scene` invalidates every panel.
    """
    view, key = scene.view, dict(vars(scene))
    is_on_search = view.panel == "search" and view.tree_search
    if view.panel == "arithmetic" or is_on_search or not scene.kind.has_live_query:
        return key
    # The browser moves the curve's marker to k, but the caption of a comparison names k.
    if view.panel in ("curve", "bias") and len(scene.models) == 1:
        key["models"] = scene.models[0].replace_fields(k=1)
    return {name: value for name, value in key.items() if name not in _QUERY_FIELDS}
