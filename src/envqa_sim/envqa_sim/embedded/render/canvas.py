"""MuJoCo's renderer, fed parts directly.

One model, holding only the meshes and textures, is compiled for the canvas's whole life. Each frame writes its parts
straight into the `mjvScene`, so neither a new room nor a change of state compiles anything.
"""

import ctypes
import math
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from envqa.records.errors import MissingExtraError
from envqa_sim.embedded.render import parts as columns
from envqa_sim.embedded.render import textures
from envqa_sim.embedded.render.camera import Camera
from envqa_sim.embedded.render.meshes import Floats, build_meshes
from envqa_sim.embedded.render.paints import Rgb
from envqa_sim.interface import FIELD_OF_VIEW, SimulatorError

MAX_PARTS = 6000
_NEAR, _FAR = 0.02, 30.0
_FIELDS = ("dataid", "matid", "texid", "segid", "transparent", "specular", "shininess", "emission", "camdist")


class Light(NamedTuple):
    position: Sequence[float]
    colour: Rgb
    falloff: float = 0.0  # the quadratic term of its attenuation
    ambient: Rgb = (0.0, 0.0, 0.0)


class Canvas:
    def __init__(self, size: int) -> None:
        self._size = size
        self._mujoco, self._gl = _open_gl(size)
        mujoco = self._mujoco
        model = _compile(mujoco, size)
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        _filter_cheaply(self._context.texture[: model.ntex].tolist())
        self._viewport = mujoco.MjrRect(0, 0, size, size)
        self._scene = mujoco.MjvScene(model, MAX_PARTS)
        self._scene.flags[:] = 0
        self._scene.flags[mujoco.mjtRndFlag.mjRND_CULL_FACE] = 1
        self._geoms = _geom_table(mujoco, self._scene)
        self._eyes, self._lights = tuple(self._scene.camera), tuple(self._scene.lights)
        for eye in self._eyes:
            eye.frustum_near, eye.frustum_far = _NEAR, _FAR
            eye.frustum_top = _NEAR * math.tan(math.radians(FIELD_OF_VIEW / 2))
            eye.frustum_bottom = -eye.frustum_top
        _release_gl()

    def draw(
        self,
        parts: Floats,
        owners: NDArray[np.int64],
        camera: Camera,
        lights: Sequence[Light],
        depth: NDArray[np.float32] | None = None,
    ) -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
        """The picture, and for each pixel the owner (a number above 0) of the part there, or 0.

        `depth` is filled with the metres to that part along the camera's axis, or +inf.
        """
        parts, owners = parts[:MAX_PARTS], owners[:MAX_PARTS]
        is_effect = parts[:, columns.ROLE] == columns.Role.EFFECT
        effects_last = np.argsort(is_effect, kind="stable")
        self._aim(camera, lights)
        self._write(parts[effects_last], owners[effects_last], camera)
        self._gl.make_current()
        try:
            rgb = self._pixels(len(parts), segment=False)
            colours = self._pixels(len(parts) - int(is_effect.sum()), segment=True, depth=depth)
        finally:
            _release_gl()
        if depth is not None:  # OpenGL's buffer runs from 0 at the near plane to 1 at the far one
            depth[:] = np.where(depth < 1, _NEAR / (1 - depth.astype(float) * (1 - _NEAR / _FAR)), np.inf)
        # MuJoCo spells one more than the `segid` in red and green, and leaves the background at 0.
        labels = np.ndarray(colours.shape[:2], "<u2", colours, strides=colours.strides[:2]).copy()
        return rgb, labels - (labels > 0)

    def close(self) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()

    def _aim(self, camera: Camera, lights: Sequence[Light]) -> None:
        # Unity's left-handed room comes out mirrored, and OpenGL's rows run upwards: upside down undoes both.
        for eye in self._eyes:
            eye.pos, eye.forward, eye.up = camera.position, camera.axes[:, 2], -camera.axes[:, 1]
        self._scene.nlight = len(lights)
        for slot, light in zip(self._lights, lights, strict=False):
            slot.type, slot.cutoff, slot.dir = self._mujoco.mjtLightType.mjLIGHT_SPOT, 180, (0, -1, 0)
            slot.pos, slot.attenuation = light.position, (1, 0, light.falloff)
            slot.diffuse, slot.specular, slot.ambient = light.colour, light.colour, light.ambient

    def _write(self, parts: Floats, owners: NDArray[np.int64], camera: Camera) -> None:
        texture = np.where(parts[:, columns.TEXTURE] > 0, parts[:, columns.TEXTURE], -1)
        sides = np.linalg.norm(parts[:, columns.MATRIX].reshape(-1, 3, 3)[:, :, :2], axis=1)
        period = parts[:, columns.PERIOD, None]
        values = {
            "dataid": 2 * parts[:, columns.MESH],  # odd ones are convex hulls
            "mat": parts[:, columns.MATRIX],
            "pos": parts[:, columns.CENTRE],
            "rgba": parts[:, columns.RGBA],
            "transparent": parts[:, columns.RGBA][:, 3] < 1,
            "camdist": np.linalg.norm(parts[:, columns.CENTRE] - camera.position, axis=1),
            "matid": texture,
            "texid": texture,
            "texrepeat": 2 * np.divide(sides, period, out=np.ones_like(sides), where=period > 0),  # in two units
            "specular": parts[:, columns.SPECULAR],
            "shininess": parts[:, columns.SHININESS],
            "emission": parts[:, columns.EMISSION],
            "segid": owners,
        }
        for name, value in values.items():
            self._geoms[name][: len(parts)] = value

    def _pixels(self, count: int, *, segment: bool, depth: NDArray[np.float32] | None = None) -> NDArray[np.uint8]:
        mujoco, scene = self._mujoco, self._scene
        scene.ngeom = count
        scene.flags[mujoco.mjtRndFlag.mjRND_SEGMENT] = scene.flags[mujoco.mjtRndFlag.mjRND_IDCOLOR] = segment
        pixels = np.empty((self._size, self._size, 3), np.uint8)
        mujoco.mjr_render(self._viewport, scene, self._context)
        mujoco.mjr_readPixels(pixels, depth, self._viewport, self._context)
        return pixels


