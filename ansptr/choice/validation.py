"""Score a ranker on validation questions."""

from collections.abc import Sequence

from ansptr.choice.ranker import Ranker
from ansptr.choice.scores import score_rankings
from ansptr.formats.example import Example
from ansptr.progress import progress_bar
from ansptr.store.manifests import Scores

_AT_ONCE = 250  # questions; fewer than twice this get no bar


def validate(ranker: Ranker, examples: Sequence[Example]) -> Scores:
    ranker, rankings = ranker.for_questions(examples), []
    with progress_bar("Validating", len(examples) * (len(examples) >= 2 * _AT_ONCE)) as advance:
        for done in range(0, len(examples), _AT_ONCE):
            some = examples[done : done + _AT_ONCE]
            rankings += [each.positions for each in ranker.stream(some)]
            advance(len(some))
    return score_rankings(examples, rankings, ranker.answers)
