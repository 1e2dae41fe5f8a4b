"""The answers that come from looking, and so have no result of the engine's behind them."""

from envqa.records.answers import ROLES, Answer, Evidence, Status


def answered(short: str, sentence: str, confidence: float, cited: tuple[Evidence, ...]) -> Answer:
    return Answer(
        status=Status.ANSWERED,
        answer=short,
        sentence=sentence,
        roles=tuple(short if role == "yes/no" and short in ("yes", "no") else "" for role in ROLES),
        confidence=confidence,
        evidence=cited,
        columns=(("answer", "text"),),
        rows=((short,),),
    )


def unknown(sentence: str, cited: tuple[Evidence, ...] = ()) -> Answer:
    return Answer(status=Status.UNKNOWN, sentence=sentence, evidence=cited)
