"""The page layout, the invalidation of its parts, and the frame builder."""
