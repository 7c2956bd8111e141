"""Messages between a story's texts, along the words they share (after Dhingra et al., arXiv 1703.02620).

Each word w of each text t has three vectors, which follow from the word and its place: a_tw, b_tw and c_tw.
If sentence s says m_s and lets the share k_s of other messages pass, then along the mentions of one word,

    before_tw = c_sw * m_s + k_s before_sw

where s is the mention before t, and likewise for after_tw. Sentence t hears

    from the question q:  sum_w r_w^2 a_tw * c_qw
    from the sentences:   sum_w r_w^2 (a_tw * (before_tw + after_tw) + b_tw * (before_tw - after_tw))

where r_w = 1 - (n_w - 1) / N, if n_w of the N texts have the word. A link needs only that two words are the
same, so what is learnt of one name holds for any other.
"""

import math
from typing import NamedTuple, Self

import tensorflow as tf

from ansptr.layers.ops import Tensor

_WAVES = 6
_LEAST_RARITY = 0.25  # a word that is nearly everywhere tells nothing, and costs the most
_REACH = 16  # mentions that a message can travel


class Mentions(NamedTuple):
    """A row for each word of each text that makes a link. The rows of one link stand together, in order."""

    text: Tensor  # among the batch's texts, where each story follows its question
    word: Tensor  # in the batch's table
    link: Tensor  # a number for one word in one story
    places: Tensor  # (mention, wave): cosines of the word's place in its text
    rarity: Tensor
    shape: Tensor  # how many stories, and texts in each

    @classmethod
    def of(cls, questions: Tensor, stories: Tensor, ranks: Tensor) -> Self:
        """(batch, token) and (batch, sentence, token) are places in a table of words with these ranks."""
        tokens = tf.maximum(tf.shape(questions)[1], tf.shape(stories)[2])
        parts = (questions[:, None], stories)
        texts = tf.concat([tf.pad(x, [[0, 0], [0, 0], [0, tokens - tf.shape(x)[2]]]) for x in parts], 1)
        shape, words = tf.shape(texts, tf.int64)[:2], tf.size(ranks, tf.int64)
        lengths = tf.math.count_nonzero(texts, 2, dtype=tf.float32)

        found = tf.where(texts)  # (token, 3): its story, text and place
        word = tf.gather_nd(texts, found)
        place = (tf.cast(found[:, 2], tf.float32) + 0.5) / tf.gather_nd(lengths, found[:, :2])
        waves = tf.cos(place[:, None] * [math.pi * wave for wave in range(_WAVES)])

        # A word's rank ignores its case. One with no rank goes by its exact spelling.
        spellings = tf.unique(tf.where(ranks > 0, ranks, -tf.range(tf.size(ranks))), tf.int64).idx
        keys, mention = tf.unique((found[:, 0] * shape[1] + found[:, 1]) * words + tf.gather(spellings, word))
        text = keys // words
        story = text // shape[1]
        _, link, counts = tf.unique_with_counts(story * words + keys % words)
        others = tf.cast(tf.gather(counts, link) - 1, tf.float32)
        rarity = 1 - others / tf.gather(tf.math.count_nonzero(lengths, 1, dtype=tf.float32), story)

        rows = tf.where((others > 0) & (rarity > _LEAST_RARITY))[:, 0]
        rows = tf.gather(rows, tf.argsort(tf.gather(link, rows), stable=True))
        word = tf.math.unsorted_segment_min(word, mention, tf.size(keys))
        places = tf.math.unsorted_segment_mean(waves, mention, tf.size(keys))
        return cls._make([*(tf.gather(x, rows) for x in (text, word, link, places, rarity)), shape])


class WordLinks:
    """`roles` is (mention, 3 * width), for a, b and c. Sentences hear (batch, sentence, width)."""

    def __init__(self, mentions: Mentions, roles: Tensor) -> None:
        self.mentions = mentions
        a, b, self.c = tf.split(roles, 3, 1)
        self.a, self.b = (role * tf.square(mentions.rarity)[:, None] for role in (a, b))

    def from_question(self) -> Tensor:
        link = self.mentions.link
        first = tf.searchsorted(link, link)
        is_asked = tf.gather(self.mentions.text, first) % self.mentions.shape[1] == 0
        return self._by_sentence(self.a * tf.gather(self.c, first) * tf.cast(is_asked, tf.float32)[:, None])

    def from_sentences(self, messages: Tensor, kept: Tensor) -> Tensor:
        """`messages` is (batch, sentence, width), and `kept` (batch, sentence)."""
        said, kept = self.c * self._by_mention(messages), self._by_mention(kept[..., None])
        before, after = (_pass_along(self.mentions.link, said, kept, step) for step in (1, -1))
        return self._by_sentence(self.a * (before + after) + self.b * (before - after))

    def _by_mention(self, x: Tensor) -> Tensor:
        """A question's mentions get zeros."""
        return tf.gather(
            tf.reshape(tf.pad(x, [[0, 0], [1, 0], [0, 0]]), (-1, x.shape[-1])), self.mentions.text
        )

    def _by_sentence(self, x: Tensor) -> Tensor:
        stories, texts = tf.unstack(self.mentions.shape)
        sums = tf.math.unsorted_segment_sum(x, self.mentions.text, stories * texts)
        return tf.reshape(sums, (stories, texts, x.shape[-1]))[:, 1:]


def _pass_along(link: Tensor, said: Tensor, kept: Tensor, step: int) -> Tensor:
    """The recurrence, as a parallel scan: each round doubles how far a message has come."""
    source = tf.range(tf.size(link)) - step
    is_linked = (link == tf.roll(link, step, 0)) & (source >= 0) & (source < tf.size(link))
    said, kept = (tf.cast(is_linked, tf.float32)[:, None] * tf.roll(x, step, 0) for x in (said, kept))
    while abs(step) < _REACH:
        said, kept = said + kept * tf.roll(said, step, 0), kept * tf.roll(kept, step, 0)
        step *= 2
    return said
