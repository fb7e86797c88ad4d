"""MP4 files, which FFmpeg encodes through PyAV: H.264 in 8 bits with halved chroma, as all players show."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path

from core.errors import SceneError, missing_extra
from core.scene.arrays import Bytes

VIDEO_SUFFIX = ".mp4"
ENCODER = "libx264"
# The frames that the encoder looks ahead by wait for the last to be rendered, so they are few.
QUALITY = {"crf": "16", "preset": "fast", "rc-lookahead": "6"}
INSTEAD = "Numbered images, such as a.####.png, need no encoder"

# The code points of ITU-T H.273. The pixels are sRGB, which has the primaries of BT.709 and its own curve.
BT709 = 1
SRGB_TRANSFER = 13
LIMITED_RANGE = 1  # In FFmpeg's numbers.


def is_video_file(path: Path) -> bool:
    return path.suffix.lower() == VIDEO_SUFFIX


def require_encoder() -> None:
    if find_spec("av") is None:
        raise SceneError(f"an MP4 needs {missing_extra('video', 'av')}. {INSTEAD}")
    import av

    if ENCODER not in av.codecs_available:
        raise SceneError(f"an MP4 needs the encoder {ENCODER}, which this build of PyAV lacks. {INSTEAD}")


def video_size(resolution: tuple[int, int]) -> tuple[int, int]:
    """Round both sides up to even numbers, since a chroma sample covers 2×2 pixels."""
    width, height = resolution
    return width + width % 2, height + height % 2


def frame_rate(fps: float) -> Fraction:
    """Television's rates, such as 29.97, stand for a whole number over 1.001."""
    television = Fraction(1000 * round(fps), 1001)
    is_television = fps != round(fps) and round(float(television), 2) == round(fps, 2) > 20
    return television if is_television else Fraction(fps).limit_denominator(1001)


def read_comment(path: Path) -> str:
    """Give the comment that `VideoWriter` gave a file. It is empty for any other file, and for none."""
    import av

    with suppress(OSError, av.FFmpegError), path.open("rb") as file, av.open(file, "r", "mp4") as video:
        return video.metadata.get("comment", "")
    return ""


class VideoWriter:
    """Add the frames in their order, and then finish. A failure to write raises `OSError`."""

    def __init__(self, path: Path, resolution: tuple[int, int], fps: float, comment: str) -> None:
        import av

        self._frames = 0
        self._reformatter = av.video.reformatter.VideoReformatter()  # It keeps its tables between frames.
        with _as_os_error():
            # FFmpeg would take a relative name with a colon for an address.
            self._file = av.open(str(path.absolute()), "w", "mp4", {"movflags": "+faststart"})
            self._file.metadata["comment"] = comment
            stream = self._file.add_stream(ENCODER, frame_rate(fps), dict(QUALITY))
            assert isinstance(stream, av.VideoStream)
            self._stream = stream
            encoder = stream.codec_context
            encoder.width, encoder.height = resolution
            encoder.pix_fmt = "yuv420p"
            encoder.colorspace = BT709
            encoder.color_primaries = BT709
            encoder.color_trc = SRGB_TRANSFER
            encoder.color_range = LIMITED_RANGE
            encoder.thread_type = "FRAME"
            self._file.start_encoding()

    def add(self, pixels: Bytes) -> None:
        """Encode sRGB bytes, as height × width × RGB."""
        import av

        with _as_os_error():
            picture = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame = self._reformatter.reformat(
                picture, format="yuv420p", dst_colorspace=BT709, dst_color_range=LIMITED_RANGE
            )
            frame.pts = self._frames
            self._file.mux(self._stream.encode(frame))
        self._frames += 1

    def finish(self) -> None:
        with _as_os_error():
            self._file.mux(self._stream.encode(None))
            self._file.close()

    def abandon(self) -> None:
        with suppress(OSError), _as_os_error():
            self._file.close()


@contextmanager
def _as_os_error() -> Iterator[None]:
    import av

    try:
        yield
    except av.FFmpegError as error:
        raise OSError(error.errno, error.strerror) from error
