# The paper's encoder under the cpu preset's bridge. Only the bridge is trained: T5 is the included checkpoint's.
# docs/t5.md describes each setting.
model:
  encoder: {library: open_clip, architecture: RN50-quickgelu, weights: openai, stages: 2}
  selection: {moving_stride: 3}
  bridge_channels: [256, 256, 8]
  grounding: {width: 128, dropout: 0.2}
  language_model: google-t5/t5-small
  lora_rank: 16
  dropout: 0.0

language_from: included

grounding:
  epochs: 10
  batch_size: 2
  learning_rate: 3.0e-3
  least_learning_rate: 2.0e-5
  decay: cosine
  warm_up_steps: 50
  weight_decay: 0.05
  max_gradient_norm: 2.0

save_seconds: 60
