"""Stage 4: a SavedModel and questions to predictions.json.

    python predict.py INPUT predictions.json [--model MODEL]

Writes {question id: answer}, and needs no model code, vector file or network. Without --model,
compact answers. With no arguments, saved_models/sample answers the sample's test questions.
"""

from ansptr.cli import predict, shell

if __name__ == "__main__":
    shell.run_command(predict)
