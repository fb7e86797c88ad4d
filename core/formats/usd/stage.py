"""A composed stage: its layers, its variants, and the values of its attributes."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Ar, Sdf, Tf, Usd, UsdGeom, UsdUtils

from core.errors import SceneError
from core.formats.import_options import Axis
from core.formats.notes import Notes
from core.formats.reading import read_file, require_file
from core.formats.references import find_asset
from core.formats.usd import animation_limits
from core.scene import EnvironmentMap
from core.scene.arrays import Floats

MAX_REMARKS = 3  # Of the library's warnings. One missing file can cause thousands.
MAX_VARIANT_NESTING = 16


class Stage:
    """One moment of a file, at first the start of its animation."""

    def __init__(self, path: Path, notes: Notes, variant: str | None) -> None:
        require_file(path)
        self.path = path
        self.notes = notes
        self.usd = Usd.Stage.Open(str(path.absolute()))
        for layer in self.usd.GetUsedLayers():  # The library keeps a layer for as long as anything uses it.
            if not layer.anonymous:
                layer.Reload()
        if variant is not None:
            self._select(variant)
        is_timed = self.usd.HasAuthoredTimeCodeRange()
        self.time = Usd.TimeCode(self.usd.GetStartTimeCode()) if is_timed else Usd.TimeCode.EarliestTime()
        self.is_at_rest = True
        self.panoramas: dict[str, EnvironmentMap] = {}  # By their paths. All its moments share them.
        self.up_axis: Axis = "z" if UsdGeom.GetStageUpAxis(self.usd) == "Z" else "y"
        self.meters_per_unit: float = UsdGeom.GetStageMetersPerUnit(self.usd)
        layers = [layer.realPath for layer in self.usd.GetUsedLayers() if layer.realPath]
        self.files = dict.fromkeys(Path(Ar.SplitPackageRelativePathOuter(name)[0]) for name in sorted(layers))

    @property
    def may_be_animated(self) -> bool:
        """Value clips keep their samples in layers of their own, but come with a range of time."""
        layers = self.usd.GetUsedLayers()
        return self.usd.HasAuthoredTimeCodeRange() or any(layer.ListAllTimeSamples() for layer in layers)

    @property
    def duration(self) -> float:
        """The seconds of the range of time that it states, or else 0."""
        span = self.usd.GetEndTimeCode() - self.usd.GetStartTimeCode()
        rate = self.usd.GetTimeCodesPerSecond()
        return float(span / rate) if self.usd.HasAuthoredTimeCodeRange() and span > 0 and rate > 0 else 0.0

    def at(self, code: float) -> "Stage":
        other = copy(self)
        other.time = Usd.TimeCode(code)
        other.is_at_rest = False
        return other

    def codes(self, samples: Iterable[float], in_every_frame: bool = False) -> list[float]:
        """Give the time codes that keys are needed at, within the stage's range. A constant needs none."""
        codes = np.unique(np.fromiter(samples, float))
        if len(codes) < 2:
            return []
        start, end = self.usd.GetStartTimeCode(), self.usd.GetEndTimeCode()
        if self.usd.HasAuthoredTimeCodeRange() and start < end:
            codes = np.unique(codes.clip(start, end))
        step = max(self._codes_per_frame, np.ptp(codes) / animation_limits.FRAMES.most)
        if in_every_frame and 0 < step < np.inf:
            frames = np.arange(np.ceil((codes[0] - start) / step), (codes[-1] - start) / step)
            codes = np.union1d(codes, start + step * frames)
        return list(codes.tolist())

    def frame_count(self, codes: Sequence[float]) -> int:
        """Count the frames from the first of these time codes to the last."""
        frames = (codes[-1] - codes[0]) / self._codes_per_frame if self._codes_per_frame > 0 else 0
        return int(min(frames, sys.maxsize))

    @property
    def _codes_per_frame(self) -> float:
        return float(self.usd.GetTimeCodesPerSecond() / (self.usd.GetFramesPerSecond() or 24))

    def variants(self) -> list[str]:
        return list(dict.fromkeys(name for each in self._variant_sets() for name in each.GetVariantNames()))

    def value(self, prim: Usd.Prim, name: str, default: Any = None) -> Any:
        attribute = prim.GetAttribute(name)
        value = attribute.Get(self.time) if attribute else None
        return default if value is None else value

    def array(self, prim: Usd.Prim, name: str, kind: type) -> np.ndarray:
        return np.array(self.value(prim, name, ()), kind)

    def local_transform(self, xformable: UsdGeom.Xformable) -> Floats:
        """As in glTF, a pose that is stated beside an animation wins over the animation's start."""
        if not (self.is_at_rest and xformable.TransformMightBeTimeVarying()):
            return matrices(xformable.GetLocalTransformation(self.time))
        transform: Floats = np.eye(4)
        for step in xformable.GetOrderedXformOps():
            specs = step.GetAttr().GetPropertyStack(self.time)
            stated = next((s for s in specs if s.HasDefaultValue() or s.HasInfo("timeSamples")), None)
            time = Usd.TimeCode.Default() if stated and stated.HasDefaultValue() else self.time
            transform = transform @ matrices(step.GetOpTransform(time))
        return transform

    def world_transform(self, prim: Usd.Prim) -> Floats:
        return matrices(UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(self.time))

    def locate(self, asset: Sdf.AssetPath) -> str:
        """The path of an image, which may lead into a USDZ package."""
        path = asset.resolvedPath or str(find_asset(self.path, asset.path))
        if not Ar.IsPackageRelativePath(path):
            self.files[Path(path)] = None
        return path

    def _variant_sets(self) -> list[Usd.VariantSet]:
        prims = [prim for prim in self.usd.Traverse() if prim.HasVariantSets()]
        return [prim.GetVariantSet(name) for prim in prims for name in prim.GetVariantSets().GetNames()]

    def _select(self, variant: str) -> None:
        """Choose it in each set that has it. A choice can bring further sets, so this looks again."""
        session = self.usd.GetSessionLayer()
        for _ in range(MAX_VARIANT_NESTING):
            choices = [
                (each.GetPrim().GetPath(), each.GetName())
                for each in self._variant_sets()
                if variant in each.GetVariantNames() and each.GetVariantSelection() != variant
            ]
            if not choices:
                return
            with Sdf.ChangeBlock():
                for path, name in choices:
                    Sdf.CreatePrimInLayer(session, path).variantSelections[name] = variant


