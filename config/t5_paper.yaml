# DeChant, Akinola and Bauer's model, trained as they trained it. It needs a GPU. docs/training.md describes each setting.
model:
  encoder: {library: open_clip, architecture: RN50-quickgelu, weights: openai}
  bridge_channels: [1024, 128, 32]
  language_model: google-t5/t5-base

answering:
  epochs: 40
  batch_size: 8
  batches_per_step: 2
  learning_rate: 3.0e-4
  least_learning_rate: 2.0e-5
  decay: plateau
  plateau_factor: 0.75
  plateau_epochs: 21  # torch's patience of 20

judged_by: narration
seen_within_reach: true
types_apart: true
