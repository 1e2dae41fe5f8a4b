"""Whether Vulkan has a GPU, without which AI2-THOR's CloudRendering build crashes as it starts."""

import ctypes
import struct

from envqa.records import InputError

_CURE = "Only AI2-THOR's CloudRendering needs it: install libvulkan1, vulkan-tools and the GPU's own driver"
_INSTANCE_CREATE_INFO = struct.pack("i60x", 1)  # VkInstanceCreateInfo, empty but for its type
_PROPERTIES = struct.Struct("16xi256s")  # the start of VkPhysicalDeviceProperties: deviceType and deviceName
_CPU = 4
_MOST_DEVICES = 64


def vulkan() -> str:
    devices = _devices()
    if gpus := [name for kind, name in devices if kind != _CPU]:
        return ", ".join(gpus)
    raise InputError(f"it finds no GPU{f', only {devices[0][1]}' if devices else ''}. {_CURE}")


def _devices() -> list[tuple[int, str]]:
    try:
        library = ctypes.CDLL("libvulkan.so.1")
    except OSError:
        raise InputError(f"not installed. {_CURE}") from None
    instance, count = ctypes.c_void_p(), ctypes.c_uint32(_MOST_DEVICES)
    handles = (ctypes.c_void_p * _MOST_DEVICES)()
    if library.vkCreateInstance(_INSTANCE_CREATE_INFO, None, ctypes.byref(instance)) < 0:
        return []
    if library.vkEnumeratePhysicalDevices(instance, ctypes.byref(count), handles) < 0:
        return []
    devices = []
    for handle in handles[: count.value]:
        properties = ctypes.create_string_buffer(4096)
        library.vkGetPhysicalDeviceProperties(ctypes.c_void_p(handle), properties)
        kind, name = _PROPERTIES.unpack_from(properties)
        devices.append((kind, name.partition(b"\0")[0].decode(errors="replace")))
    return devices
