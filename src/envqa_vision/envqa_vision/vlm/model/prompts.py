"""What every vision-language model is told, wherever it runs."""

MAX_ANSWER_TOKENS = 40
YES_OR_NO = "Answer yes or no."
SHORT_ANSWER = "Answer the question with a single word or phrase."
