"""The colour composer: modifiers as functions on colours."""
