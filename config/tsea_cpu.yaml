# A narrow TSEA for a few hundred videos. Guidance and the GRU across events make up for having so few.
model:
  width: 128
  objects: 10
  least_score: 0.25
  dropout: 0.15
  event_context: true
word_vectors: sentence-transformers/all-MiniLM-L6-v2
questions_a_video: 24
guidance: 1.0
schedule:
  optimiser: muon
  epochs: 14
  batch_size: 6
  learning_rate: 3e-3
  least_learning_rate: 3e-5
  decay: linear
  warm_up_steps: 30
  weight_decay: 0.1
  max_gradient_norm: 2
