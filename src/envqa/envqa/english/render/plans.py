"""The answer to a free question: the engine's result with the steps around it, or why no record has one."""

from collections.abc import Sequence

from envqa.english.lexicon.words import gerund, past
from envqa.english.reader.plans.base import Plan
from envqa.english.reader.shapes import UNRECORDED, Shape, Sketch
from envqa.english.reader.work import Entry, Work
from envqa.english.render.gaps import gap_sentences
from envqa.english.render.phrasing import capital, counted, deed, joined, length_of_time, moment, quoted, the, verb_of
from envqa.english.render.sentences import sentence
from envqa.english.render.wording import Wording, sentences
from envqa.query.base import Field
from envqa.query.measures import Count, Duration, Every, Exists, Records, Values
from envqa.query.queries import Select
from envqa.query.results import Result, end_of, start_of
from envqa.query.senses import Effect, Senses
from envqa.query.sources import UNFINISHED, Tasks
from envqa.records.stamps import SECOND

_MOST_TOLD, _MOST_NEAR = 12, 3
_HOLDINGS = {
    "steps": "what I did",
    "sightings": "what I saw",
    "poses": "where I was",
    "log_lines": "what I logged",
    "frames": "what my camera showed",
}
NOT_ON_THE_LATEST_DAY = (
    "My latest day does not show it, and my whole record is too long to search by meaning. "
    "Name a day, or use the recorded name."
)
READ_OUT = "This is what I recorded about that:"
OF_THE_LATEST_WORK = "I have no record of that going on now, so that is about my latest work."
_NEVER_RECORDED = {
    Shape.CAN: "I know only what I have done, and not what I could do.",
    Shape.FUTURE: "I keep a record of the past, and have none of plans or of what is to come.",
    Shape.IF: "I keep a record of what happened, and cannot say what I would do.",
    Shape.MIND: "My record has what I did, but not how I knew or decided it.",
    Shape.FEELING: "I keep no record of feelings or thoughts.",
    Shape.ADVICE: "My record has what I did, and I cannot judge that from it.",
    Shape.DESIGN: "My record has what I did, but not how I am built.",
    Shape.OTHER: "I can only tell what I did and saw.",
    Shape.WHY: "No reason for that was recorded.",
    Shape.WHY_NOT: "No reason for that was recorded.",
    Shape.HOW: "How I did that was not recorded.",
}


def unknown(words: Wording, sketch: Sketch, plan: Plan) -> str:
    reason = _NEVER_RECORDED.get(sketch.shape, "I found nothing in my record that tells that.")
    reason = f'My record neither shows nor denies "{plan.lacking}".' if plan.lacking else reason
    reason = "I am not sure what you are asking." if plan.is_a_guess else reason
    if sketch.shape is Shape.WHY_NOT and not plan.told:
        reason = "I found no such attempt in my record, and no reason."
    near = _nearest(plan.told)
    if near and not plan.lacking and sketch.shape not in UNRECORDED - {Shape.PARTICULAR}:
        has_none = sketch.shape in _NEVER_RECORDED and not any(entry.step.reason for entry in near)
        reason = reason if has_none and sketch.shape is not Shape.WHY_NOT else "I cannot tell that from my record."
    tasks = list(dict.fromkeys(entry.task for entry in near if entry.task)) * (sketch.shape is Shape.WHY)
    return sentences(reason, near and f"What I know: {_facts(words, near)}", tasks and _part_of(tasks))


def _nearest(entries: Sequence[Entry]) -> list[Entry]:
    """Where there are many, picking a thing up tells less than what was done with it."""
    telling = [entry for entry in entries if entry.meaning.effect is not Effect.TAKE or entry.has_failed]
    return list(telling or entries if len(entries) > _MOST_NEAR else entries)[-_MOST_NEAR:]


def _part_of(tasks: Sequence[str]) -> str:
    return f"That was part of the task{'s' * (len(tasks) > 1)} {quoted(tasks)}."


def answered(words: Wording, sketch: Sketch, plan: Plan, work: Work, result: Result) -> str:
    query = plan.query
    if plan.is_read_out:
        tasks = list(dict.fromkeys(entry.task for entry in plan.told if entry.task))
        return sentences(READ_OUT, _facts(words, plan.told), tasks and _part_of(tasks))
    listed = (
        set(result.values) if getattr(query, "measure", None) == Values(Field.OBJECT) and not result.cause else None
    )
    meant = {phrase: names for phrase, names in plan.taken.items() if set(names) != listed or len(names) == 1}
    taken = (f'I took "{phrase}" to mean {joined(list(map(the, names)), 6)}.' for phrase, names in meant.items())
    own = isinstance(query, Select) and not result.cause and _lead(words, sketch, plan, work, result)
    told = _nearest(plan.told) if result.is_denial and not plan.is_whole_work else list(plan.told)
    if plan.is_a_narrative:
        own, told = _narrative(words, told), [entry for entry in told if entry.has_failed]
    if own is False or own is None:
        return sentences(sentence(words, result), _facts(words, told), *taken)
    mended = [entry for entry in told if entry.has_failed and work.is_mended(entry)]
    is_retold = mended and told[-1] in mended and len(mended) == sum(entry.has_failed for entry in told)
    return sentences(
        own,
        _facts(words, told),
        is_retold and f"{'That' if len(mended) == 1 else 'Each'} worked on a later attempt.",
        *taken,
        *gap_sentences(result.gaps, words.now),
    )


