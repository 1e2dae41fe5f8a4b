import torch

from envqa_vision.detection.changes import GRID, Layer
from envqa_vision.perceived.model.change_reader import ChangeReader, change_inputs


def test_it_reads_alike_in_bfloat16_as_it_is_trained_on_some_cpus():
    torch.manual_seed(0)
    reader = ChangeReader(16, 0.0, 3, 5)
    batch = [change_inputs(torch.rand(n, Layer.COLOUR + 3, GRID, GRID), torch.rand(n), torch.rand(n)) for n in (4, 6)]
    with torch.autocast("cpu", torch.bfloat16):
        rounded = reader(batch)
    torch.testing.assert_close(rounded, reader(batch), atol=0.05, rtol=0)