def _open_gl(size: int) -> tuple[Any, Any]:
    """The `mujoco` module, and a current OpenGL context."""
    os.environ.setdefault("MUJOCO_GL", "egl")
    os.environ.setdefault("LP_NUM_THREADS", "0")  # frames this small cost Mesa more to share out than to draw
    try:
        import mujoco
        from mujoco.egl import GLContext

        context = GLContext(size, size)
        context.make_current()
    except Exception as error:  # PyOpenGL reports a missing library in half a dozen ways
        if isinstance(error, ModuleNotFoundError) and error.name == "mujoco":
            raise MissingExtraError("The embedded simulator", "sim", error) from None
        cause = " ".join(str(error).split())[:200]
        raise SimulatorError(
            f"The embedded simulator cannot draw through EGL ({cause}); "
            "on Debian or Ubuntu, install libegl1, libegl-mesa0 and libgl1-mesa-dri"
        ) from error
    return mujoco, context


def _release_gl() -> None:
    """A context that is left current on one thread cannot be taken up by another, and ROS callbacks move about."""
    from OpenGL import EGL

    EGL.eglReleaseThread()


def _filter_cheaply(texture_names: Sequence[int]) -> None:
    """One mipmap instead of a blend of two, which saves Mesa a sixth of the picture's cost."""
    from OpenGL import GL

    for name in texture_names:
        GL.glBindTexture(GL.GL_TEXTURE_2D, name)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_NEAREST)


def _compile(mujoco: Any, size: int) -> Any:
    spec = mujoco.MjSpec()
    spec.visual.quality.offsamples = spec.visual.quality.shadowsize = 0
    spec.visual.global_.offwidth = spec.visual.global_.offheight = size
    for index, image in enumerate(textures.build_textures()):
        texture = spec.add_texture(name=str(index), type=mujoco.mjtTexture.mjTEXTURE_2D, nchannel=3)
        texture.width = texture.height = textures.SIZE
        texture.data = image.tobytes()
        spec.add_material(name=str(index)).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = str(index)
    meshes = build_meshes()
    for index, mesh in enumerate(meshes):
        spec.add_mesh(
            name=str(index),
            uservert=mesh.vertices.ravel(),
            usernormal=mesh.normals.ravel(),
            userface=mesh.faces.ravel(),
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        )
    model = spec.compile()
    # The compiler turns each mesh onto its axes of inertia; parts expect it as it was made.
    model.mesh_vert[:] = np.concatenate([mesh.vertices for mesh in meshes])
    model.mesh_normal[:] = np.concatenate([mesh.normals for mesh in meshes])
    return model


def _geom_table(mujoco: Any, scene: Any) -> dict[str, NDArray[Any]]:
    """Each field of the scene's geoms as one array. Setting them geom by geom costs more than drawing them.

    The bindings do not tell the layout of the C struct, so each field is found by the byte that setting it changes.
    """
    geoms = scene.geoms
    for geom in geoms:
        mujoco.mjv_initGeom(geom, mujoco.mjtGeom.mjGEOM_MESH, np.ones(3), np.zeros(3), np.zeros(9), np.ones(4, "f"))
        geom.texcoord = geom.texuniform = 0
        geom.category, geom.objtype, geom.objid = mujoco.mjtCatBit.mjCAT_DYNAMIC, mujoco.mjtObj.mjOBJ_GEOM, 0
    first = geoms[0]
    stride = geoms[1].pos.ctypes.data - first.pos.ctypes.data
    table = {name: _column(getattr(first, name).reshape(-1), stride) for name in ("pos", "mat", "rgba", "texrepeat")}
    # One geom's worth of bytes either side of the second geom's `pos` holds all of that geom's fields.
    window = np.lib.stride_tricks.as_strided(first.pos.view(np.uint8), (2 * stride,), (1,))
    for name in _FIELDS:
        kind = np.dtype(np.uint8 if name == "transparent" else np.int32 if name.endswith("id") else np.float32)
        setattr(geoms[1], name, 0)
        before = window.copy()
        setattr(geoms[1], name, 1)
        offset = int(np.flatnonzero(window != before)[0]) // kind.itemsize * kind.itemsize
        address = first.pos.ctypes.data + offset - stride
        field = np.ctypeslib.as_array((ctypes.c_uint8 * kind.itemsize).from_address(address)).view(kind)
        table[name] = _column(field, stride)[:, 0]
    return table


def _column(field: NDArray[Any], stride: int) -> NDArray[Any]:
    return np.lib.stride_tricks.as_strided(field, (MAX_PARTS, len(field)), (stride, field.itemsize))
