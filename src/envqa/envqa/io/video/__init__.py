"""Images as the key frames that a memory stores."""
