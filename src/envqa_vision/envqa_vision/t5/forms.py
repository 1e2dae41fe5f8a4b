"""DeChant's nine types, as the paper, the authors' code and this project word them."""

from envqa_vision.questions.forms import Forms

FORMS = Forms({
    # The authors' code says "was there a" twice.
    "(?:was there )+<name>": "was there {:a}?",
    "was there <name> or <name>": "was there {:a} or {:a}?",
    "did you <step>": "did you {:do}?",
    "did you <step> or <step>": "did you {:do} or {:do}?",
    "did you <step> before <step>": "did you {:do} before {:doing}?",
    "did you <step> after <step>": "did you {1:do} before {0:doing}?",
    "(?:which|what) did you do first <step> or <step>": "which did you do first, {:do} or {:do}?",
    "what did you do (?:just|right) before <step>": "what did you do just before {:doing}?",
    "what did you do (?:just|right) after <step>": "what did you do just after {:doing}?",
    "what did you do|(?:narrate|summarize|summarise) what you did": "what did you do?",
})  # fmt: skip
