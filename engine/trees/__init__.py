"""The tree type, top-down transitions and bracket scoring."""
