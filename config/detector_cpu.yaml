# The light detector, from no weights. Two processes of one core each train it in under an hour.
model:
  architecture: light
frames_an_epoch: 16000
schedule:
  optimiser: muon
  epochs: 5
  batch_size: 16
  learning_rate: 5e-3
  least_learning_rate: 5e-5
  decay: linear
  warm_up_steps: 40
  weight_decay: 0.05
