"""An annotator as the oracle: questions, annotations, the session, and how good the result is."""
