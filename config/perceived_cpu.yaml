# The perceived answerer, over any detector. One core trains it in under an hour, most of it spent on features.
model:
  width: 96
  dropout: 0.1
  image_text_model: google/siglip-base-patch16-224
  also_knows: [unity]
named_episodes: 300
shaken_tests: 60
schedule:
  optimiser: muon
  epochs: 10
  batch_size: 12
  learning_rate: 3e-3
  least_learning_rate: 3e-5
  decay: linear
  warm_up_steps: 30
  weight_decay: 0.1
  max_gradient_norm: 2
changes:
  optimiser: muon
  epochs: 28
  batch_size: 8
  learning_rate: 4e-3
  least_learning_rate: 4e-5
  decay: linear
  warm_up_steps: 20
  weight_decay: 0.05
  max_gradient_norm: 2
naming:
  epochs: 20
  batch_size: 16
  learning_rate: 1e-2
  least_learning_rate: 2e-4
  decay: linear
plans:
  optimiser: muon
  epochs: 5
  batch_size: 64
  learning_rate: 5e-3
  least_learning_rate: 5e-5
  decay: linear
  warm_up_steps: 10
  weight_decay: 0.05
  max_gradient_norm: 5
