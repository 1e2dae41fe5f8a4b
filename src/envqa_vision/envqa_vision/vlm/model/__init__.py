"""The pretrained models that embed and read frames."""
