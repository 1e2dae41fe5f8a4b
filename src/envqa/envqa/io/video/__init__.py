"""Images, video streams and video files as the key frames that a memory stores."""
