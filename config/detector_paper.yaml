# Env-QA's detector: Faster R-CNN from COCO's weights. It needs a GPU. The paper does not give its schedule.
model:
  architecture: faster_rcnn
  weights: COCO_V1
  size: 600
frames_an_epoch: 40000
schedule:
  epochs: 10
  batch_size: 8
  learning_rate: 1e-4
  least_learning_rate: 1e-6
  decay: cosine
  warm_up_steps: 500
  weight_decay: 0.05
  max_gradient_norm: 10
