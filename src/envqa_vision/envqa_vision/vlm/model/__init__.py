"""The vision-language models that read frames."""