def _narrative(words: Wording, entries: Sequence[Entry]) -> str:
    done = [entry for entry in entries if entry.is_done]
    telling = (
        [entry for entry in done if entry.meaning.effect is not Effect.TAKE] if len(done) > _MOST_TOLD // 2 else done
    )
    deeds = list(dict.fromkeys(past(deed(entry.step, words.senses)) for entry in telling or done))
    return f"I {joined(deeds, 2 * _MOST_TOLD)}." if deeds else ""


def in_turn(answers: Sequence[str]) -> str:
    if len(set(answers)) == 1:
        return answers[0]
    return " ".join(
        f"{lead}{answer}"
        for lead, answer in zip(("", "As for your second question: ", "And the third: "), answers, strict=False)
    )


def about_itself(
    tasks: Sequence[str], senses: Senses, sources: Sequence[str], has_signals: bool, examples: Sequence[str]
) -> str:
    kinds = [_HOLDINGS[source] for source in sources if source in _HOLDINGS] + ["my measurements"] * has_signals
    if not kinds:
        return "I answer questions about what I did and saw, but I have recorded nothing yet."
    doings = joined(sorted({gerund(verb_of(sense)) for sense in senses.values()})[:8])
    return sentences(
        f"I can tell you about {joined(kinds)}.",
        tasks and f"The tasks in my record are {joined([quoted([task[:80]]) for task in tasks], 6)}.",
        doings and f"My steps include {doings}. I know only what I have done, and not all that I could do.",
        examples and f"Try {quoted(examples)}",
    )


def _lead(words: Wording, sketch: Sketch, plan: Plan, work: Work, result: Result) -> str | None:
    """None where the result's usual sentence will do."""
    query = plan.query
    assert isinstance(query, Select)
    measure, is_of_tasks = query.measure, isinstance(query.source, Tasks)
    if getattr(query.source, "outcomes", None) == UNFINISHED:
        if any(entry.has_failed and work.is_mended(entry) for entry in plan.told) and sketch.shape is Shape.WHICH_NOT:
            return "None of that was left undone."
        what = "nothing that I did" if sketch.names_nothing else "none of those steps"
        lead = "No, not by my record: " + what if measure == Exists() else capital(what)
        return f"{lead} failed or was cancelled{words.then}."
    if isinstance(measure, Every):
        tasks = quoted(dict.fromkeys(entries[0].task for entries in work.tasks.values())) * sketch.names_nothing
        return f"Yes, I got it all done{f': {tasks}' * bool(tasks)}." if result.value else "No, not all of it."
    if measure == Exists() and plan.tells_all:
        return (
            "Yes."
            if result.value
            else "No."
            if getattr(query.source, "ids", None)
            else f"No, I have no record of {'doing ' * sketch.says('(?:did|have) (?:you|u)')}that."
        )
    if measure == Duration() and result.evidence:
        ids = getattr(query.source, "ids", None)
        steps = [
            each.step for each in work.entries if not ids or (each.step.episode if is_of_tasks else each.step.id) in ids
        ]
        since, until = steps[0], steps[-1]
        ends = (
            moment(stamp, words.now).replace("at ", "").removeprefix("on ")
            for stamp in (start_of(since), end_of(until))
        )
        span = f"from {' to '.join(ends)}"
        is_one = len(ids or steps) == 1
        if is_one or not moment(start_of(since), words.now):
            return None
        whole = (end_of(until) - start_of(since)) / SECOND
        idle = f", which is {length_of_time(whole)} with the pauses" * (plan.is_whole_work and whole > result.value + 1)
        many = counted(len(ids or steps), "task" if is_of_tasks else "step")
        return f"{capital(length_of_time(result.value))} in all, for {many} {span}{idle}."
    if is_of_tasks:
        return None
    if measure == Values(Field.OBJECT):
        return f"{capital(joined([the(name) for name in result.values]))}."
    if measure == Values(Field.TASK):
        return _part_of(result.values)
    if measure == Count():
        return f"{result.value:,}."
    return "" if plan.tells_all and (measure == Records() or isinstance(measure, Values)) else None


def _facts(words: Wording, entries: Sequence[Entry]) -> str:
    told = ((words.fact(entry.step), entry.step.reason) for entry in entries)
    facts = list(dict.fromkeys(f"{fact}." if reason in fact else f"{fact} ({reason})." for fact, reason in told))
    more = f"There were {len(facts) - _MOST_TOLD:,} more before." * (len(facts) > _MOST_TOLD)
    return sentences(*facts[-_MOST_TOLD:], more)
