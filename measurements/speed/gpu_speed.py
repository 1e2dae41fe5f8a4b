"""Each model's time on a GPU, beside the same machine's CPU."""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median

import torch

from envqa.io.bags.bag_records import read_records
from envqa.io.bags.layout import find_bags
from envqa.records import Frame
from envqa_vision.loading import Models
from envqa_vision.models.device import choose_device, describe, fast_precision, mixed_precision
from envqa_vision.t5.model.inference import GreedyDecoder
from envqa_vision.t5.model.reader import load_network
from envqa_vision.vlm.indexing import picture_of
from measurements.speed.__main__ import hardware
from measurements.speed.figures import HEADING, Figure

Film = Sequence[Frame]
Times = Iterator[tuple[str, float]]

_TOKENS = 16  # fewer than a narration has, so that the work does not depend on what T5 says
_PICTURES = 8


def detector(models: Models, films: Sequence[Film]) -> Times:
    yield "The detector: an episode's objects and changes", _ms(models.perceiver().surveyor.survey, films)


def perceived(models: Models, films: Sequence[Film]) -> Times:
    yield "`perceived`: an episode's story", _ms(models.perceiver().story, films)


def tsea(models: Models, films: Sequence[Film]) -> Times:
    reply = partial(models.tsea().reply, question="what color is the fridge?")
    yield "`tsea`: an answer about a new episode", _ms(reply, films)


@torch.no_grad()
def t5(models: Models, films: Sequence[Film]) -> Times:
    yield "`t5`: an episode through the encoder and the bridge", _ms(models.t5().watch, films)
    device = choose_device(models.device)
    cache, network, _ = load_network(models.path_of("t5"), device, fast_precision(device))
    tokens = [network.tokens([cache.maps(film)[1]])[0].without_objects() for film in films]
    decoder = GreedyDecoder(network.t5, _TOKENS, fast_precision(device))
    for count in (1, 64):
        batches = [network.inputs(["what did you do?"] * count, [seen] * count) for seen in tokens]
        with mixed_precision(device):
            taken = _ms(lambda batch: decoder.write(*batch, hint=[]), batches)
        yield f"`t5`: {_TOKENS} tokens without a guess, in a batch of {count}", taken


def vlm(models: Models, films: Sequence[Film]) -> Times:
    embedder, reader = models.embedder(), models.vlm()
    pictures = [[picture_of(frame) for frame in film[-_PICTURES:]] for film in films]

    def index(some: Sequence[object]) -> None:
        for first in range(0, len(some), embedder.batch_size):
            embedder.of_pictures(some[first : first + embedder.batch_size])

    yield f"`vlm`: indexing {_PICTURES} frames", _ms(index, pictures)
    yield "`vlm`: one look", _ms(lambda some: reader.log_odds_of_yes(some[-1], "Is there a mug?"), pictures)


def _ms(work: Callable[..., object], inputs: Sequence[object]) -> float:
    """The first input warms up. None comes twice, since the models keep their work and a GPU its plans for a shape."""
    times = []
    for given in inputs:
        started = time.perf_counter()
        work(given)  # each ends by copying a result to the CPU, which waits for the GPU
        times.append(time.perf_counter() - started)
    return 1000 * median(times[1:])


MODELS = {measure.__name__: measure for measure in (detector, perceived, tsea, t5, vlm)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m measurements.speed.gpu_speed", description=__doc__)
    parser.add_argument("bags", type=Path, help="a folder of two or more episodes")
    parser.add_argument("model", choices=MODELS, help="one a process, or it would gain from another's warming up")
    parser.add_argument("--device", default="cuda")
    arguments = parser.parse_args()
    films = [[r for r in read_records(bag) if isinstance(r, Frame)] for bag in sorted(find_bags([arguments.bags]))]
    if len(films) < 2:
        parser.error("it takes two episodes, since the first only warms up")
    devices = [choose_device(name) for name in (arguments.device, "cpu")]
    print(f"{hardware()}, torch {torch.__version__}, {torch.get_num_threads()} threads")
    print(" against ".join(f"{describe(device)} in {fast_precision(device)}" for device in devices))
    print(f"{len(films) - 1} episodes, of {median(map(len, films[1:])):g} frames at the median", HEADING, sep="\n\n")
    on_gpu, on_cpu = (dict(MODELS[arguments.model](Models(device=str(device)), films)) for device in devices)
    for work, taken in on_gpu.items():
        print(Figure(work, taken, "ms", on_cpu[work]).row())


if __name__ == "__main__":
    main()
