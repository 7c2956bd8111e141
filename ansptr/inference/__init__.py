"""Answer questions from an exported model, with no model or training code."""
