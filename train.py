"""Stage 3: tensors to checkpoints to a SavedModel.

    python train.py TENSORS MODEL [--model NAME] [--epochs N] [--minutes M] [--init MODEL]

Exports the weights that score best on validation. The same command resumes an interrupted run.
With no arguments it trains match-lstm on the sample, into saved_models/sample.
"""

from ansptr.cli import shell, train

if __name__ == "__main__":
    shell.run_command(train)
