"""Topics whose messages are the packets of a video, each of which needs those before it."""

import re
from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple

from envqa.io.video import h264, jpeg
from envqa.io.video.ffmpeg import DECODER_OPTIONS, DecodedFrame, require_av
from envqa.records import InputError
from envqa.records.stamps import SECOND

NO_KEY_FRAME = "a video packet cannot be decoded without the key frame and the packets before it"
_UNDECODABLE = f"a video packet is damaged, lacks its key frame, or is {jpeg.OVER_LIMIT}"
# A format names the codec, or the encoder, as in libx264, hevc_nvenc and "h264;nv12;bgr8;bgr8".
_DECODERS = {"264|avc": "h264", "265|hevc": "hevc", "vp9": "vp9", "vp8|vpx": "vp8", "av1": "libdav1d"}
_START_CODES = (b"\0\0\1", b"\0\0\0\1")
_MOST_HELD_BACK = 16  # frames, that a decoder may keep for reordering
_MOST_PREAMBLES = 8  # messages of parameters and the like, before a picture
_REORDERING = 2 * SECOND


class Header(NamedTuple):
    stamp: Any
    frame_id: str


class Packet(NamedTuple):
    """With the fields of a CompressedImage."""

    header: Any
    format: str
    data: Any


def as_packet(message: Any) -> Packet:
    """From Foxglove's CompressedVideo, an FFMPEGPacket, or h264_msgs' Packet, which names no format."""
    try:
        header = message.header if hasattr(message, "header") else Header(message.timestamp, message.frame_id)
        return Packet(header, getattr(message, "format", None) or getattr(message, "encoding", ""), message.data)
    except AttributeError:
        raise InputError("a message does not have the fields of a video packet") from None


def decoder_for(message: Any) -> str | None:
    """FFmpeg's name for it. None for a message that holds a whole image, or neither."""
    if not hasattr(message, "format") or jpeg.has_known_codec(message.data):
        return None
    named = (decoder for words, decoder in _DECODERS.items() if re.search(f"(?:{words})(?!if)", message.format, re.I))
    return next(named, "h264" if bytes(message.data[:4]).startswith(_START_CODES) else None)


class VideoStream:
    def __init__(self, decoder: str) -> None:
        require_av()
        import av

        self.decoder = decoder
        self._context = av.CodecContext.create(decoder, "r")
        self._context.options = dict(DECODER_OPTIONS)
        self._context.thread_count = 1  # more would each hold a frame back
        self._numbers = h264.FrameNumbers()
        self._preamble = deque[bytes](maxlen=_MOST_PREAMBLES)
        self._patience = 0  # how many more packets may give no frame, before that means that they cannot
        self._last = 0

    def decode(self, data: bytes, stamp: int) -> list[DecodedFrame]:
        """The frames that are now due, each with its own packet's stamp. Raises InputError, and can then go on."""
        import av

        if not data:  # FFmpeg would take it for the end
            raise InputError("a video packet is empty")
        due = []
        if self.decoder != "h264":
            self._patience += _MOST_HELD_BACK * (not self._context.is_open)
        elif data.startswith(_START_CODES) and not h264.has_picture(data):
            self._preamble.append(data)
            if len(self._preamble) == _MOST_PREAMBLES:
                raise InputError("a video's packets hold no H.264 picture, and its format names no other codec")
            return []
        else:
            data = b"".join((*self._preamble, data))
            self._preamble.clear()
            due = [] if self._numbers.follow(data) else self.finish()
            self._patience = _MOST_HELD_BACK if h264.has_key_frame(data) else self._patience
        packet = av.Packet(data)
        packet.pts = stamp
        try:
            frames = self._context.decode(packet)  # type: ignore[attr-defined]
        except av.FFmpegError:
            raise InputError(_UNDECODABLE) from None
        sound = [frame for frame in frames if not frame.is_corrupt]
        if len(sound) < len(frames):  # the next ones are built on it
            self.finish()
        self._patience = _MOST_HELD_BACK if sound else max(self._patience - 1, 0)
        if not (due or self._patience):
            raise InputError(NO_KEY_FRAME)
        return due + self._in_order(sound)

    def finish(self) -> list[DecodedFrame]:
        """The frames that were held back. The decoder then waits for a key frame."""
        import av

        frames, self._patience = [], 0
        with suppress(av.FFmpegError):
            frames = self._context.decode(None)  # type: ignore[attr-defined]
        self._context.flush_buffers()
        return self._in_order([frame for frame in frames if not frame.is_corrupt])

    def _in_order(self, frames: list[Any]) -> list[DecodedFrame]:
        """Packets that are stamped as they are sent give reordered frames each other's times."""
        found = []
        for frame in frames:
            if frame.pts is not None and not 0 < self._last - frame.pts < _REORDERING:
                self._last = frame.pts
                found.append(DecodedFrame(frame.pts, frame))
        return found
