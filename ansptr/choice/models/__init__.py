"""The choice models by name. Importing this does not import TensorFlow."""

from ansptr.choice.models import cross_encoder, fast_choice, qa_lstm, stacked_blstm, story_hops, story_lstm
from ansptr.choice.models.base import ChoiceModel

MODELS: dict[str, type[ChoiceModel]] = {
    model.name: model
    for model in (
        cross_encoder.CrossEncoderModel,
        fast_choice.FastChoice,
        story_hops.StoryHops,
        qa_lstm.QaLstm,
        qa_lstm.QaLstmCnn,
        qa_lstm.QaLstmAttention,
        stacked_blstm.StackedBlstm,
        story_lstm.StoryLstm,
    )
}
