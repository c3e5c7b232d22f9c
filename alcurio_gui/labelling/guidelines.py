"""What an annotator is told about a question: some words, and clips to hear as examples.

They are parts of the question: `guidelines`, and for each example `example:ID` with its caption,
or None once it has been removed.
"""

from collections.abc import Mapping
from typing import NamedTuple

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.targets import in_order
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.question import Question

EXAMPLE = "example:"


class Guidelines(NamedTuple):
    text: str
    examples: Mapping[str, str]  # each item's id, and what it is an example of

    @classmethod
    def of(cls, question: Question, dataset: Dataset) -> "Guidelines":
        """With the examples that the data has, in the order of the answers that they show."""
        examples = {id: c for id, c in _examples(question).items() if id in dataset.rows}
        captions = [*(option.text for option in question.options), *in_order(examples.values())]
        ordered = sorted(examples.items(), key=lambda example: captions.index(example[1]))
        return cls(question.parts.get("guidelines", ""), dict(ordered))

    def given_to(self, question: Question, dataset: Dataset) -> Question:
        """The question with these guidelines in place of its own."""
        if unknown := [id for id in self.examples if id not in dataset.rows]:
            raise AlcurioError(f'{dataset.name} has no item "{unknown[0]}" to be an example.')
        captions = {id: caption.strip() or "example" for id, caption in self.examples.items()}
        examples = dict.fromkeys(Guidelines.of(question, dataset).examples) | captions
        parts = {f"{EXAMPLE}{id}": caption for id, caption in examples.items()}
        return question.with_parts({**parts, "guidelines": self.text.strip()})


def _examples(question: Question) -> dict[str, str]:
    parts = question.parts.items()
    return {k.removeprefix(EXAMPLE): v for k, v in parts if k.startswith(EXAMPLE) and v}
