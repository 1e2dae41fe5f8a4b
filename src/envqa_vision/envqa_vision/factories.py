"""What this package's `envqa.camera_answerers` entry points name."""

from envqa.answering.loading import CameraFactory, ModelSettings
from envqa.answering.log import LogAnswerer
from envqa_vision.loading import Models
from envqa_vision.perceived.answerer import PerceivedAnswerer
from envqa_vision.perceived.cross_check import doubted, is_bare_doubt
from envqa_vision.t5.answerer import T5Answerer, has_known_shape
from envqa_vision.tsea.answerer import TseaAnswerer
from envqa_vision.vlm.answerer import VlmAnswerer
from envqa_vision.vlm.sight_questions import may_be_about_sight


def _t5(settings: ModelSettings, *_: object) -> T5Answerer:
    models = Models.of(settings)
    return T5Answerer(lambda: models.t5_training, models.t5)


def _tsea(settings: ModelSettings, *_: object) -> TseaAnswerer:
    models = Models.of(settings)
    return TseaAnswerer(lambda: models.tsea_training, models.tsea)


def _perceived(settings: ModelSettings, log: LogAnswerer, _: bool) -> PerceivedAnswerer:
    return PerceivedAnswerer(Models.of(settings).stories(), log)


def _vlm(settings: ModelSettings, log: LogAnswerer, beside_an_indexer: bool) -> VlmAnswerer:
    return VlmAnswerer(lambda: Models.of(settings).object_finder(beside_an_indexer=beside_an_indexer), log)


T5 = CameraFactory(_t5, has_known_shape)
TSEA = CameraFactory(_tsea)
PERCEIVED = CameraFactory(_perceived, replaces_log=is_bare_doubt, overrules_log=lambda text: bool(doubted(text)))
VLM = CameraFactory(_vlm, may_be_about_sight)
