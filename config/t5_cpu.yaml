# The same model, made to learn on two CPU cores. docs/training.md describes each setting.
model:
  encoder: {library: timm, architecture: resnet18, weights: a1_in1k, stages: 2}
  selection: {moving_stride: 3}
  bridge_channels: [256, 256, 8]
  grounding: {width: 128, dropout: 0.2}
  language_model: google-t5/t5-small
  lora_rank: 16
  dropout: 0.0

grounding:
  epochs: 10
  batch_size: 4
  learning_rate: 3.0e-3
  least_learning_rate: 2.0e-5
  decay: cosine
  warm_up_steps: 50
  weight_decay: 0.05
  max_gradient_norm: 2.0

answering:
  epochs: 1
  batch_size: 26
  learning_rate: 1.5e-3
  least_learning_rate: 2.0e-5
  decay: cosine
  warm_up_steps: 50
  max_gradient_norm: 1.0

episodes_together: true
object_dropout: 0.8
order_questions: 3
length_balance: 0.5
save_seconds: 60
