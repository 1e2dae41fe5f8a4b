# TSEA as published. The supplement gives neither its width nor its schedule.
model:
  width: 300
  objects: 30
word_vectors: glove.6B.300d.txt  # in the folder where you run it, or give its path in a copy of this file
schedule:
  epochs: 30
  batch_size: 16
  learning_rate: 3e-4
  least_learning_rate: 1e-5
  max_gradient_norm: 2
