"""The paper's detector: torchvision's Faster R-CNN, with a 300-wide layer before its predictions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torchvision.models.detection import FasterRCNN_ResNet50_FPN_Weights, fasterrcnn_resnet50_fpn
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor
from torchvision.ops import FrozenBatchNorm2d

from envqa.records import InputError
from envqa_vision.detection.base import Detections, Detector, Truth
from envqa_vision.detection.config import FEATURE_WIDTH, MOST_OBJECTS, UNTRAINED, DetectorConfig


class Features(NamedTuple):
    images: Any  # torchvision's ImageList
    maps: dict[str, Tensor]


class FasterRcnn(Detector):
    def __init__(self, config: DetectorConfig, names: Sequence[str], *, pretrained: bool) -> None:
        """Without `pretrained` nothing is downloaded, since a checkpoint holds every weight."""
        super().__init__(config, names)
        size = config.size
        self.network = fasterrcnn_resnet50_fpn(
            weights_backbone=None, min_size=size, max_size=size, box_detections_per_img=MOST_OBJECTS
        )
        if config.weights != UNTRAINED:
            _freeze_statistics(self.network.backbone)
            if pretrained:
                self.network.load_state_dict(_download(config.weights))
        heads = self.network.roi_heads
        heads.box_head = nn.Sequential(
            heads.box_head, nn.Linear(heads.box_head.fc7.out_features, FEATURE_WIDTH), nn.ReLU()
        )
        heads.box_predictor = FastRCNNPredictor(FEATURE_WIDTH, len(names) + 1)  # its label 0 is the background
        # torchvision works out boxes in the precision of the maps and these offsets, and bfloat16 is out by pixels.
        self.network.rpn.head.register_forward_hook(lambda _, __, out: (out[0], [level.float() for level in out[1]]))
        heads.box_predictor.register_forward_hook(lambda _, __, out: (out[0].float(), out[1].float()))

    def view(self, images: Tensor) -> Features:
        batch, _ = self.network.transform(list(images / 255))
        return Features(batch, {name: level.float() for name, level in self.network.backbone(batch.tensors).items()})

    def describe(self, view: Features, boxes: Sequence[Tensor]) -> Tensor:
        heads = self.network.roi_heads
        pooled = heads.box_roi_pool(view.maps, [box * self.config.size for box in boxes], view.images.image_sizes)
        return heads.box_head(pooled).float()  # type: ignore[no-any-return]

    def detect(self, view: Features) -> list[Detections]:
        proposals, _ = self.network.rpn(view.images, view.maps)
        found, _ = self.network.roi_heads(view.maps, proposals, view.images.image_sizes)
        boxes = [frame["boxes"] / self.config.size for frame in found]
        features = self.describe(view, boxes).split([len(box) for box in boxes])
        return [
            Detections(box, frame["scores"], frame["labels"] - 1, feature)
            for box, frame, feature in zip(boxes, found, features, strict=True)
        ]

    def loss(self, images: Tensor, truths: Sequence[Truth]) -> Tensor:
        view, types = self.view(images), self.aspects.slots["type"]
        targets = [{"boxes": t.boxes * self.config.size, "labels": t.targets[:, types].argmax(1) + 1} for t in truths]
        proposals, proposing = self.network.rpn(view.images, view.maps, targets)
        _, naming = self.network.roi_heads(view.maps, proposals, view.images.image_sizes, targets)
        features = self.describe(view, [truth.boxes for truth in truths])
        describing = self.aspect_loss(features, torch.cat([truth.targets for truth in truths]))
        return sum((proposing | naming).values(), describing)


def _freeze_statistics(module: nn.Module) -> None:
    """As torchvision builds the network when it is given weights."""
    for name, child in module.named_children():
        if isinstance(child, nn.BatchNorm2d):
            setattr(module, name, FrozenBatchNorm2d(child.num_features, eps=0.0))
        else:
            _freeze_statistics(child)


def _download(name: str) -> Any:
    if name not in FasterRCNN_ResNet50_FPN_Weights.__members__:
        raise InputError(f"torchvision has no Faster R-CNN weights called {name!r}; it has COCO_V1")
    weights = FasterRCNN_ResNet50_FPN_Weights[name]
    try:
        return weights.get_state_dict(check_hash=True, weights_only=True)
    except (OSError, RuntimeError) as error:
        folder = f"{torch.hub.get_dir()}/checkpoints"
        raise InputError(f"cannot load Faster R-CNN's weights ({error}); put {weights.url} in {folder}") from None
