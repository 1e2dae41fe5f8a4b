# The step reader behind the perceived answerer. It trains in minutes, over any detector.
model:
  width: 96
  dropout: 0.1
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
