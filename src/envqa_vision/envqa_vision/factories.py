"""What this package's `envqa.camera_answerers` entry points name."""

from envqa.answering.loading import ModelSettings
from envqa.answering.log import LogAnswerer
from envqa_vision.loading import Models
from envqa_vision.perceived.answerer import PerceivedAnswerer
from envqa_vision.t5.answerer import T5Answerer
from envqa_vision.tsea.answerer import TseaAnswerer
from envqa_vision.vlm.answerer import VlmAnswerer
from envqa_vision.vlm.grasps.answerer import GraspAnswerer


def t5(settings: ModelSettings, *_: object) -> T5Answerer:
    models = Models.of(settings)
    return T5Answerer(lambda: models.training("t5"), models.t5)


def tsea(settings: ModelSettings, *_: object) -> TseaAnswerer:
    models = Models.of(settings)
    return TseaAnswerer(lambda: models.training("tsea"), models.tsea)


def perceived(settings: ModelSettings, log: LogAnswerer, _: bool) -> PerceivedAnswerer:
    return PerceivedAnswerer(Models.of(settings).stories(), log)


def vlm(settings: ModelSettings, log: LogAnswerer, beside_an_indexer: bool) -> GraspAnswerer:
    models = Models.of(settings)
    sights = VlmAnswerer(lambda: models.object_finder(beside_an_indexer=beside_an_indexer), log)
    return GraspAnswerer(models.namer, log, sights)
