"""Each layer against a plain NumPy transcription of its equations, one unpadded example at a time."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from ansptr.layers import lstm
from ansptr.layers.answer_pointer import AnswerPointer
from ansptr.layers.attend import Attend
from ansptr.layers.lstm import Lstm
from ansptr.layers.match_layer import MatchLayer
from ansptr.layers.ops import fusing, mask_bias, scan, step_mask
from ansptr.layers.self_attend import SelfAttend
from ansptr.span.models import MODELS
from ansptr.training.graph import build_graph
from ansptr.vocabulary.features import FEATURES

HIDDEN, WIDTH = 4, 6
PASSAGE_LENGTHS, QUESTION_LENGTHS = (7, 4, 1), (2, 5, 3)
READERS = [name for name, architecture in MODELS.items() if not architecture.is_pretrained]
SEED = tf.constant([1, 2])


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


def lstm_step(x, h, c, kernel, recurrent, bias):
    i, f, g, o = np.split(x @ kernel + h @ recurrent + bias, 4)
    c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
    return sigmoid(o) * np.tanh(c), c


def lstm_reference(xs, weights):
    h = c = np.zeros(len(weights[1]))
    outputs = []
    for x in xs:
        h, c = lstm_step(x, h, c, *weights)
        outputs.append(h)
    return np.array(outputs)


def match_reference(layer, hp, hq):
    w_q, w_p, w_r, b_p, w = values([layer.w_q, layer.w_p, layer.w_r, layer.b_p, layer.w])
    halves = []
    for weights, way in zip(layer.directions, (1, -1), strict=True):
        passage_kernel, question_kernel, recurrent, bias = values(weights)
        kernel = np.vstack([passage_kernel, question_kernel])
        h = c = np.zeros(layer.hidden)
        outputs = []
        for hp_i in hp[::way]:
            g = np.tanh(hq @ w_q + (hp_i @ w_p + h @ w_r + b_p))
            a = softmax(g @ w + 0.7)  # any b
            h, c = lstm_step(np.concatenate([hp_i, a @ hq]), h, c, kernel, recurrent, bias)
            outputs.append(h)
        halves.append(outputs[::way])
    return np.hstack(halves)


def pointer_reference(layer, hr):
    big_v, w_a, b_a, v, c, kernel, bias = values(layer.weights)
    any_recurrent = np.ones((layer.hidden, 4 * layer.hidden))
    h = memory = np.zeros(layer.hidden)
    betas = []
    for _ in ("start", "end"):
        betas.append(softmax(np.tanh(hr @ big_v + (h @ w_a + b_a)) @ v + c))
        h, memory = lstm_step(betas[-1] @ hr, h, memory, kernel, any_recurrent, bias)
    return betas


def values(weights):
    return [weight.numpy().astype(np.float64) for weight in weights]


def scramble(layer, spread=0.5):
    chance = np.random.default_rng(1)
    layer.set_weights([chance.normal(0, spread, weight.shape) for weight in layer.weights])
    return layer


def padded(lengths, width=WIDTH):
    """(time, batch, width) noise, on the padding too, and its mask."""
    noise = np.random.default_rng(sum(lengths) + width).normal(size=(max(lengths), len(lengths), width))
    return noise.astype(np.float32), np.arange(max(lengths)) < np.array(lengths)[:, None]


def model_inputs():
    inputs = {}
    for side, lengths in (("passage", PASSAGE_LENGTHS), ("question", QUESTION_LENGTHS)):
        vectors, mask = padded(lengths)
        inputs[f"{side}_vectors"] = vectors.swapaxes(0, 1)
        inputs[f"{side}_features"] = padded(lengths, FEATURES)[0].swapaxes(0, 1)
        inputs[f"{side}_ranks"] = mask.cumsum(1, dtype=np.int32)
        inputs[f"{side}_mask"] = mask
    return inputs


def small_model(name, dropout=0.0):
    keras.utils.set_random_seed(0)
    sizes = {"hidden": HIDDEN, "vector_dimension": WIDTH, "dropout": dropout}
    return build_graph(MODELS[name](**sizes))


@pytest.mark.parametrize("training", [False, True])
def test_lstm(training):
    xs, mask = padded(PASSAGE_LENGTHS)
    layer = Lstm(HIDDEN)
    layer.build(xs.shape)
    outputs = scramble(layer)(xs, step_mask(mask), training=training).numpy()
    forward, backward = map(values, layer.directions)
    for row, length in enumerate(PASSAGE_LENGTHS):
        x = xs[:length, row]
        expected = np.hstack([lstm_reference(x, forward), lstm_reference(x[::-1], backward)[::-1]])
        np.testing.assert_allclose(outputs[:length, row], expected, atol=1e-5)


@pytest.mark.parametrize("training", [False, True])
def test_match_layer(training):
    (hp, passage_mask), (hq, question_mask) = padded(PASSAGE_LENGTHS), padded(QUESTION_LENGTHS)
    layer = MatchLayer(HIDDEN)
    layer.build(hp.shape)
    hr, attention = scramble(layer)(
        hp, hq, step_mask(passage_mask), mask_bias(question_mask), training=training
    )
    for row, (p, q) in enumerate(zip(PASSAGE_LENGTHS, QUESTION_LENGTHS, strict=True)):
        np.testing.assert_allclose(hr[:p, row], match_reference(layer, hp[:p, row], hq[:q, row]), atol=1e-5)
        np.testing.assert_allclose(attention.numpy()[:, row, :q].sum(1), 1, atol=1e-5)


def test_answer_pointer():
    hr, mask = padded(PASSAGE_LENGTHS)
    layer = AnswerPointer(HIDDEN)
    layer.build(hr.shape)
    betas = tf.nn.softmax(scramble(layer)(hr.swapaxes(0, 1), mask_bias(mask))).numpy()
    for row, length in enumerate(PASSAGE_LENGTHS):
        np.testing.assert_allclose(
            betas[:, row, :length], pointer_reference(layer, hr[:length, row]), atol=1e-5
        )


def test_attend():
    (states, _), (other, mask) = padded(PASSAGE_LENGTHS), padded(QUESTION_LENGTHS)
    layer = Attend()
    layer.build(states.shape)
    outputs, _ = scramble(layer)(states, other, mask_bias(mask))
    key_kernel, kernel, bias = values(layer.weights)
    for row, length in enumerate(QUESTION_LENGTHS):
        for h, output in zip(states[:, row], outputs[:, row], strict=True):
            c = softmax(other[:length, row] @ key_kernel @ h / WIDTH**0.5) @ other[:length, row]
            mixed = h + np.concatenate([c, h * c]) @ kernel + bias
            np.testing.assert_allclose(output, mixed / np.sqrt(np.mean(mixed**2)), atol=1e-4)


def test_self_attend():
    states, mask = padded(PASSAGE_LENGTHS)
    layer = SelfAttend()
    layer.build(states.shape)
    assert not layer(states, mask_bias(mask)).numpy().any()  # so that it can join a trained network
    outputs = scramble(layer)(states, mask_bias(mask))
    kernel, output_kernel = values(layer.weights)
    for row, length in enumerate(PASSAGE_LENGTHS):
        q, k, v = np.split(states[:length, row] @ kernel, 3, axis=1)
        for i in range(length):
            others = [j for j in range(length) if j != i] or [i]
            c = softmax(k[others] @ q[i] / (WIDTH // 2) ** 0.5) @ v[others]
            np.testing.assert_allclose(outputs[i, row], np.r_[c, c * v[i]] @ output_kernel, atol=1e-4)


def test_paper_model_and_its_loss():
    assert MODELS["match-lstm-paper"]().hidden == 150
    model, inputs = scramble(small_model("match-lstm-paper")), model_inputs()
    answers = np.array([[2, 5], [0, 3], [0, 0]], np.int32)
    losses = model.model.losses(model(inputs), answers)
    encoder = values(model.encoder.weights)
    for row, (p, q) in enumerate(zip(PASSAGE_LENGTHS, QUESTION_LENGTHS, strict=True)):
        hp = lstm_reference(inputs["passage_vectors"][row, :p], encoder)
        hq = lstm_reference(inputs["question_vectors"][row, :q], encoder)
        start, end = pointer_reference(model.pointer, match_reference(model.match, hp, hq))
        assert float(losses[row]) == pytest.approx(
            -np.log(start[answers[row, 0]] * end[answers[row, 1]]), abs=1e-4
        )


@pytest.mark.parametrize("name", READERS)
def test_hand_written_gradients(name, monkeypatch):
    """Against finite differences, and more tightly against TensorFlow's own differentiation."""
    model, inputs = scramble(small_model(name), 0.3), model_inputs()
    answers = np.array([[2, 5], [0, 3], [0, 0]], np.int32)

    def loss(seed=None):
        return tf.reduce_sum(model.model.losses(model(inputs, seed=seed), answers))

    def gradients(seed):
        with tf.GradientTape() as tape:
            total = loss(seed)
        return [tf.convert_to_tensor(g).numpy() for g in tape.gradient(total, model.trainable_variables)]

    def plain_loop(inputs, real, reverse, kernel, recurrent, bias):
        return lstm._run(inputs @ kernel + bias, tf.identity(recurrent), real, reverse, training=False)

    traced_loss, step = tf.function(loss, autograph=False).get_concrete_function(), 0.004
    monkeypatch.setattr(lstm, "_fused", plain_loop)  # which can be differentiated
    for weight, ours, automatic in zip(model.weights, gradients(SEED), gradients(None), strict=True):
        np.testing.assert_allclose(ours, automatic, atol=2e-5, rtol=1e-3, err_msg=weight.path)
        origin, direction = weight.numpy(), ours / (np.linalg.norm(ours) + 1e-12)
        ends = []
        for sign in (1, -1):
            weight.assign(origin + sign * step * direction)
            ends.append(float(traced_loss()))
        weight.assign(origin)
        assert (ends[0] - ends[1]) / (2 * step) == pytest.approx(np.linalg.norm(ours), rel=0.02, abs=1e-3)


