"""The renderer under a user's hand: edits, previews and pacing. Nothing here needs a window."""
