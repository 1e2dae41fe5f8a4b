"""Why there is no answer, in English."""

from envqa.english.lexicon.noun_lexicon import is_plural
from envqa.english.lexicon.words import gerund, past
from envqa.english.render.gaps import blank_sentence
from envqa.english.render.incidents import unwatched
from envqa.english.render.phrasing import joined, quoted, verb_of
from envqa.english.render.readings import either
from envqa.english.render.wording import Wording, outcomes_of, sentences
from envqa.query.queries import LOOKS, Aspect, Query, State, sources_of
from envqa.query.results import Cause, Incident, Result
from envqa.query.senses import Category
from envqa.query.sources import DONE, IncidentKind, Incidents, Sightings, Source, Steps

_SENTENCES = {
    Cause.NO_STEPS: "No steps were recorded, so the log cannot tell.",
    Cause.NO_SIGHTINGS: "I kept no record of what I saw then, only of what I did.",
    Cause.NO_POSES: "Distance is measured along my recorded positions, and I have none for that time.",
    Cause.NO_LOG: "My log, /rosout, was not recorded.",
    Cause.NO_CLOCK: "Those steps were recorded in order, but without a clock.",
    Cause.NOT_A_NUMBER: "That is a state, and not a number.",
    Cause.NO_END: "Its end was not recorded.",
    Cause.NO_OUTCOME: "How it ended was not recorded.",
    Cause.NO_REASON: "No reason was recorded.",
    Cause.NO_PLACE: "Where was not recorded.",
    Cause.NO_COMMON_MAP: "That needs the goal's coordinates and mine, on one map.",
    Cause.NO_IDENTITIES: "Counting them needs sightings that tell one from another, and I have none.",
    Cause.ABORTED: "The cause is unknown: the goal was aborted, and nothing was logged about it. That is ambiguous, "
    "because a goal that is replaced is aborted too, though I saw no replacement.",
    Cause.MOVED_SINCE: "Then I set off again, and have no position since.",
    Cause.SAME_TIME: "By my record, neither came before the other.",
    Cause.NEEDS_CAMERA: "My log cannot tell that; it takes a camera.",
}


def unknown_sentence(words: Wording, query: Query, result: Result) -> str:
    cause, missing, facts = result.cause, result.missing, words.facts(result.evidence + result.related)
    match cause:
        case Cause.NEVER_HAPPENED if missing:
            then = words.then if missing in sources_of(query) else ""
            anchors = (getattr(words.scope, name) for name in ("after", "before", "during"))
            then += "".join(f" at {words.thing(a.place)}" for a in anchors if a and a.place and a.source == missing)
            doing = words.doing(missing)
            is_step = isinstance(missing, Steps) and outcomes_of(missing) == DONE
            what = "arrived anywhere" if doing == "go anywhere" else past(doing)
            return sentences(
                f"My record has no step in which I {what}{then}."
                if is_step
                else f"By my record, {words.denial(missing, then)}.",
                facts,
            )
        case Cause.LOST:
            return sentences(blank_sentence(result.gaps, words.now), facts)
        case Cause.NO_ROBOT:
            known = joined(list(result.robots))
            return f"I have no record of a robot called {min(result.unchecked)!r:.60}, only of {known}."
        case Cause.NO_EPISODE:
            return no_such_episode(min(result.unchecked))
        case Cause.NO_SIGNAL if result.unchecked:
            return f"I recorded no signal for {quoted(sorted(result.unchecked))}, so I cannot tell."
        case Cause.SEVERAL_SIGNALS:
            return f"That could be {either(result.unchecked)}. Name one."
        case Cause.UNKNOWN_NAME:
            reason = f'I keep no record of anything called "{words.noun(result.unchecked)}".'
        case Cause.NO_OUTCOME if missing:
            reason = "No failure was recorded, but without that outcome I cannot rule one out."
        case Cause.NOT_A_STEP if missing:
            reason = f'That was my last step. None is called "{words.doing(missing)}", so I cannot tell.'
        case Cause.NO_PLACE if isinstance(query, State):
            reason = "Where it ended up was not recorded."
        case Cause.NOT_WATCHED:
            reason = _unwatched(words, missing, result)
        case _:
            reason = _SENTENCES.get(cause or Cause.NOT_RECORDED) or _not_recorded(words, query, result)
    return sentences(facts, reason)


def no_such_episode(name: str) -> str:
    return (
        "I have not recorded an episode yet."
        if name == "latest"
        else f"I have no episode with the id or label {name!r:.100}."
    )


def _unwatched(words: Wording, source: Source | None, result: Result) -> str:
    if not isinstance(source, Steps):
        return (
            unwatched(words.as_asked(source))
            if isinstance(source, Incidents)
            else "No topic that was recorded would show that."
        )
    if words.senses[min(source.actions or "?")].category is Category.RECOVERY:
        return "Recoveries show on /behavior_tree_log or in action status, and neither was recorded."
    if words.senses[min(source.actions or "?")].category is not Category.COLLISION:
        return sentences("No topic that was recorded would show that.", watched_sentence(words, result))
    example = "'topics: {/collision_event: collide}'"
    return f"No topic that I read tells of collisions. Name one in a robot file (--robot), as in {example}."


def watched_sentence(words: Wording, result: Result) -> str:
    doings = sorted({gerund(verb_of(words.senses[action])) for action in result.watched})
    return f"My topics tell only of {joined(doings)}." if doings else ""


def _not_recorded(words: Wording, query: Query, result: Result) -> str:
    if any(isinstance(source, Sightings) and source.attributes for source in sources_of(query)):
        return "What it looked like was not recorded."
    if any(isinstance(item, Incident) and item.name == IncidentKind.COLLISION for item in result.evidence):
        anchors = (getattr(words.scope, name) for name in ("after", "before", "during"))
        if any(anchor and isinstance(anchor.source, Incidents) and anchor.source.about for anchor in anchors):
            return 'What I hit was not recorded. Say "the collision" to ask about that one.'
        if any(isinstance(source, Incidents) and source.about for source in sources_of(query)):
            return "What I hit was not recorded."
    if not isinstance(query, State):
        return "That was not recorded with it." if result.evidence else "Nothing that I recorded shows that."
    if query.aspect is Aspect.PLACE:
        thing = query.subject and words.thing(query.subject)
        be = (("is", "was"), ("are", "were"))[bool(thing and is_plural(thing))][bool(words.then)]
        return (
            f"Nothing that I recorded says where {thing} {be}."
            if thing
            else "No step says where I went, and I have no position for that time."
        )
    if query.aspect is Aspect.CONTENTS and result.evidence:
        return "What is in it was not recorded."
    if query.aspect in LOOKS and query.subject:
        return f"The {query.aspect} of {words.thing(query.subject)} was not recorded."
    return f"Nothing that I recorded shows that{f' about {words.thing(query.subject)}' if query.subject else ''}."