@pytest.mark.parametrize("name", READERS)
def test_padding_and_batch_do_not_change_the_logits(name):
    model, inputs = small_model(name), model_inputs()
    together = model(inputs)
    lengths = {"passage": PASSAGE_LENGTHS[1], "question": QUESTION_LENGTHS[1]}
    alone = model({key: value[1:2, : lengths[key.split("_")[0]]] for key, value in inputs.items()})
    for key in ("start_logits", "end_logits"):
        np.testing.assert_allclose(together[key][1, : lengths["passage"]], alone[key][0], atol=1e-5)
        assert tf.reduce_max(together[key][1, lengths["passage"] :]) < -1e8


def test_dropout_follows_from_the_seed_alone():
    model, inputs = small_model("fast-match", dropout=0.5), model_inputs()
    first, again, other = (model(inputs, seed=s)["start_logits"].numpy() for s in (SEED, SEED, SEED * 9))
    assert (first == again).all()
    assert not np.allclose(first, other)


def test_configs_round_trip():
    for layer in (Lstm(3, bidirectional=False), MatchLayer(5), AnswerPointer(7)):
        assert type(layer).from_config(layer.get_config()).get_config() == layer.get_config()


@pytest.mark.parametrize("reverse", [False, True])
def test_a_scan_compiled_in_parts_takes_any_length(reverse):
    def step(state, inputs):
        return [total := state[0] + inputs[0]], [total]

    @tf.function(input_signature=[tf.TensorSpec((None, None))], autograph=False)
    def sums(values):
        token = fusing.set(True)
        try:
            return scan(step, [0 * values[0]], [values], reverse)[1][0]
        finally:
            fusing.reset(token)

    for length in (1, 8, 19):
        values = np.arange(2.0 * length, dtype="float32").reshape(-1, 2)
        np.testing.assert_array_equal(sums(values), tf.cumsum(values, reverse=reverse))
