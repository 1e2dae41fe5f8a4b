"""The `vlm` answerer: a search of the frames, and a pretrained model that looks at the best."""
