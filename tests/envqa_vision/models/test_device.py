"""The GPUs are made up, with torch's own words for each fault."""

import warnings

import pytest
import torch

from envqa.records import InputError
from envqa_vision.doctor import libraries
from envqa_vision.models import device

OLD_DRIVER = "CUDA initialization: The NVIDIA driver on your system is too old (found version 12060). Please update"
OLD_GPU = "Found GPU0 GTX 1080 which is of compute capability (CC) 6.1.\nThe following list shows the CCs"
NO_KERNEL = "CUDA error: no kernel image is available for execution on the device\nFor debugging consider passing"


@pytest.fixture
def gpu(monkeypatch):
    def make(*, available=True, warning="", error=""):
        def is_available():
            if warning:
                warnings.warn(warning, stacklevel=1)
            return available

        def compute(_, on_the_cpu=device._compute_on):
            if error:
                raise RuntimeError(error)
            on_the_cpu(torch.device("cpu"))

        monkeypatch.setattr(torch.cuda, "is_available", is_available)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: int(available))
        monkeypatch.setattr(device, "_compute_on", compute)

    device.has_usable_gpu.cache_clear()
    yield make
    device.has_usable_gpu.cache_clear()


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"available": False, "warning": OLD_DRIVER}, "too old (found version 12060)); install a build"),
        ({"warning": OLD_GPU, "error": NO_KERNEL}, "GTX 1080 which is of compute capability (CC) 6.1); install"),
        ({"error": NO_KERNEL}, "no kernel image is available for execution on the device); install"),
        ({"error": "CUDA error: out of memory"}, "out of memory); free some"),
    ],
)
def test_a_gpu_that_torch_cannot_use_gives_the_cpu_and_one_line(gpu, caplog, recwarn, fault, words):
    gpu(**fault)
    assert {device.choose_device().type for _ in range(2)} == {"cpu"}
    (line,) = caplog.messages
    assert line.startswith("Running on the CPU") and words in line and "\n" not in line and not recwarn
    for insist in (lambda: device.choose_device("cuda"), lambda: libraries._gpu("auto")):
        with pytest.raises(InputError) as refusal:
            insist()
        assert words in str(refusal.value)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("state", "chosen"), [({"available": False}, "cpu"), ({"warning": OLD_GPU}, "cuda")])
def test_no_gpu_or_one_that_works_gives_no_line(gpu, caplog, state, chosen):
    gpu(**state)
    assert device.choose_device().type == chosen and not caplog.messages
