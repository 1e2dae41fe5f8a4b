"""How well an asker's phrase fits a recorded one: by its words, by the lexicon, or by meaning."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher, get_close_matches
from itertools import pairwise

from envqa.english.lexicon.lexicon import Lexicon
from envqa.english.lexicon.spelling import corrected, is_english
from envqa.english.lexicon.words import DETERMINERS, split_name, stem
from envqa.english.reader.meanings import POSSIBLE, SURE, things, verbs
from envqa.english.reader.shapes import FUNCTION_WORDS

DESCRIBED = 0.85  # the same words, but for a description on one side
_A_PART = 0.7  # "blood" of the blood samples, but also "cat" of the cat food
_ALIKE = 0.75  # of two spellings


def _stems(words: Iterable[str]) -> list[str]:
    return [stem(word) for word in words]


class Matcher:
    def __init__(self, lexicon: Lexicon, recorded: Iterable[str]) -> None:
        """A typo is mended towards the `recorded` words."""
        self._lexicon = lexicon
        phrases = list(map(split_name, recorded))
        self._known = sorted({word for phrase in phrases for word in phrase})
        self._pairs = {"".join(pair): pair for phrase in phrases for pair in pairwise(phrase)}
        self._stems = set(_stems(self._known))

    def words(self, phrase: str) -> tuple[str, ...]:
        """A compound is spelled as the record has it: "stirfry" as two words."""
        typed = (word for word in split_name(phrase.replace("'s", "")) if word not in DETERMINERS)
        return tuple(self._mended(part) for word in typed for part in self._pairs.get(word, (word,)))

    def _mended(self, word: str) -> str:
        if self.is_spelled_out(word):
            return word
        own = get_close_matches(word, self._known, 1, _ALIKE)
        return own[0] if own else corrected(word, lambda each: things().has(each) or verbs().has(each), tuple)

    def is_spelled_out(self, word: str) -> bool:
        return (
            stem(word) in self._stems
            or things().has(word)
            or verbs().has(word)
            or not word.isalpha()
            or is_english(word)
        )

    def may_be_misspelt(self, word: str) -> bool:
        """A slip may give another word: "brake", "googles"."""
        if word in FUNCTION_WORDS or stem(word) in self._stems or things().has(word) or verbs().has(word):
            return False
        return not self.is_spelled_out(word) or any(SequenceMatcher(a=word, b=b).ratio() > 0.7 for b in self._known)

    def base(self, verb: str) -> str:
        head, *rest = self.words(verb) or ("",)
        head = verbs().base(head) if verbs().has(head) else self._lexicon.verbs.forms.get(head, head)
        return " ".join((head, *rest))

    def things(self, phrase: str, names: Iterable[str]) -> dict[str, float]:
        spelled = {name: words for name in names if (words := split_name(name))}
        if not (asked := self.words(phrase)):
            return {}
        plain = {name: [word for word in words if not word.isdecimal()] or words for name, words in spelled.items()}
        forms = [form for words in plain.values() for form in (" ".join(words), words[-1])]
        is_a_name = things().has(" ".join(asked))
        meant, of_head = things().covering(" ".join(asked), forms), things().covering(asked[-1], forms)
        known, own, found = self._lexicon.nouns.thing(asked), _stems(asked), {}
        listed = frozenset() if known.aside else known.names
        for name, words in spelled.items():
            whole, head, theirs = " ".join(plain[name]), plain[name][-1], _stems(words)
            are_names = is_a_name and things().has(whole)
            if "".join(own) == "".join(theirs):
                found[name] = 1.0
            elif set(own) < set(theirs):
                found[name] = DESCRIBED if own[-1] == stem(head) else max(_A_PART, meant[whole])
            elif (name in listed and not things().are_rivals(" ".join(asked), whole)) or (
                set(theirs) < set(own) and own[-1] == theirs[-1] and not self._has_a_room(asked)
            ):
                found[name] = DESCRIBED
            elif any(word.isdecimal() or len(word) == 1 for word in set(own) - set(theirs) - {"t"}):
                found[name] = 0.0  # ward 3 is very like ward 5
            elif are_names or len(asked) == 1:
                found[name] = meant[whole] if things().has(whole) else max(meant[whole], meant[head])
            elif len(plain[name]) > 1 and (own[-1] == stem(head) or of_head[head] >= SURE):
                found[name] = self._of_descriptions(asked[:-1], plain[name][:-1])
            else:
                described = of_head[whole] if not (is_a_name or self._has_a_room(asked)) else 0
                found[name] = max(min(meant[whole], POSSIBLE), described)
        return found

    @staticmethod
    def _has_a_room(words: Sequence[str]) -> bool:
        """The bathroom floor is not just any floor."""
        return len(words) > 1 and things().covers("room", " ".join(words[:-1]))

    @staticmethod
    def _of_descriptions(asked: Sequence[str], recorded: Sequence[str]) -> float:
        """Of things of one kind. The green shirt is not the grey one, but the spare bed may be the guest bed."""
        if set(_stems(asked)) <= set(_stems(recorded)):
            return _A_PART
        pairs = [(own, theirs) for own in asked for theirs in recorded]
        if any(things().covers(*pair) for pair in pairs):
            return _A_PART
        return 0.0 if any(things().are_rivals(*pair) for pair in pairs) else POSSIBLE

    def verbs(self, phrase: str, recorded: Iterable[str]) -> dict[str, float]:
        asked, bases = self.base(phrase), {verb: self.base(verb) for verb in recorded}
        meant, own, found = verbs().covering(asked, list(bases.values())), _stems(asked.split()), {}
        for verb, base in bases.items():
            theirs = _stems(base.split())
            is_undoing = own[:1] != theirs[:1] and asked.removeprefix("un")[:4] == base.removeprefix("un")[:4]
            found[verb] = 1.0 if own == theirs else 0.0 if is_undoing else meant[base]
            if own[:1] == theirs[:1] and 1 in (len(own), len(theirs)):  # clean up, put away
                found[verb] = max(found[verb], DESCRIBED)
        return found

    def actions(self, phrase: str, actions: Iterable[str]) -> dict[str, float]:
        senses = {action: self._lexicon.verbs.senses[action] for action in actions}
        found, verb = self.verbs(phrase, {sense.verb for sense in senses.values()}), self.base(phrase)
        listed = self._lexicon.verbs.verb(verb)
        return {
            action: max(
                found[sense.verb],
                DESCRIBED * (action in listed.actions or action in listed.implying),
                float(verb.replace(" ", "") == "".join(split_name(action))),
            )
            for action, sense in senses.items()
        }