def samples_of(attributes: Iterable[Usd.Attribute]) -> list[float]:
    """List the time codes of the samples of those that may change."""
    varying = (each for each in attributes if each and each.ValueMightBeTimeVarying())
    return [code for attribute in varying for code in attribute.GetTimeSamples()]


def read_asset(path: str) -> bytes:
    if not Ar.IsPackageRelativePath(path):
        return read_file(Path(path))
    try:
        asset = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(path))
    except Tf.ErrorException as error:
        raise SceneError(_cause(error)) from error
    if not asset:
        raise SceneError("no such file")
    return bytes(asset.GetBuffer())


def asset_size(path: str) -> int:
    """Give its bytes without reading them, or 0 if it cannot be opened."""
    with suppress(Tf.ErrorException, OSError):
        if not Ar.IsPackageRelativePath(path):
            return Path(path).stat().st_size
        if asset := Ar.GetResolver().OpenAsset(Ar.ResolvedPath(path)):
            return int(asset.GetSize())
    return 0


def matrices(values: Any) -> Floats:
    """USD's matrices multiply row vectors, and ours multiply columns."""
    columns = np.array(values, float).swapaxes(-1, -2)
    columns[..., 3, :] = 0, 0, 0, 1  # Rounding can leave it slightly off.
    return columns


@contextmanager
def reported(notes: Notes) -> Iterator[None]:
    """Turn the library's errors into a `SceneError`, and its warnings, which it would print, into notes."""
    delegate = UsdUtils.CoalescingDiagnosticDelegate()
    try:
        yield
    except Tf.ErrorException as error:
        raise SceneError(f"not valid USD: {_cause(error)}") from error
    except RecursionError as error:
        raise SceneError("its prims are nested too deeply, or an instancer is its own prototype") from error
    except SceneError:
        raise
    except (TypeError, ValueError) as error:  # A layer may give any attribute any type.
        raise SceneError(
            f"not valid USD: a value has a wrong type or encoding: {_in_short(str(error))}"
        ) from error
    finally:
        remarks = [_commentary(each) for each in delegate.TakeUncoalescedDiagnostics()]
        del delegate
    distinct = list(dict.fromkeys(map(_in_short, remarks)))
    for remark in distinct[:MAX_REMARKS]:
        notes.warn(remark)
    if len(distinct) > MAX_REMARKS:
        notes.warn(f"USD has {len(distinct) - MAX_REMARKS:,} more warnings about it")


def _cause(error: Tf.ErrorException) -> str:
    return _in_short(_commentary(error.args[0]))


def _commentary(diagnostic: Any) -> str:
    try:
        return str(diagnostic.commentary)
    except UnicodeDecodeError as error:  # It quotes the file.
        return error.object.decode(errors="replace")


def _in_short(remark: str) -> str:
    if match := re.search(r"Could not (?:open asset|load sublayer) @([^@]*)@", remark):
        cause = "MaterialX is not supported" if match[1].lower().endswith(".mtlx") else "cannot be opened"
        return f"{match[1]}: {cause}, so it is left out"
    return " ".join(remark.split())[:300]
